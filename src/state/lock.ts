import { linkSync, mkdirSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { codeOf, UsageError } from '../system/errors.ts';
import { listFolder, readJson, unlessMissing } from '../system/files.ts';
import { identifySelf, isAlive } from '../system/process-table.ts';

const holderSchema = z.object({
  pid: z.number(),
  started: z.string(),
  /** Any string, because a kind of run that only a newer version knows also holds the lock. */
  kind: z.string(),
  since: z.string(),
});
export type LockHolder = z.infer<typeof holderSchema>;

/**
 * Allows one run per checkout. The lock is a series of numbered files, and the highest one counts. A process takes it by
 * creating the next number, which only one can do. Deleting a dead holder's file instead could let two processes in.
 */
export function acquireLock(store: string, kind: string): () => void {
  const folder = join(store, 'lock');
  const draft = join(folder, `draft-${process.pid}`);
  mkdirSync(folder, { recursive: true });
  try {
    writeFileSync(draft, JSON.stringify({ ...identifySelf(), kind, since: new Date().toISOString() }));
    for (;;) {
      const latest = generations(folder).at(-1) ?? 0;
      const holder = readHolder(folder, latest);
      if (holder && isAlive(holder)) throw alreadyRunning(holder);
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
  const holder = readHolder(join(store, 'lock'));
  return holder && isAlive(holder) ? holder : undefined;
}

/** Until the lock is next taken, it names a holder that died without releasing it. */
export function findKilledHolder(store: string): LockHolder | undefined {
  const holder = readHolder(join(store, 'lock'));
  return holder && !isAlive(holder) ? holder : undefined;
}

function generations(folder: string): number[] {
  return listFolder(folder)
    .map(Number)
    .filter(Number.isInteger)
    .sort((a, b) => a - b);
}

function readHolder(folder: string, generation = generations(folder).at(-1) ?? 0): LockHolder | undefined {
  return holderSchema.safeParse(readJson(join(folder, String(generation)))).data;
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

function alreadyRunning({ kind, pid, since }: LockHolder): UsageError {
  return new UsageError(
    `Another run is already running in this checkout and holds its lock: ${kind}, pid ${pid}, since ${since}.`,
    'Watch it with `angry-ralph status`, or end it with `angry-ralph cancel`.',
  );
}
