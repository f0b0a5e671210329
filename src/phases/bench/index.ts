import type { GateFinding } from '../../gates/finding.ts';
import type { Run } from '../../runs/run.ts';
import type { Attachment } from '../../state/attachments.ts';
import type { CommandFields } from '../../state/events.ts';
import { awakeMs } from '../../system/clock.ts';
import { Limiter } from '../../system/limiter.ts';
import { dependencyFolderOf, namesDependencies } from '../../system/paths.ts';
import { type ProcessResult, runShell } from '../../system/process.ts';
import { withoutAgentCredentials } from '../../system/secrets.ts';
import { describeIncident, type Incident } from '../../system/workspace/incident.ts';
import { detectTestCommands } from '../../test-runners/detect.ts';
import { runSuite } from '../../test-runners/run-suite.ts';
import type { SuiteResult, TestCommand, TestRef } from '../../test-runners/types.ts';
import { type Evidence, measureBaseline } from '../cycle/baseline.ts';
import {
  checkFailure,
  defaultTimeoutMs,
  describeCommands,
  describeExit,
  describeSuite,
  setupFailure,
  weakEvidenceNotes,
} from './commands.ts';

const BASELINES_PER_JOB = 3;

export interface BenchState {
  /** What the repository showed when the run began. Never read again, since an agent could steer it. */
  detected?: TestCommand[];
  /** The latest trees on which work began or landed. Sections that go side by side stand on different ones. */
  baselines?: { key: string; evidence: Attachment<Evidence> }[];
  baselineMs?: number;
  installed?: { tree: string; command: string };
}

export interface PlannedCommands {
  test_command: string | null;
  setup_command: string | null;
}

/** Runs the project's own commands on the workspace: setup, tests and checks. */
export class TestBench {
  /** What the commands did outside the tree since this was last emptied. */
  readonly incidents: Incident[] = [];
  /** What is installed in a worktree goes with it, and is not on record. */
  private readonly place: Pick<BenchState, 'installed'>;

  constructor(
    private readonly run: Run,
    private readonly state: BenchState,
    private readonly planned: () => PlannedCommands | undefined = () => undefined,
    private readonly common = {
      suiteRuns: new Limiter(run.settings.testConcurrency),
      baselines: new Map(state.baselines?.map(({ key, evidence }) => [key, Promise.resolve(evidence)])),
    },
  ) {
    state.detected ??= detectTestCommands(run.workspace.root);
    this.place = run.worktree ? {} : state;
  }

  /** The same bench in another worktree. */
  at(run: Run): TestBench {
    return new TestBench(run, this.state, this.planned, this.common);
  }

  /** The flag or the file, else what the repository shows, else the plan's. */
  get commands(): TestCommand[] {
    const fromPlan = this.planned()?.test_command;
    const known = this.run.settings.test ?? this.state.detected ?? [];
    return known.length > 0 || !fromPlan ? known : [{ run: fromPlan }];
  }

  get setup(): string | undefined {
    return this.run.settings.setup ?? this.planned()?.setup_command ?? undefined;
  }

  get description(): string {
    return describeCommands(this.commands);
  }

  get timeoutMs(): number {
    return this.run.settings.testTimeoutMs ?? defaultTimeoutMs(this.state.baselineMs);
  }

  get env(): NodeJS.ProcessEnv {
    return withoutAgentCredentials({ ...process.env, ...this.run.workspace.env });
  }

  /**
   * The evidence at HEAD, so that what already fails is not blamed on an agent. Runs only where it is not known.
   * `owed` are the red tests of work under way, which the user may have committed after a crash.
   */
  async baseline(owed: readonly TestRef[] = []): Promise<Evidence> {
    const { session, workspace } = this.run;
    const { headTree } = workspace;
    const measure = async () => {
      await workspace.show(headTree);
      const evidence = session.attachments.put(await measureBaseline(this.run, this, this.state, owed));
      await workspace.show(headTree);
      this.adopt(headTree, evidence);
      session.save();
      return evidence;
    };
    const { baselines } = this.common;
    const known = baselines.get(this.keyOf(headTree)) ?? measure();
    baselines.set(this.keyOf(headTree), known);
    return session.attachments.get(await known);
  }

