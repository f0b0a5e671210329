import type { Caller } from '../agents/calls/caller.ts';
import type { Prompts } from '../agents/prompts.ts';
import type { Team } from '../agents/team.ts';
import type { AgentWorkspace } from '../agents/workspace.ts';
import type { Branch } from '../land/branch.ts';
import type { Listener, RunState } from '../state/events.ts';
import type { Prompter, Questions } from '../state/questions.ts';
import type { RunRecord } from '../state/record.ts';
import type { AnySession, Ending, RunView, Session } from '../state/session.ts';
import type { RunKind } from '../state/store.ts';
import type { Location } from '../system/git/locate.ts';
import type { Notify } from '../workspace/incident.ts';
import type { Workspaces } from '../workspace/pool.ts';
import type { Sandbox } from '../workspace/sandbox/index.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { Settings } from './settings.ts';

/** Options by their configuration keys, with paths made absolute. */
export type Flags = Record<string, unknown>;

/** What a command hands to the core. */
export interface Invocation {
  location: Location;
  /** The folder in which the command was run. */
  cwd?: string;
  flags: Flags;
  resolveSettings(flags: Flags): Settings;
  listener: Listener;
  /** Absent without a terminal. */
  prompter?: Prompter;
  /** May refuse a run that makes commits, before it has begun. */
  beforeCommitting?(settings: Settings): Promise<void>;
  signal: AbortSignal;
  /** The id of a run that was already announced, in order to ask about `git init`. */
  announcedRun?: string;
}

/** Where a run works. */
export interface RunEnvironment {
  workspace: AgentWorkspace;
  /** Returns the ref that holds unfinished work. A busy host agent carries on unless `recall` is set. */
  close(options: { stopHost: boolean }): Promise<string | undefined>;
}

/** The environment of a run whose work passes the gates before it reaches the user's branch. */
export interface Project extends RunEnvironment {
  /** The first job's workspace. */
  workspace: Workspace;
  workspaces: Workspaces;
  branch: Branch;
}

/** Everything that a phase works with. */
export type Run<P extends RunEnvironment = Project> = P & {
  session: AnySession;
  settings: Settings;
  team: Team;
  prompts: Prompts;
  caller: Caller;
  questions: Questions;
};

export type RunOf<Data, P extends RunEnvironment = Project> = Run<P> & { session: Session<Data> };

/** How a kind of run sets up its environment. */
export interface EnvironmentHooks<Data, P extends RunEnvironment> {
  /** The last chance to refuse the run, before its record is touched. */
  open(context: {
    record: RunRecord<Data>;
    settings: Settings;
    sandbox: Sandbox;
    keepHostWork: boolean;
    notify: Notify;
  }): Promise<P>;
  /** Called after an earlier run of this kind has been archived. */
  afterArchiving?(environment: P): Promise<void>;
  start(run: RunOf<Data, P>): Promise<void>;
  /** Also called when the run stopped early. */
  end?(run: RunOf<Data, P>): Promise<void>;
}

/** The record to continue with: the stored one, or a new one that replaces it. */
export interface Opening<Data> {
  record: RunRecord<Data>;
  /** If set, the replaced run's documents and these extra files are archived with it. */
  filesToArchive?: string[];
  notices?: string[];
}

export interface Finish extends Ending {
  state: RunState;
}

/** One kind of run: the pipeline, a fix, a diagnosis, a review, a loop. */
export interface RunDefinition<Data, P extends RunEnvironment = RunEnvironment> {
  kind: RunKind;
  view(settings: Settings, team: Team): RunView<Data>;
  /** `stored` reads this kind's current record, and may refuse it. `location` is new after `git init`. */
  open(stored: () => RunRecord<Data> | undefined, location: Location): Promise<Opening<Data>>;
  /** May refuse the run. Called before the previous run of this kind is archived. */
  check?(environment: P, settings: Settings): Promise<void>;
  /** Sees the documents as the user left them, before any is restored or written. */
  beforeStart?(session: Session<Data>, settings: Settings): void;
  drive(run: RunOf<Data, P>): Promise<Finish>;
  /** The result, for stdout. Also called when the run stopped early. */
  summarize(run: RunOf<Data, P>, finish: Finish): string | undefined;
}

/** A kind of run that works in workspaces. */
export interface ProjectRunDefinition<Data> extends RunDefinition<Data, Project> {
  makesCommits: boolean;
  /** The run's input files under `root`, which no commit may change. */
  inputs?(root: string): string[];
  /** False if the run needs a private workspace, whatever the settings say. */
  canUseCheckout?(data: Data): boolean;
}
