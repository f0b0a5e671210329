import { LOOP_DEFAULTS } from '../../loops/defaults.ts';
import { DEFAULT_PROMISE } from '../../loops/promise.ts';
import type { LoopSettings } from '../../runs/settings.ts';
import type { Config } from './schema.ts';

export function resolveLoopSettings(config: Config): LoopSettings {
  return {
    maxIterations: config.max_iterations,
    maxStagnantIterations: config.max_stagnant_iterations ?? LOOP_DEFAULTS.max_stagnant_iterations,
    maxConsecutiveFailures: config.max_consecutive_failures ?? LOOP_DEFAULTS.max_consecutive_failures,
    sleepMs: (config.sleep_seconds ?? 0) * 1000,
    promise: config.completion_promise ?? DEFAULT_PROMISE,
    validateCommands: config.validate_cmd ?? [],
    progressScope: config.progress_scope?.length ? config.progress_scope : ['.'],
    progressArtifact: config.progress_artifact ?? false,
    eventsFormat: config.events_format ?? 'both',
  };
}
