import type { AppSettings } from '../../build/commands/app-tests.ts';
import { ProjectCommands } from '../../build/commands/index.ts';
import { defaultTimeoutMs, longestMs } from '../../build/commands/shell.ts';
import type { GateFinding } from '../../gates/finding.ts';
import type { Settings } from '../../runs/settings.ts';
import type { Emit } from '../../state/events.ts';
import type { Mask } from '../../system/secrets.ts';
import { formatDuration } from '../../system/text.ts';
import type { SuiteResult, TestCommand } from '../../test-runners/types.ts';
import { Sandbox } from '../../workspace/sandbox/index.ts';
import type { Workspace } from '../../workspace/workspace.ts';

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
  apps?: AppSettings;
  /** Without `setup`, the dependencies of their folders are installed. */
  test?: TestCommand[];
}

/** Runs the project's own commands on one tree after another. */
export class StageRunner {
  private stage?: Stage;
  private slowestMs = 0;

  private constructor(
    private readonly workspace: Workspace,
    private readonly progress: Progress,
    private readonly mask: Mask,
    private readonly fixedTimeoutMs?: number,
  ) {}

  static async open(
    workspace: Workspace,
    progress: Progress,
    mask: Mask,
    settings: Pick<Settings, 'sandbox' | 'testTimeoutMs'>,
  ) {
    const sandbox = await Sandbox.open(settings.sandbox);
    if (sandbox.warning) progress.say(`warning: ${sandbox.warning}`);
    workspace.options.sandbox = sandbox;
    return new StageRunner(workspace, progress, mask, settings.testTimeoutMs);
  }

  get root(): string {
    return this.workspace.root;
  }

  listFiles(): Promise<string[]> {
    return this.workspace.git.listFiles(this.workspace.tree);
  }

  /** Returns a finding where setup fails. */
  async enter(stage: Stage): Promise<GateFinding[]> {
    this.stage = stage;
    await this.workspace.moveTo(stage.commit, stage.tree);
    return (await this.commands.install()).failures;
  }

  async tests(commands: TestCommand[], only?: string[]): Promise<SuiteResult> {
    if (commands.length === 0) return [];
    const suite = await this.commands.with({ test: commands }).tests(only);
    if (!suite.some(({ timedOut }) => timedOut)) this.slowestMs = Math.max(this.slowestMs, longestMs(suite));
    return suite;
  }

  checks(commands: string[]): Promise<Map<string, GateFinding>> {
    return this.commands.checks(commands);
  }

  private get commands(): ProjectCommands {
    const { workspace, stage, mask, progress } = this;
    const timeoutMs = this.fixedTimeoutMs ?? defaultTimeoutMs(this.slowestMs);
    const emit: Emit = (event) => {
      if (event.type !== 'command_finished') return;
      const note = event.note ? ` (${event.note})` : '';
      progress.say(`${stage?.label}${note}: ${event.command}: ${event.result} (${formatDuration(event.duration_ms)})`);
    };
    return new ProjectCommands(
      workspace,
      {
        test: stage?.test ?? [],
        checks: [],
        setup: stage?.setup,
        ...stage?.apps,
        timeoutMs,
      },
      { emit, mask, signal: progress.signal },
    );
  }
}
