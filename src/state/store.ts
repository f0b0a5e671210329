import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Location } from '../system/git/locate.ts';
import { hashOf } from '../system/hash.ts';

export const RUN_KINDS = [
  'pipeline',
  'review',
  'do',
  'fix',
  'diagnose',
  'undo',
  'follow',
  'loop',
  'work',
  'prompt',
] as const;
export type RunKind = (typeof RUN_KINDS)[number];

export const PIPELINE_FILE = '.ralph-state/pipeline.json';
export const PIPELINE_FILE_VERSION = 1;

/** The store is in the git folder, where `git clean` cannot reach it. Without a repository it is in `.ralph-state`. */
export function storeOf(location: Location): string {
  const pin = storePinOf(location);
  return location.gitDir && !existsSync(pin) ? join(location.gitDir, 'angry-ralph') : dirname(pin);
}

/** While this file exists the store stays in `.ralph-state`, so that a loop survives its agent's `git init`. */
export function storePinOf({ root }: Location): string {
  return join(root, '.ralph-state', 'store', 'pinned');
}

/** Holds the current run of one kind: its record, calls and documents. */
export function runFolderOf(location: Location, kind: RunKind): string {
  return join(storeOf(location), kind);
}

/** Names a run in its refs. Linked worktrees have separate runs but share refs, so the name includes the worktree. */
export function pinOwnerOf({ gitDir }: Location, kind: RunKind): string {
  return `${kind}-${hashOf(basename(gitDir ?? ''), 8)}`;
}

/** `cancel` leaves this file before it signals, so that the run can tell it from any other SIGTERM. */
export function cancelRequestOf(location: Location): string {
  return join(storeOf(location), 'cancel-requested');
}
