import { writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import type { Flags } from '../../runs/run.ts';
import type { Settings } from '../../runs/settings.ts';
import { Stop } from '../../system/errors.ts';
import { isInside } from '../../system/files.ts';
import { CONFIG_FILE } from '../../system/paths.ts';
import type { TestCommand } from '../../test-runners/types.ts';
import type { Scratch } from './scratch.ts';

export interface SettingsSource {
  flags: Flags;
  resolveSettings(flags: Flags): Settings;
}

export interface GateSettings extends Settings {
  /** From a configuration that the base lacks. It counts only where the base shows no test command. */
  proposedTest?: TestCommand[];
}

/** The project's configuration as the base has it, so that the change cannot waive a rule or swap the tests. */
export async function settingsAtBase(
  { source, folder }: Scratch,
  baseTree: string,
  { flags, resolveSettings }: SettingsSource,
): Promise<GateSettings> {
  const file = typeof flags.config === 'string' ? flags.config : join(source.root, CONFIG_FILE);
  if (!isInside(source.root, file)) return resolveSettings(flags);
  const name = relative(source.root, file);
  const [content] = await source.readObjects([`${baseTree}:${name}`]);
  const config = join(folder, 'configuration-at-base');
  writeFileSync(config, content ?? '');
  let trusted: Settings;
  try {
    trusted = resolveSettings({ ...flags, config });
  } catch (error) {
    if (!(error instanceof Stop) || !error.message.includes(config)) throw error;
    const remedy = `${error.remedy} If this change mends it, name a copy outside the repository with --config.`;
    throw new Stop(error.exitCode, error.message.replace(config, `${name} at the base`), remedy);
  }
  if (content) return trusted;
  const { test: proposedTest, checks, setup, testTimeoutMs } = resolveSettings(flags);
  return { ...trusted, proposedTest, setup, testTimeoutMs, checks: [...new Set([...trusted.checks, ...checks])] };
}