  /** A tree that was judged and committed is the next baseline. */
  adopt(tree: string, evidence: Attachment<Evidence>): void {
    const { state, common, run } = this;
    const key = this.keyOf(tree);
    common.baselines.set(key, Promise.resolve(evidence));
    state.baselines = [...(state.baselines ?? []), { key, evidence }].slice(-BASELINES_PER_JOB * run.settings.jobs);
  }

  /** An agent that ran `git clean` has taken the installed dependencies with it. */
  noteIncidents(incidents: readonly Incident[]): void {
    const lost = incidents.flatMap(({ kind, paths }) => (kind === 'ignored-lost' ? paths : []));
    if (lost.length > 0) this.place.installed = undefined;
    if (!this.setup && lost.some((path) => dependencyFolderOf(`${path}/`))) {
      this.run.session.notice(
        'warning',
        'Installed dependencies were deleted, and no setup command is known to bring them back.',
      );
    }
  }

  /** Runs `setup` if it has not run, or a manifest or lock file has changed since. It may add a lock file to the tree. */
  async install(section?: string): Promise<GateFinding[]> {
    const { workspace, worktree } = this.run;
    const { setup: command, place } = this;
    if (!command) return [];
    if (place.installed?.command === command) {
      const changes = await workspace.git.changes(place.installed.tree, workspace.tree);
      if (!changes.some(({ path }) => namesDependencies(path))) return [];
    }
    place.installed = undefined;
    const { value: result } = await workspace.install(() => this.shell({ purpose: 'setup', command, section }, true));
    if (result.exitCode !== 0) return [setupFailure(command, result)];
    await Promise.all([workspace.pin(workspace.tree), worktree?.prepareEnvironment()]);
    place.installed = { tree: workspace.tree, command };
    return [];
  }

  async tests(section?: string, only?: string[]): Promise<SuiteResult> {
    const { session, workspace } = this.run;
    const { commands, env, timeoutMs } = this;
    const fields = { purpose: 'tests', command: this.description, section } as const;
    const request = { root: workspace.root, commands, env, timeoutMs, signal: session.signal, only };
    const timed = async () => {
      const startedAt = awakeMs();
      session.emit({ type: 'command_started', ...fields });
      const ran = await runSuite(request);
      session.emit({
        type: 'command_finished',
        ...fields,
        result: describeSuite(ran),
        duration_ms: awakeMs() - startedAt,
      });
      return ran;
    };
    const suite = await this.watch(fields, () => this.common.suiteRuns.run(timed));
    return JSON.parse(session.mask(JSON.stringify(suite))) as SuiteResult;
  }

  /** Gives a finding for each check that fails, by its command. */
  async checks(section?: string): Promise<Map<string, GateFinding>> {
    const failures = new Map<string, GateFinding>();
    for (const command of this.run.settings.checks) {
      const fields = { purpose: 'check', command, section } as const;
      const result = await this.watch(fields, () => this.shell(fields));
      if (result.exitCode !== 0) failures.set(command, checkFailure(command, result));
    }
    return failures;
  }

  noticeWeakEvidence(suite: SuiteResult): void {
    for (const note of weakEvidenceNotes(suite)) this.run.session.notice('warning', note, 'evidence');
  }

  private keyOf(tree: string): string {
    return JSON.stringify([tree, this.commands, this.run.settings.checks]);
  }

  private async watch<T>({ command }: CommandFields, work: () => Promise<T>): Promise<T> {
    const { session, workspace } = this.run;
    const { value, incidents } = await workspace.run(work);
    for (const incident of incidents) session.notice('warning', describeIncident(`\`${command}\``, incident));
    this.incidents.push(...incidents);
    session.restoreDocuments(`\`${command}\``);
    return value;
  }

  private async shell(fields: CommandFields, keepDaemons = false): Promise<ProcessResult> {
    const { session, workspace } = this.run;
    session.emit({ type: 'command_started', ...fields });
    const spec = {
      cwd: workspace.root,
      env: this.env,
      deadlineMs: this.timeoutMs,
      signal: session.signal,
      keepDaemons,
    };
    const result = await runShell(fields.command, spec);
    session.emit({ type: 'command_finished', ...fields, result: describeExit(result), duration_ms: result.durationMs });
    return { ...result, output: session.mask(result.output) };
  }
}
