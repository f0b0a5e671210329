import { join } from 'node:path';
import type { Location } from '../system/git/locate.ts';

export const RUN_KINDS = ['pipeline', 'review', 'fix', 'diagnose'] as const;
export type RunKind = (typeof RUN_KINDS)[number];

export const PIPELINE_FILE = '.ralph-state/pipeline.json';

/** Under the git folder, out of the reach of `git clean`. Without a repository it has to be in the open. */
export function storeOf({ root, gitDir }: Location): string {
  return gitDir ? join(gitDir, 'angry-ralph') : join(root, '.ralph-state', 'store');
}

/** Holds the current run of one kind: its record, calls and documents. */
export function runFolderOf(location: Location, kind: RunKind): string {
  return join(storeOf(location), kind);
}

/** `cancel` leaves this file before it signals, so that the run can tell it from any other SIGTERM. */
export function cancelRequestOf(location: Location): string {
  return join(storeOf(location), 'cancel-requested');
}
