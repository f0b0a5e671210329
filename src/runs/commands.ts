import pLimit from 'p-limit';
import type { AppSettings } from '../build/commands/app-tests.ts';
import { baselineOf, type Evidence, type EvidenceCache } from '../build/commands/baseline.ts';
import { type CommandPorts, type CommandSettings, ProjectCommands } from '../build/commands/index.ts';
import { describeCommands } from '../build/commands/messages.ts';
import { defaultTimeoutMs, longestMs } from '../build/commands/shell.ts';
import type { Plan } from '../plan/plan.ts';
import type { Attachment } from '../state/attachments.ts';
import { UsageError } from '../system/errors.ts';
import { detectTestCommands } from '../test-runners/detect.ts';
import type { TestCommand } from '../test-runners/types.ts';
import { describeSkippedScenarios, readEarlierApps } from './earlier-apps.ts';
import type { Run } from './run.ts';

const RESULTS_PER_JOB = 4;

export interface CommandsState {
  /** The test commands detected at the start. Never detected again, since an agent could influence the result. */
  detected?: TestCommand[];
  /** The results for the trees on which work last began or was accepted. */
  baselines?: { key: string; evidence: Attachment<Evidence> }[];
  baselineMs?: number;
  /** The committed scenario files that test the running app. */
  served?: string[];
}

type PlannedCommands = Pick<Plan, 'test_command' | 'setup_command' | 'checks' | 'start'>;

/** Which commands a run uses, and what it knows of their results. */
export class RunCommands implements EvidenceCache {
  readonly ports: CommandPorts;
  private readonly results: Map<string, Promise<Attachment<Evidence>>>;
  private readonly apps: AppSettings;

  constructor(
    private readonly run: Run,
    private readonly state: CommandsState,
    private readonly planned: () => PlannedCommands | undefined,
  ) {
    const { report: emit, signal, mask } = run.session;
    this.ports = {
      emit,
      signal,
      mask,
      suiteRuns: run.settings.suiteRuns ?? pLimit(run.settings.testConcurrency),
      keepDaemons: true,
    };
    this.apps = readEarlierApps(run.session.location, run.settings.start, run.session.record.id);
    run.caller.followTestDeadline(() => this.settings.timeoutMs);
    this.results = new Map(state.baselines?.map(({ key, evidence }) => [key, Promise.resolve(evidence)]));
  }

  /** In order of precedence: flags and configuration, what was detected, the plan. */
  get settings(): CommandSettings {
    const { test, setup, checks, start, testTimeoutMs } = this.run.settings;
    const planned = this.planned();
    const { test_command, setup_command } = planned ?? {};
    const plannedChecks = planned?.checks?.filter((check) => !checks.includes(check)) ?? [];
    const known = test ?? this.state.detected ?? [];
    return {
      test: known.length > 0 || !test_command ? known : [{ run: test_command }],
      setup: setup ?? setup_command ?? undefined,
      checks: [...checks, ...plannedChecks],
      plannedChecks,
      start: start ?? planned?.start ?? undefined,
      served: this.state.served,
      ...this.apps,
      timeoutMs: testTimeoutMs ?? defaultTimeoutMs(this.state.baselineMs),
    };
  }

  get description(): string {
    return describeCommands(this.settings.test);
  }

  /** Makes the first workspace ready, and reads the test commands from it. */
  async open(): Promise<this> {
    await this.runner().provide();
    this.state.detected ??= detectTestCommands(this.run.workspace.root, this.run.settings.project);
    return this;
  }

  async warnOfSkippedScenarios(): Promise<void> {
    const { workspace, session } = this.run;
    const text = await describeSkippedScenarios(workspace.git, workspace.commitTree, this.settings);
    if (text) session.notice('warning', text, 'evidence');
  }

  runner(workspace = this.run.workspace, section?: string): ProjectCommands {
    return new ProjectCommands(workspace, this.settings, this.ports, section);
  }

  require(why: string): void {
    if (this.settings.test.length > 0) return;
    throw new UsageError(`No test command is known for this project, and ${why}.`, 'Name one with --test.');
  }

  /** The test results at the first workspace's commit. */
  baseline(): Promise<Evidence> {
    return baselineOf(this.runner(), this, { mayFail: this.run.settings.allowFailingBaseline });
  }

  async get(key: string, measure: () => Promise<Evidence>): Promise<Evidence> {
    const { session } = this.run;
    const store = (evidence: Evidence) => {
      if (evidence.suite.length > 0) this.state.baselineMs = longestMs(evidence.suite);
      return session.attachments.put(evidence);
    };
    const known = this.results.get(key);
    const result = known ?? measure().then(store);
    this.results.set(key, result);
    this.keep(key, await result);
    if (!known) session.save();
    return session.attachments.get(await result);
  }

  set(key: string, evidence: Evidence): void {
    const name = this.run.session.attachments.put(evidence);
    this.results.set(key, Promise.resolve(name));
    this.keep(key, name);
  }

  private keep(key: string, evidence: Attachment<Evidence>): void {
    const others = (this.state.baselines ?? []).filter((entry) => entry.key !== key);
    this.state.baselines = [...others, { key, evidence }].slice(-RESULTS_PER_JOB * this.run.settings.jobs);
  }
}
