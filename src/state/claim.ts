import { spawn } from 'node:child_process';
import { mkdirSync, rmSync } from 'node:fs';
import type { Socket } from 'node:net';
import { join } from 'node:path';
import { listFolder, readJson, writeJson } from '../system/files.ts';
import type { Location } from '../system/git/locate.ts';
import { packagePath } from '../system/package.ts';
import { observeChildren } from '../system/process.ts';
import { endTree, type ProcessTree } from '../system/process-tree.ts';
import { statOf } from '../system/workspace/file-backup.ts';
import { acquireLock } from './lock.ts';
import { type RunKind, storeOf } from './store.ts';

const CHILDREN = 'children.json';
const QUIET_STAMP = 'quiet-since';

/** The sole right to run in a checkout, with nothing of an earlier run still alive in it. */
export interface Claim {
  /** Whether a killed run had left processes, which have now been ended. */
  endedOrphans: boolean;
  /** When the last process of a killed run ended, where that is known. */
  quietSince?: number;
  release(): void;
}

export async function claimCheckout(location: Location, kind: RunKind): Promise<Claim> {
  const store = storeOf(location);
  const unlock = acquireLock(store, kind);
  const processes = join(store, 'processes');

  let endedOrphans = false;
  let quietSince: number | undefined;
  for (const earlier of listFolder(processes).map((name) => join(processes, name))) {
    const stored = readJson(join(earlier, CHILDREN));
    const orphans = Array.isArray(stored) ? (stored as ProcessTree[]) : [];
    endedOrphans = (await Promise.all(orphans.map((tree) => endTree(tree)))).includes(true) || endedOrphans;
    quietSince = endedOrphans ? undefined : statOf(join(earlier, QUIET_STAMP))?.ctimeMs;
    rmSync(earlier, { recursive: true, force: true, maxRetries: 3 });
  }

  // A folder per process, so that a late stamp from an earlier run's reaper is never taken for ours.
  const mine = join(processes, String(process.pid));
  const childrenFile = join(mine, CHILDREN);
  mkdirSync(mine, { recursive: true });
  const tellReaper = startReaper(join(mine, QUIET_STAMP));
  observeChildren((trees) => {
    tellReaper(trees.flatMap(({ leader }) => leader?.pid ?? []).join(' '));
    writeJson(childrenFile, trees, { durable: false });
  });
  const release = () => {
    observeChildren(undefined);
    tellReaper('done');
    rmSync(mine, { recursive: true, force: true });
    unlock();
  };
  return { endedOrphans, quietSince, release };
}

/** Nothing of ours runs after SIGKILL, so a second process waits to end our children when our end of its pipe closes. */
function startReaper(quietFile: string): (line: string) => void {
  const reaper = spawn('/bin/sh', [packagePath('runtime', 'reaper.sh'), quietFile], {
    cwd: '/',
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  // Without it, the next run still ends what this one leaves.
  for (const emitter of [reaper, reaper.stdin]) emitter.on('error', () => undefined);
  reaper.unref();
  (reaper.stdin as Socket).unref();
  return (line) => reaper.stdin.write(`${line}\n`);
}
