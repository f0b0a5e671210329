import { linkSync, mkdirSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { codeOf, UsageError } from '../system/errors.ts';
import { listFolder, readJson, unlessMissing } from '../system/files.ts';
import { identifySelf, isAlive, type ProcessIdentity } from '../system/process-table.ts';
import { hasShape, isNumber, isText } from '../system/shape.ts';

export interface LockHolder extends ProcessIdentity {
  kind: string;
  since: string;
}

// Any kind will do: one that only a newer version knows holds the lock all the same.
const isHolder = hasShape<LockHolder>({ pid: isNumber, started: isText, kind: isText, since: isText });

/**
 * One run a checkout. The lock is a series of numbered files, of which the highest counts.
 * Taking it means creating the next number, which only one taker can do; deleting a dead holder's file would let two in.
 */
export function acquireLock(store: string, kind: string): () => void {
  const folder = join(store, 'lock');
  const draft = join(folder, `draft-${process.pid}`);
  mkdirSync(folder, { recursive: true });
  try {
    writeFileSync(draft, JSON.stringify({ ...identifySelf(), kind, since: new Date().toISOString() }));
    for (;;) {
      const latest = generations(folder).at(-1) ?? 0;
      const holder = liveHolder(join(folder, String(latest)));
      if (holder) throw refusal(holder);
      const mine = join(folder, String(latest + 1));
      if (!tryLink(draft, mine) || generations(folder).at(-1) !== latest + 1) continue;
      for (const older of generations(folder).filter((number) => number <= latest)) {
        rmSync(join(folder, String(older)), { force: true });
      }
      return () => unlessMissing(() => truncateSync(mine));
    }
  } finally {
    rmSync(draft, { force: true });
  }
}

export function findLockHolder(store: string): LockHolder | undefined {
  const folder = join(store, 'lock');
  return liveHolder(join(folder, String(generations(folder).at(-1) ?? 0)));
}

/** Until the lock is next taken, it names a holder that died without releasing it. */
export function findKilledHolder(store: string): LockHolder | undefined {
  const folder = join(store, 'lock');
  const holder = readJson(join(folder, String(generations(folder).at(-1) ?? 0)));
  return isHolder(holder) && !isAlive(holder) ? holder : undefined;
}

function generations(folder: string): number[] {
  return listFolder(folder)
    .map(Number)
    .filter(Number.isInteger)
    .sort((a, b) => a - b);
}

function liveHolder(file: string): LockHolder | undefined {
  const holder = readJson(file);
  return isHolder(holder) && isAlive(holder) ? holder : undefined;
}

function tryLink(from: string, to: string): boolean {
  try {
    linkSync(from, to);
    return true;
  } catch (error) {
    if (codeOf(error) === 'EEXIST') return false;
    throw error;
  }
}

function refusal({ kind, pid, since }: LockHolder): UsageError {
  return new UsageError(
    `Another run is already running in this checkout and holds its lock: ${kind}, pid ${pid}, since ${since}.`,
    'Watch it with `angry-ralph status`, or end it with `angry-ralph cancel`.',
  );
}
