import { appendFileSync, chmodSync, mkdirSync, rmSync } from 'node:fs';
import { uptime } from 'node:os';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { removeEntry, statOf } from '../system/entries.ts';
import { listFolder, parseJson, readIfPresent } from '../system/files.ts';
import type { Location } from '../system/git/locate.ts';
import { observeChildren } from '../system/process.ts';
import { identifySelf, isSurelyAlive } from '../system/process-table.ts';
import { endTree, PLUMBING_TAG, type ProcessTree } from '../system/process-tree.ts';
import { startReaper } from '../system/reaper.ts';
import { KillTime } from './kill-time.ts';
import { acquireLock } from './lock.ts';
import { type RunKind, storeOf } from './store.ts';

/** The last complete line is the current list. Appending is much cheaper than replacing the file. */
const CHILDREN = 'children.jsonl';
const REAPER_STAMP = 'quiet-since';

const treeSchema = z.object({
  leader: z.optional(z.object({ pid: z.number(), started: z.string() })),
  since: z.string(),
  tag: z.optional(z.string()),
  isWrapped: z.optional(z.boolean()),
});

/** The exclusive right to run in a checkout, in which no process of an earlier run is still alive. */
export interface Claim {
  /** Whether a killed run had left processes, which have now been ended. */
  endedOrphans: boolean;
  /** When the last process of a killed run ended, where that is known. */
  killedAt?: number;
  release(): void;
}

export async function claimCheckout(location: Location, kind: RunKind | 'clean'): Promise<Claim> {
  const store = storeOf(location);
  const unlock = acquireLock(store, kind);
  // The store holds copies of the spec, and of whatever else the agents were shown.
  chmodSync(store, 0o700);
  const processes = join(store, 'processes');

  const killTime = new KillTime(store);
  let endedOrphans = false;
  for (const earlier of listFolder(processes).map((name) => join(processes, name))) {
    endedOrphans = (await endOrphans(earlier)) || endedOrphans;
    if (endedOrphans) killTime.clear();
    else killTime.setIfUnknown(readKillTime(earlier));
    removeEntry(earlier);
  }

  // A folder per process, so that a late stamp from an earlier run's reaper is never taken for ours.
  const mine = join(processes, String(process.pid));
  mkdirSync(mine, { recursive: true });
  const tellReaper = startReaper(join(mine, REAPER_STAMP));
  const noteChildren = (children: ProcessTree[]) => {
    const trees: ProcessTree[] = [{ tag: PLUMBING_TAG, since: identifySelf().started }, ...children];
    const groups = trees.flatMap(({ leader }) => leader?.pid ?? []);
    tellReaper(`${groups.join(' ')}:${trees.map(({ tag }) => tag).join(' ')}`);
    // Outside a repository, an agent may have deleted the store.
    mkdirSync(mine, { recursive: true });
    appendFileSync(join(mine, CHILDREN), `\n${JSON.stringify(trees)}`);
  };
  noteChildren([]);
  const stopObserving = observeChildren(noteChildren);
  const release = () => {
    stopObserving();
    tellReaper('done');
    rmSync(mine, { recursive: true, force: true });
    unlock();
  };
  return { endedOrphans, killedAt: killTime.value, release };
}

/** A dead leader's group id may have been reused, especially after a reboot, so then only the tag is used. */
async function endOrphans(folder: string): Promise<boolean> {
  const stored = readIfPresent(join(folder, CHILDREN))?.split('\n').map(parseJson).findLast(Array.isArray);
  const trees = (stored ?? []).flatMap((tree) => treeSchema.safeParse(tree).data ?? []);
  const certain = trees.map(({ leader, ...tree }) => (leader && isSurelyAlive(leader) ? { ...tree, leader } : tree));
  return (await Promise.all(certain.map((tree) => endTree(tree)))).includes(true);
}

/** Reads the time of the reaper's stamp. A power cut leaves no stamp, so the time of the boot is used instead. */
function readKillTime(folder: string): number | undefined {
  const bootedAt = Date.now() - uptime() * 1000;
  const isFromEarlierBoot = (statOf(folder)?.mtimeMs ?? bootedAt) < bootedAt;
  return statOf(join(folder, REAPER_STAMP))?.ctimeMs ?? (isFromEarlierBoot ? bootedAt : undefined);
}
