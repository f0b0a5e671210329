import type { RunEvent } from '../../state/events.ts';
import type { Mask } from '../../system/secrets.ts';
import type { Exec } from '../../workspace/sandbox/index.ts';

export interface ShellOptions {
  root: string;
  exec: Exec;
  env: NodeJS.ProcessEnv;
  timeoutMs: number;
  signal: AbortSignal;
  mask: Mask;
  /** The section that the commands are run for. */
  section?: string;
  emit(event: Extract<RunEvent, { type: 'command_started' | 'command_finished' }>): void;
}
