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

/** Under the git folder, out of the reach of `git clean`. Without a repository it has to be in the open. */
export function storeOf(location: Location): string {
  const pin = storePinOf(location);
  return location.gitDir && !existsSync(pin) ? join(location.gitDir, 'angry-ralph') : dirname(pin);
}

/** While this file exists the store stays in the open, so that a loop is not lost when its agent runs `git init`. */
export function storePinOf({ root }: Location): string {
  return join(root, '.ralph-state', 'store', 'pinned');
}

/** Holds the current run of one kind: its record, calls and documents. */
export function runFolderOf(location: Location, kind: RunKind): string {
  return join(storeOf(location), kind);
}

/** Linked worktrees have runs of their own, but share their refs. */
export function pinOwnerOf({ gitDir }: Location, kind: RunKind): string {
  return `${kind}-${hashOf(basename(gitDir ?? ''), 8)}`;
}

/** `cancel` leaves this file before it signals, so that the run can tell it from any other SIGTERM. */
export function cancelRequestOf(location: Location): string {
  return join(storeOf(location), 'cancel-requested');
}
