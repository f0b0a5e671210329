import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { GateFinding } from '../../gates/finding.ts';
import { dependencyFolderOf } from '../../system/paths.ts';
import { createMask, withoutAgentCredentials } from '../../system/secrets.ts';
import { formatDuration } from '../../system/text.ts';
import { detectSetupCommand } from '../../test-runners/detect.ts';
import type { SuiteResult, TestCommand } from '../../test-runners/types.ts';
import {
  defaultTimeoutMs,
  failingChecks,
  type Installation,
  isInstalled,
  longestMs,
  ProjectShell,
} from '../bench/shell.ts';
import { borrow, findLoans, type Loans, pythonEnvironment } from './borrow.ts';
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
  private loans?: Loans;
  private borrowed: string[] = [];
  private installed?: Installation & { made: Set<string> };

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

    const hasDependencies = this.loans.dependencies.some((path) => dependencyFolderOf(`${path}/`));
    const command = setup ?? (hasDependencies ? undefined : detectSetupCommand(this.root));
    const failures = command ? await this.install(command, tree) : [];
    this.borrowed = await borrow(this.loans, source.root, this.root);
    // A command that was only guessed may fail and leave the tests able to run.
    return failures.map((failure) => ({ ...failure, certain: setup !== undefined }));
  }

  async tests(commands: TestCommand[], only?: string[]): Promise<SuiteResult> {
    if (commands.length === 0) return [];
    const suite = await this.shell.tests(commands, only);
    if (!suite.some(({ timedOut }) => timedOut)) this.slowestMs = Math.max(this.slowestMs, longestMs(suite));
    return suite;
  }

  checks(commands: string[]): Promise<Map<string, GateFinding>> {
    return failingChecks(commands, (command) => this.shell.check(command));
  }

  private get shell(): ProjectShell {
    const { root, mask, label, progress } = this;
    return new ProjectShell({
      root,
      env: pythonEnvironment(withoutAgentCredentials(process.env), this.borrowed, root),
      timeoutMs: this.fixedTimeoutMs ?? defaultTimeoutMs(this.slowestMs),
      signal: progress.signal,
      mask,
      emit(event) {
        if (event.type === 'command_finished')
          progress.say(`${label}: ${event.command}: ${event.result} (${formatDuration(event.duration_ms)})`);
      },
    });
  }

  private async install(command: string, tree: string): Promise<GateFinding[]> {
    if (await isInstalled(this.scratch.source, { command, tree }, this.installed)) return [];
    this.installed = undefined;
    const failures = await this.shell.setup(command);
    if (failures.length === 0) this.installed = { tree, command, made: new Set(await this.untracked()) };
    return failures;
  }

  private untracked(): Promise<string[]> {
    return this.scratch.copy.fields(['ls-files', '-z', '--others', '--directory']);
  }

  private remove(path: string): void {
    rmSync(join(this.root, path), { recursive: true, force: true });
  }
}
