import { withoutAgentCredentials } from '../../agents/adapters/registry.ts';
import { messageOf } from '../../system/errors.ts';
import { locate } from '../../system/git/locate.ts';
import { describeExit, runShell } from '../../system/process.ts';
import { createMask } from '../../system/secrets.ts';
import { withInputFile } from '../../system/temp.ts';
import { formatDuration, oneLine, printable, trimMiddle } from '../../system/text.ts';

const DEADLINE_MS = 30_000;
/** Shorter, because the user who stopped the run is waiting for it to exit. */
const DEADLINE_AFTER_STOP_MS = 3000;
const MAX_VARIABLE_LENGTH = 4000;

/** What the command is told: as JSON on stdin, and each field as a variable, such as `ANGRY_RALPH_STATE`. */
export interface Notification {
  state: string;
  message: string;
  remedy?: string;
  exit_code?: number;
  run: string;
  kind: string;
  root: string;
  pull_request?: string;
}

/** Runs the user's command. Never throws, and returns a warning if the command failed. */
export async function notify(command: string, notification: Notification, stop: AbortSignal) {
  const { createMaskAt } = await import('../../workspace/local-secrets.ts');
  const mask = await createMaskAt(locate(notification.root)).catch(() => createMask([process.env]));
  const told = { ...notification, message: mask(notification.message) };
  const variables = Object.entries(told).map(([name, value = '']) => [
    `ANGRY_RALPH_${name.toUpperCase()}`,
    trimMiddle(printable(String(value)), MAX_VARIABLE_LENGTH),
  ]);
  const env = { ...withoutAgentCredentials(process.env), ...Object.fromEntries(variables) };
  const deadlineMs = stop.aborted ? DEADLINE_AFTER_STOP_MS : DEADLINE_MS;
  const signal = stop.aborted ? undefined : stop;
  try {
    const { ending, exitCode, output } = await withInputFile(`${JSON.stringify(told)}\n`, (stdinFile) =>
      runShell(command, { cwd: told.root, env, stdinFile, deadlineMs, signal, keepDaemons: true }),
    );
    if (ending === 'deadline') return `The notify command was stopped after ${formatDuration(deadlineMs)}.`;
    return exitCode === 0
      ? undefined
      : `The notify command ${describeExit({ exitCode })}. ${oneLine(mask(output), 300)}`;
  } catch (error) {
    return `The notify command did not finish: ${messageOf(error)}`;
  }
}
