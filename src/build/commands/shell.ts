import type { GateFinding } from '../../gates/finding.ts';
import type { Start } from '../../plan/plan.ts';
import type { CommandFields } from '../../state/events.ts';
import { awakeMs } from '../../system/clock.ts';
import { describeExit, type ProcessResult, runShell } from '../../system/process.ts';
import { maskData } from '../../system/secrets.ts';
import { runSuite } from '../../test-runners/run-suite.ts';
import type { SuiteResult, TestCommand } from '../../test-runners/types.ts';
import { type RunningApp, type Served, withApp } from './app.ts';
import { checkFailure, describeCommands, describeSuite, setupFailure } from './messages.ts';
import type { ShellOptions } from './shell-options.ts';

/** For a run of the tests, a check or a validation command, unless the user sets another. */
export const DEFAULT_TEST_TIMEOUT_MS = 900_000;
const BASELINE_TIME_FACTOR = 3;

/** Runs the project's commands in a folder, with a deadline, progress events and masked secrets. */
export class ProjectShell {
  constructor(readonly options: ShellOptions) {}

  /** Returns a finding if it fails. */
  async setup(command: string, keepDaemons: boolean): Promise<GateFinding[]> {
    const result = await this.run({ purpose: 'setup', command }, keepDaemons);
    return result.exitCode === 0 ? [] : [setupFailure(command, result)];
  }

  /** Returns a finding if it fails. */
  async check(command: string): Promise<GateFinding | undefined> {
    const result = await this.run({ purpose: 'check', command });
    return result.exitCode === 0 ? undefined : checkFailure(command, result);
  }

  async tests(commands: TestCommand[], only?: string[], note?: string): Promise<SuiteResult> {
    const { root, exec, env, timeoutMs, signal, mask } = this.options;
    const work = () => runSuite({ root, exec, commands, env, timeoutMs, signal, only });
    const fields: CommandFields = { purpose: 'tests', command: describeCommands(commands), note };
    const suite = await this.withEvents(fields, work, describeSuite);
    return maskData(suite, mask);
  }

  /** Does the work while the app runs. */
  serve<T>(start: Start, work: (app: RunningApp) => Promise<T>): Promise<Served<T>> {
    const describe = ({ failure }: Served<T>) => (failure ? 'did not start' : 'started');
    return this.withEvents(
      { purpose: 'start', command: start.command },
      () => withApp(this.options, start, work),
      describe,
    );
  }

  private async run(fields: CommandFields, keepDaemons = false): Promise<ProcessResult> {
    const { root: cwd, exec, env, timeoutMs: deadlineMs, signal, mask } = this.options;
    const work = () => runShell(fields.command, { cwd, env, deadlineMs, signal, keepDaemons }, exec);
    const result = await this.withEvents(fields, work, describeExit);
    return { ...result, output: mask(result.output) };
  }

  private async withEvents<T>(
    fields: CommandFields,
    work: () => Promise<T>,
    describe: (value: T) => string,
  ): Promise<T> {
    const { emit, section } = this.options;
    const startedAt = awakeMs();
    emit({ type: 'command_started', ...fields, section });
    const value = await work();
    emit({ type: 'command_finished', ...fields, section, result: describe(value), duration_ms: awakeMs() - startedAt });
    return value;
  }
}

export function defaultTimeoutMs(baselineMs = 0): number {
  return Math.max(DEFAULT_TEST_TIMEOUT_MS, BASELINE_TIME_FACTOR * baselineMs);
}

export function longestMs(suite: SuiteResult): number {
  return Math.max(0, ...suite.map(({ durationMs }) => durationMs));
}
