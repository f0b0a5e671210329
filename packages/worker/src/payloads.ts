// The JSON that goes through the exchange, together with the git trees that it names.
import type { StoredCall } from '../../../src/agents/calls/stored-call.ts';
import { type BuildState, treesOf } from '../../../src/build/state.ts';
import type { BuildInput, BuildResult } from '../../../src/build/types.ts';
import type { ReviewLog } from '../../../src/reviewers/round.ts';
import type { TimedEvent } from '../../../src/state/events.ts';
import type { Note } from '../../../src/state/notes.ts';

/** The work on a section so far, which is enough for any worker to continue it. */
export interface Checkpoint {
  state: BuildState;
  /** The finished calls, so that none is made twice. */
  calls: StoredCall[];
}

/** What the run sends to a worker. It names no agents, because a worker uses its own. */
export interface SectionInput {
  build: Omit<BuildInput, 'team' | 'answer' | 'state'>;
  checkpoint: Checkpoint;
  epoch: number;
  branch: string | null;
  /** In a monorepo, the folder of the project that the run works on. */
  projectFolder?: string;
  /** The paths that no commit may change. */
  protectedPaths: string[];
  notes: Note[];
  /** The project's prompt overrides. */
  prompts: [file: string, text: string][];
  attachments: { name: string; origin: string; base64: string }[];
  /** Scenarios are never sent, so the worker must return the section when they are due. */
  hasScenarios: boolean;
}

/** What a worker sends to the run. */
export interface Progress {
  checkpoint: Checkpoint;
  /** What has happened since the previous `Progress`. */
  entries: LogEntry[];
  /** Why the build stopped, if its state does not show that. */
  stopped?: BuildResult;
}

/** Something that happened on the worker and belongs in the run's events, calls or review log. */
export type LogEntry =
  | { kind: 'event'; event: TimedEvent }
  | { kind: 'call'; call: StoredCall; logs: Record<'prompt' | 'transcript' | 'actions', string> }
  | { kind: 'review-prompt'; args: Parameters<ReviewLog['savePrompt']> }
  | { kind: 'reviews'; args: Parameters<ReviewLog['saveReviews']>; builder: string };

export function treesOfCheckpoint({ state, calls }: Checkpoint): string[] {
  const trees = new Set([...treesOf(state), ...calls.flatMap(treesOfCall)]);
  if (state.repair?.from) trees.add(state.repair.from);
  return [...trees];
}

export function treesOfCall({ before, after }: StoredCall): string[] {
  return [before, after].filter((tree) => tree !== undefined);
}
