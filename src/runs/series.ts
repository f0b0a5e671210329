import { join } from 'node:path';
import type { TimedEvent } from '../state/events.ts';
import { findLockHolder, type LockHolder } from '../state/lock.ts';
import { storeOf } from '../state/store.ts';
import type { Location } from '../system/git/locate.ts';
import type { Invocation } from './run.ts';

export const SERIES_KINDS = ['queue', 'follow'] as const;
export type SeriesKind = (typeof SERIES_KINDS)[number];

/** A command that makes one run after another, and asks nothing at the terminal. */
export interface Series extends Pick<Invocation, 'location' | 'cwd' | 'flags' | 'resolveSettings' | 'signal'> {
  /** Shows an event of one of its runs. */
  show(event: TimedEvent, item?: string): void;
  say(text: string, level?: 'info' | 'warning'): void;
}

/** Holds the series' own lock, which is separate from the checkout's. */
export function seriesFolderOf(location: Location, kind: SeriesKind): string {
  return join(storeOf(location), `${kind}-state`);
}

export function findSeriesHolder(location: Location, kind: SeriesKind): LockHolder | undefined {
  return findLockHolder(seriesFolderOf(location, kind));
}
