import type { GateFinding } from '../../gates/finding.ts';
import type { Run } from '../../runs/run.ts';
import type { Attachment } from '../../state/attachments.ts';
import { UsageError } from '../../system/errors.ts';
import { Limiter } from '../../system/limiter.ts';
import { dependencyFolderOf } from '../../system/paths.ts';
import { withoutAgentCredentials } from '../../system/secrets.ts';
import { describeIncident, type Incident } from '../../system/workspace/incident.ts';
import { detectTestCommands } from '../../test-runners/detect.ts';
import type { SuiteResult, TestCommand, TestRef } from '../../test-runners/types.ts';
import { type Evidence, measureBaseline } from './baseline.ts';
import { describeCommands, weakEvidenceNotes } from './messages.ts';
import { defaultTimeoutMs, failingChecks, type Installation, isInstalled, ProjectShell } from './shell.ts';

const BASELINES_PER_JOB = 3;

export interface BenchState {
  /** What the repository showed when the run began. Never read again, since an agent could steer it. */
  detected?: TestCommand[];
  /** The latest trees on which work began or landed. Sections that go side by side stand on different ones. */
  baselines?: { key: string; evidence: Attachment<Evidence> }[];
  baselineMs?: number;
  installed?: Installation;
}

interface PlannedCommands {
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

  requireCommands(why: string): void {
    if (this.commands.length === 0)
      throw new UsageError(`No test command is known for this project, and ${why}.`, 'Name one with --test.');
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
    if (!command || (await isInstalled(workspace.git, { command, tree: workspace.tree }, place.installed))) return [];
    place.installed = undefined;
    const { value: failures } = await workspace.install(() =>
      this.shell(section).setup(command, { keepDaemons: true }),
    );
    if (failures.length > 0) return failures;
    await Promise.all([workspace.pin(workspace.tree), worktree?.prepareEnvironment()]);
    place.installed = { tree: workspace.tree, command };
    return [];
  }

  tests(section?: string, only?: string[]): Promise<SuiteResult> {
    const run = () => this.shell(section).tests(this.commands, only);
    return this.watch(this.description, () => this.common.suiteRuns.run(run));
  }

  checks(section?: string): Promise<Map<string, GateFinding>> {
    const shell = this.shell(section);
    return failingChecks(this.run.settings.checks, (command) => this.watch(command, () => shell.check(command)));
  }

  noticeWeakEvidence(suite: SuiteResult): void {
    for (const note of weakEvidenceNotes(suite)) this.run.session.notice('warning', note, 'evidence');
  }

  private keyOf(tree: string): string {
    return JSON.stringify([tree, this.commands, this.run.settings.checks]);
  }

  private async watch<T>(command: string, work: () => Promise<T>): Promise<T> {
    const { session, workspace } = this.run;
    const { value, incidents } = await workspace.run(work);
    for (const incident of incidents) session.notice('warning', describeIncident(`\`${command}\``, incident));
    this.incidents.push(...incidents);
    session.restoreDocuments(`\`${command}\``);
    return value;
  }

  private shell(section?: string): ProjectShell {
    const { env, timeoutMs } = this;
    const { session, workspace } = this.run;
    const { signal, mask } = session;
    return new ProjectShell({
      root: workspace.root,
      env,
      timeoutMs,
      signal,
      mask,
      section,
      emit: (event) => session.emit(event),
    });
  }
}
