import type { StoredCall } from '../../../src/agents/calls/stored-call.ts';
import { type BuildState, treesOf } from '../../../src/build/state.ts';
import type { BuildInput, BuildResult } from '../../../src/build/types.ts';
import type { ReviewLog } from '../../../src/reviewers/round.ts';
import type { TimedEvent } from '../../../src/state/events.ts';
import type { Note } from '../../../src/state/notes.ts';
import type { Git } from '../../../src/system/git/git.ts';
import { revertPaths } from '../../../src/system/git/trees.ts';
import type { Mask, Secret } from '../../../src/system/secrets.ts';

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

/**
 * Replaces each tree with one in which the files that hold a secret are as they were at the base. The gates refuse
 * such files, but refused work travels too.
 */
export async function withoutSecrets<T extends Pick<Progress, 'state' | 'calls'>>(
  git: Git,
  secrets: readonly Secret[],
  work: T,
): Promise<T> {
  if (secrets.length === 0) return work;
  const input = secrets.map(({ value }) => `${value}\n`).join('');
  const cleaned = new Map<string, string>();
  for (const tree of treesIn(work.state, work.calls)) {
    const found = await git.fields(['grep', '--no-color', '-Flz', '-f', '-', tree, '--'], { input, mayExit: 1 });
    const isFound = (path: string) => found.includes(`${tree}:${path}`);
    cleaned.set(tree, await revertPaths(git, work.state.base, tree, isFound));
  }
  return mapStrings(work, (text) => cleaned.get(text) ?? text);
}
