import { withoutAgentCredentials } from '../agents/adapters/registry.ts';
import { DEFAULT_TEST_TIMEOUT_MS } from '../build/commands/shell.ts';
import { fenced } from '../system/markdown.ts';
import { describeExit, runShell, succeeded } from '../system/process.ts';
import { formatDuration, listed, oneLine, printable, trimMiddle } from '../system/text.ts';
import type { FolderRun } from './folder-run.ts';

const MAX_SHOWN_OUTPUT = 3000;

export interface Validation {
  command: string;
  passed: boolean;
  result: string;
  output: string;
}

/** Runs every `--validate-cmd`, also after one has failed: the agent should learn of all faults at once. */
export async function validate({ session, workspace, settings }: FolderRun<unknown>): Promise<Validation[]> {
  const deadlineMs = settings.testTimeoutMs ?? DEFAULT_TEST_TIMEOUT_MS;
  const env = withoutAgentCredentials({ ...process.env, ...workspace.env });
  const validations: Validation[] = [];
  for (const command of settings.loops.validateCommands) {
    session.emit({ type: 'command_started', purpose: 'check', command });
    const ran = await runShell(
      command,
      { cwd: workspace.root, env, deadlineMs, signal: session.signal },
      workspace.exec,
    );
    const passed = succeeded(ran);
    const failure = ran.ending === 'deadline' ? `timed out after ${formatDuration(deadlineMs)}` : describeExit(ran);
    const result = passed ? 'passed' : failure;
    session.emit({ type: 'command_finished', purpose: 'check', command, result, duration_ms: ran.durationMs });
    validations.push({ command, passed, result, output: session.mask(printable(ran.output)) });
  }
  return validations;
}

export function failed(validations: readonly Validation[]): Validation[] {
  return validations.filter(({ passed }) => !passed);
}

/** Such as `` `npm test` exited with code 1 ``. */
export function nameResults(validations: readonly Validation[]): string {
  return listed(validations.map(({ command, result }) => `\`${oneLine(command, 100)}\` ${result}`));
}

/** For a prompt, with the output of each cut to size. */
export function showResults(validations: readonly Validation[]): string {
  const show = ({ command, result, output }: Validation) =>
    fenced(`$ ${command}\n${trimMiddle(output.trim(), MAX_SHOWN_OUTPUT)}\n[${result}]`);
  return validations.map(show).join('\n\n');
}
