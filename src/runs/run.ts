import type { Caller } from '../agents/calls/caller.ts';
import type { Prompts } from '../agents/prompts.ts';
import type { Team } from '../agents/team.ts';
import type { Workplace } from '../agents/workplace.ts';
import type { Listener } from '../state/events.ts';
import type { Prompter, Questions } from '../state/questions.ts';
import type { RunRecord, RunState } from '../state/record.ts';
import type { AnySession, Ending, RunView, Session } from '../state/session.ts';
import type { RunKind } from '../state/store.ts';
import type { Location } from '../system/git/locate.ts';
import type { Workspace } from '../system/workspace/workspace.ts';
import type { Worktree } from '../system/worktrees/worktree.ts';
import type { Settings } from './settings.ts';

/** Options by their configuration keys, with paths made absolute. */
export type Flags = Record<string, unknown>;

/** What a command hands to the core. */
export interface Invocation {
  location: Location;
  flags: Flags;
  resolveSettings(flags: Flags): Settings;
  listener: Listener;
  /** Absent without a terminal. */
  prompter?: Prompter;
  /** May refuse a run that makes commits, before it has begun. */
  beforeCommitting?(settings: Settings): Promise<void>;
  signal: AbortSignal;
  /** The run that this process has already said it is at, in order to ask about `git init`. */
  announcedRun?: string;
}

/** Everything that a phase works with. */
export interface Run<Place extends Workplace = Workspace> {
  session: AnySession;
  workspace: Place;
  /** Where the workspace is not the checkout. */
  worktree?: Worktree;
  settings: Settings;
  team: Team;
  prompts: Prompts;
  caller: Caller;
  questions: Questions;
}

export interface RunOf<Data, Place extends Workplace = Workspace> extends Run<Place> {
  session: Session<Data>;
}

/** The record to go on with, which is either the stored one or a new one that displaces it. */
export interface Opening<Data> {
  record: RunRecord<Data>;
  /** Where given, the displaced run's documents go to the archive with it, and so do these files. */
  strays?: string[];
  notices?: string[];
}

export interface Finish extends Ending {
  state: RunState;
}

/** One kind of run: the pipeline, a fix, a diagnosis, a review, a loop. */
export interface Course<Data, Place extends Workplace = Workplace> {
  kind: RunKind;
  view(settings: Settings, team: Team): RunView<Data>;
  /** `stored` reads this kind's current record, and may refuse it. */
  open(stored: () => RunRecord<Data> | undefined): Promise<Opening<Data>>;
  /** May refuse the run, while an earlier one of its kind is still in place. */
  check?(workspace: Place, settings: Settings): Promise<void>;
  /** Looks at the documents as people left them, before any is restored or written. */
  beforeStart?(session: Session<Data>, settings: Settings): void;
  drive(run: RunOf<Data, Place>): Promise<Finish>;
  /** The result, for stdout. Also called when the run stopped early. */
  summarize(run: RunOf<Data, Place>, finish: Finish): string | undefined;
}

/** A kind of run that works in a guarded checkout. */
export interface RunDefinition<Data> extends Course<Data, Workspace> {
  makesCommits: boolean;
}
