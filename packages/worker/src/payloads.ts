import type { StoredCall } from '../../../src/agents/calls/stored-call.ts';
import { type BuildState, treesOf } from '../../../src/build/state.ts';
import type { BuildInput, BuildResult } from '../../../src/build/types.ts';
import type { ReviewLog } from '../../../src/reviewers/round.ts';
import type { TimedEvent } from '../../../src/state/events.ts';
import type { Note } from '../../../src/state/notes.ts';
import type { Mask } from '../../../src/system/secrets.ts';

/** What travels through the exchange, as JSON beside the trees that it names. */

/** From the run. It names no agent: a worker has its own. */
export interface Handover {
  input: Omit<BuildInput, 'team' | 'answer'>;
  /** The section's calls so far, so that none is made twice. */
  calls: StoredCall[];
  epoch: number;
  branch: string | null;
  /** The folder of the one project that the run is about, in a repository of several. */
  folder?: string;
  /** The paths that no commit may change. */
  inputs: string[];
  notes: Note[];
  /** The project's own prompts, by file name. */
  prompts: [string, string][];
  files: { name: string; origin: string; base64: string }[];
  /** The run has scenarios, which it tries by itself. */
  hasScenarios: boolean;
}

/** Something that happened on the worker, for the run's journal and documents. */
export type Entry =
  | { kind: 'event'; event: TimedEvent }
  | { kind: 'call'; call: StoredCall; logs: Record<'prompt' | 'transcript' | 'actions', string> }
  | { kind: 'review-prompt'; args: Parameters<ReviewLog['savePrompt']> }
  | { kind: 'reviews'; args: Parameters<ReviewLog['saveReviews']>; builder: string };

/** From a worker: enough for another to carry on, and what has happened since its last report. */
export interface Progress {
  state: BuildState;
  calls: StoredCall[];
  entries: Entry[];
  /** Why it has stopped, where the state does not show that. */
  stopped?: BuildResult;
}

export function treesIn(state: BuildState, calls: readonly StoredCall[]): string[] {
  const others = calls.flatMap(({ before, after }) => [before ?? [], after ?? []].flat());
  return [...new Set([...treesOf(state), state.repair?.from ?? [], ...others].flat())];
}

/** A copy with `change` applied to every string in it. */
export function mapStrings<T>(value: T, change: Mask): T {
  return JSON.parse(JSON.stringify(value, (_key, each: unknown) => (typeof each === 'string' ? change(each) : each)));
}
