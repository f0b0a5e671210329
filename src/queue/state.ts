import { randomUUID } from 'node:crypto';
import { rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { SpecFile } from '../plan/specs/spec.ts';
import type { MeterTotals } from '../runs/meter.ts';
import type { Flags } from '../runs/run.ts';
import { seriesFolderOf } from '../runs/series.ts';
import { refuseNewerVersion } from '../state/record.ts';
import { exists } from '../system/entries.ts';
import { UsageError } from '../system/errors.ts';
import { isObject, listFolder, readJson, writeJson } from '../system/files.ts';
import { type Location, locate } from '../system/git/locate.ts';
import type { Verdict } from '../ui/report/model.ts';

const VERSION = 1;

/** What a command's items are built with. */
export interface Origin {
  /** HEAD, as it was then. */
  base: string;
  /** The folder in which it was typed, from the root. */
  folder: string;
  flags: Flags;
}

export interface Item extends Origin {
  id: string;
  branch: string;
  title: string;
  /** A copy, so that nothing done in the checkout changes it. Emptied once the item is settled. */
  files: SpecFile[];
  source: string;
  digest: string;
  /** The label by which it was found. */
  label?: string;
  state: 'pending' | 'running' | 'waiting' | 'failed' | 'done' | 'dropped';
  message?: string;
  remedy?: string;
  /** The answer file with which it was last taken up. */
  answers?: string;
  verdict?: Verdict;
  pullRequest?: string;
  /** It was settled in an earlier batch, and is remembered only so that it is not built twice. */
  isOld?: boolean;
}

/** A batch lasts until no item is left to start (`isDrained`). Its flags, labels and spending outlast a kill or a pause. */
export interface Queue {
  version: number;
  updatedAt: string;
  items: Item[];
  flags: Flags;
  labels: (Origin & { name: string })[];
  isWatching?: boolean;
  spent?: MeterTotals;
  isDrained?: boolean;
  /** Why the queue stopped early. */
  message?: string;
}

/** What one command asks for. */
export interface Request extends Origin {
  specs: SpecFile[][];
  labels: string[];
  drop: string[];
  watch: boolean;
}

export function queueFolderOf(location: Location): string {
  return seriesFolderOf(location, 'queue');
}

/** An item's linked worktree. It is named as the user's checkout is, since tools take a project's name from its folder. */
export function checkoutOf(location: Location, { id }: Item): string {
  return join(queueFolderOf(location), 'items', id, basename(location.root));
}

export function findCheckout(location: Location, item: Item): Location | undefined {
  const root = checkoutOf(location, item);
  const found = exists(root) ? locate(root) : undefined;
  return found?.gitDir && found.gitDir !== location.gitDir && exists(join(root, '.git')) ? found : undefined;
}

export function readQueue(location: Location): Queue {
  const file = join(queueFolderOf(location), 'queue.json');
  if (!exists(file)) return { version: VERSION, updatedAt: '', items: [], flags: {}, labels: [], isDrained: true };
  const stored = readJson(file);
  refuseNewerVersion(file, isObject(stored) && stored.version, VERSION);
  if (isObject(stored) && Array.isArray(stored.items)) return stored as unknown as Queue;
  throw new UsageError(`${file} is damaged.`, 'Delete it, and queue the unfinished items again. Their branches stay.');
}

/** Only the holder of the queue's lock writes it. */
export function writeQueue(location: Location, queue: Queue): void {
  queue.updatedAt = new Date().toISOString();
  writeJson(join(queueFolderOf(location), 'queue.json'), queue);
}

/** Every command leaves its request as a file, for whichever process has the queue. */
export function postRequest(location: Location, request: Request): void {
  writeJson(join(queueFolderOf(location), 'inbox', `${Date.now()}-${randomUUID()}.json`), request);
}

export function listRequests(location: Location): { request: Request; remove(): void }[] {
  const inbox = join(queueFolderOf(location), 'inbox');
  return listFolder(inbox)
    .filter((name) => name.endsWith('.json'))
    .sort()
    .flatMap((name) => {
      const request = readJson(join(inbox, name)) as Request | undefined;
      return request ? { request, remove: () => rmSync(join(inbox, name), { force: true }) } : [];
    });
}

export function isSettled({ state }: Item): boolean {
  return state === 'done' || state === 'dropped';
}
