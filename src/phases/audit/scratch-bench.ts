import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { GateFinding } from '../../gates/finding.ts';
import { dependencyFolderOf, namesDependencies } from '../../system/paths.ts';
import { type ProcessResult, runShell } from '../../system/process.ts';
import { createMask, withoutAgentCredentials } from '../../system/secrets.ts';
import { formatDuration } from '../../system/text.ts';
import { detectSetupCommand } from '../../test-runners/detect.ts';
import { runSuite } from '../../test-runners/run-suite.ts';
import type { SuiteResult, TestCommand } from '../../test-runners/types.ts';
import {
  checkFailure,
  defaultTimeoutMs,
  describeCommands,
  describeExit,
  describeSuite,
  longestMs,
  setupFailure,
} from '../bench/commands.ts';
import { borrow, findLoans, pythonEnvironment } from './borrow.ts';
import { checkOut, type Scratch } from './scratch.ts';

export interface Progress {
  signal: AbortSignal;
  say(line: string): void;
}

/** A tree to run commands on, and how to make it ready. */
export interface Stage {
  /** How progress lines name it. */
  label: string;
  tree: string;
  /** What HEAD is, for tests that ask git. */
  commit: string | null;
  setup?: string;
}

/** Runs the project's own commands on one tree after another, away from the user's. */
export class ScratchBench {
  private readonly mask = createMask(process.env);
  private label = '';
  private slowestMs = 0;
  private loans?: string[];
  private borrowed: string[] = [];
  private installed?: { tree: string; command: string; made: Set<string> };

  constructor(
    private readonly scratch: Scratch,
    private readonly progress: Progress,
    private readonly fixedTimeoutMs?: number,
  ) {}

  get root(): string {
    return this.scratch.copy.root;
  }

  /** Leaves nothing of the tree before but dependencies and caches. Gives a finding where setup fails. */
  async show({ label, tree, commit, setup }: Stage): Promise<GateFinding[]> {
    const { source, copy } = this.scratch;
    this.label = label;
    this.loans ??= await findLoans(source);
    // Given back first, so that neither git nor setup can write through a link.
    for (const path of this.borrowed.splice(0)) this.remove(path);
    await checkOut(this.scratch, tree);
    if (commit) await copy.text(['update-ref', '--no-deref', 'HEAD', commit]);
    const isKept = (path: string) =>
      this.installed?.made.has(path) || existsSync(join(this.root, path, 'CACHEDIR.TAG'));
    for (const path of await this.untracked()) if (!isKept(path)) this.remove(path);

    const hasDependencies = this.loans.some((path) => dependencyFolderOf(`${path}/`));
    const command = setup ?? (hasDependencies ? undefined : detectSetupCommand(this.root));
    const failures = command ? await this.install(command, tree) : [];
    this.borrowed = borrow(this.loans, source.root, this.root);
    // A command that was only guessed may fail and leave the tests able to run.
    return failures.map((failure) => ({ ...failure, certain: setup !== undefined }));
  }

  async tests(commands: TestCommand[], only?: string[]): Promise<SuiteResult> {
    const { root, env, timeoutMs } = this;
    const suite = await runSuite({ root, commands, env, timeoutMs, signal: this.progress.signal, only });
    if (!suite.some(({ timedOut }) => timedOut)) this.slowestMs = Math.max(this.slowestMs, longestMs(suite));
    if (commands.length > 0) this.report(describeCommands(commands), describeSuite(suite), longestMs(suite));
    return JSON.parse(this.mask(JSON.stringify(suite))) as SuiteResult;
  }

  /** Gives a finding for each check that fails, by its command. */
  async checks(commands: string[]): Promise<Map<string, GateFinding>> {
    const failures = new Map<string, GateFinding>();
    for (const command of commands) {
      const result = await this.shell(command);
      if (result.exitCode !== 0) failures.set(command, checkFailure(command, result));
    }
    return failures;
  }

  private get env(): NodeJS.ProcessEnv {
    return pythonEnvironment(withoutAgentCredentials(process.env), this.borrowed, this.root);
  }

  private get timeoutMs(): number {
    return this.fixedTimeoutMs ?? defaultTimeoutMs(this.slowestMs);
  }

  private async install(command: string, tree: string): Promise<GateFinding[]> {
    if (this.installed?.command === command) {
      const changes = await this.scratch.source.changes(this.installed.tree, tree);
      if (!changes.some(({ path }) => namesDependencies(path))) return [];
    }
    this.installed = undefined;
    const result = await this.shell(command);
    if (result.exitCode !== 0) return [setupFailure(command, result)];
    this.installed = { tree, command, made: new Set(await this.untracked()) };
    return [];
  }

  private async shell(command: string): Promise<ProcessResult> {
    const { root: cwd, env, timeoutMs: deadlineMs } = this;
    const result = await runShell(command, { cwd, env, deadlineMs, signal: this.progress.signal });
    this.report(command, describeExit(result), result.durationMs);
    return { ...result, output: this.mask(result.output) };
  }

  private report(command: string, result: string, durationMs: number): void {
    this.progress.say(`${this.label}: ${command}: ${result} (${formatDuration(durationMs)})`);
  }

  private untracked(): Promise<string[]> {
    return this.scratch.copy.fields(['ls-files', '-z', '--others', '--directory']);
  }

  private remove(path: string): void {
    rmSync(join(this.root, path), { recursive: true, force: true });
  }
}
