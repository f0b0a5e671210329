import type { GateFinding } from '../../gates/finding.ts';
import { DEFAULT_TEST_TIMEOUT_MS } from '../../runs/settings.ts';
import type { CommandFields, RunEvent } from '../../state/events.ts';
import { awakeMs } from '../../system/clock.ts';
import type { Git } from '../../system/git/git.ts';
import { namesDependencies } from '../../system/paths.ts';
import { describeExit, type ProcessResult, runShell } from '../../system/process.ts';
import type { Mask } from '../../system/secrets.ts';
import { runSuite } from '../../test-runners/run-suite.ts';
import type { SuiteResult, TestCommand } from '../../test-runners/types.ts';
import { checkFailure, describeCommands, describeSuite, setupFailure } from './messages.ts';

const BASELINE_TIME_FACTOR = 3;

interface Place {
  root: string;
  env: NodeJS.ProcessEnv;
  timeoutMs: number;
  signal: AbortSignal;
  mask: Mask;
  /** Whose work the commands are run for. */
  section?: string;
  emit(event: Extract<RunEvent, { type: 'command_started' | 'command_finished' }>): void;
}

/** The setup command that last succeeded in a folder, and the tree that it left there. */
export interface Installation {
  tree: string;
  command: string;
}

/** Runs the project's own commands in a folder: with a deadline, told as events, and with secrets masked. */
export class ProjectShell {
  constructor(private readonly place: Place) {}

  /** Gives a finding where it fails. */
  async setup(command: string, { keepDaemons = false } = {}): Promise<GateFinding[]> {
    const result = await this.run({ purpose: 'setup', command }, keepDaemons);
    return result.exitCode === 0 ? [] : [setupFailure(command, result)];
  }

  /** Gives a finding where it fails. */
  async check(command: string): Promise<GateFinding | undefined> {
    const result = await this.run({ purpose: 'check', command });
    return result.exitCode === 0 ? undefined : checkFailure(command, result);
  }

  async tests(commands: TestCommand[], only?: string[]): Promise<SuiteResult> {
    const { root, env, timeoutMs, signal, mask } = this.place;
    const work = () => runSuite({ root, commands, env, timeoutMs, signal, only });
    const suite = await this.tell({ purpose: 'tests', command: describeCommands(commands) }, work, describeSuite);
    return JSON.parse(mask(JSON.stringify(suite))) as SuiteResult;
  }

  private async run(fields: CommandFields, keepDaemons = false): Promise<ProcessResult> {
    const { root: cwd, env, timeoutMs: deadlineMs, signal, mask } = this.place;
    const work = () => runShell(fields.command, { cwd, env, deadlineMs, signal, keepDaemons });
    const result = await this.tell(fields, work, describeExit);
    return { ...result, output: mask(result.output) };
  }

  private async tell<T>(fields: CommandFields, work: () => Promise<T>, describe: (value: T) => string): Promise<T> {
    const { emit, section } = this.place;
    const startedAt = awakeMs();
    emit({ type: 'command_started', ...fields, section });
    const value = await work();
    emit({ type: 'command_finished', ...fields, section, result: describe(value), duration_ms: awakeMs() - startedAt });
    return value;
  }
}

/** Gives the finding of each check that fails, by its command. */
export async function failingChecks(
  commands: readonly string[],
  check: ProjectShell['check'],
): Promise<Map<string, GateFinding>> {
  const failures = new Map<string, GateFinding>();
  for (const command of commands) {
    const failure = await check(command);
    if (failure) failures.set(command, failure);
  }
  return failures;
}

/** Whether the same command has run, and no manifest or lock file has changed since. */
export async function isInstalled(git: Git, wanted: Installation, last?: Installation): Promise<boolean> {
  if (last?.command !== wanted.command) return false;
  // The earlier tree is gone where the user has dropped a finished run's refs.
  const changes = await git.changes(last.tree, wanted.tree).catch(() => undefined);
  return changes?.every(({ path }) => !namesDependencies(path)) ?? false;
}

export function defaultTimeoutMs(baselineMs = 0): number {
  return Math.max(DEFAULT_TEST_TIMEOUT_MS, BASELINE_TIME_FACTOR * baselineMs);
}

export function longestMs(suite: SuiteResult): number {
  return Math.max(0, ...suite.map(({ durationMs }) => durationMs));
}
