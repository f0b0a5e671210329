import { rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { z } from 'zod';
import { copyEntry, exists, signatureOf, statOf } from '../system/entries.ts';
import { isInside, isObject, listFolder, readIfPresent, readJson } from '../system/files.ts';
import { Git } from '../system/git/git.ts';
import { headSchema, readHead } from '../system/git/head.ts';
import { indexLockOf } from '../system/git/index-lock.ts';
import { commonDirOf } from '../system/git/locate.ts';
import { revertPaths } from '../system/git/trees.ts';
import { hashOf } from '../system/hash.ts';
import { PathSet } from '../system/path-set.ts';
import { describeIncident, describeSetAside, type Notify } from './incident.ts';
import { SavedWork } from './saved-work.ts';
import { OWN_FOLDERS, Snapshots } from './snapshots.ts';

/** Stored while a run works in the checkout. Version 0.1 wrote it too, so its field names must not change. */
const markerSchema = z.object({
  root: z.string(),
  head: headSchema,
  tree: z.string(),
  /** `writing` while our agent writes, `lent` while a host agent does, and otherwise `none`. */
  activity: z.string(),
  /** The run's inputs, such as the spec. */
  user: z.array(z.string()),
  /** Ignored paths that must be kept. */
  outside: z.array(z.string()),
});

interface Recovery {
  root: string;
  gitDir: string;
  store: string;
  /** When the last process of the killed run ended, where that is known. Any later change is the user's. */
  killedAt?: number;
  notify: Notify;
}

export function checkoutFolderOf(store: string): string {
  return join(store, 'checkout');
}

export function markerFileOf(store: string): string {
  return join(checkoutFolderOf(store), 'state.json');
}

export function readMarker(store: string) {
  return markerSchema.safeParse(readJson(markerFileOf(store))).data;
}

/** Saves and removes the changes that a killed run left in the checkout. Returns the ref that holds them. */
export async function recoverCheckout({ root, gitDir, store, killedAt, notify }: Recovery) {
  removeLinkedWorktrees(gitDir, store);
  const marker = readMarker(store);
  if (!marker) return undefined;
  const git = new Git(root);
  const saved = new SavedWork(git, store);
  // File times prove nothing if a host agent outlived our processes, or if the checkout has been copied.
  const since = marker.activity === 'lent' || marker.root !== root ? undefined : killedAt;
  const isFromRun = (file: string) => (statOf(file)?.ctimeMs ?? 0) <= (since ?? Number.POSITIVE_INFINITY);

  if (exists(indexLockOf(gitDir)) && isFromRun(indexLockOf(gitDir))) rmSync(indexLockOf(gitDir));
  if (marker.activity === 'writing' && since !== undefined && isFromRun(join(gitDir, 'logs', 'HEAD'))) {
    for (const incident of await saved.restoreHead(gitDir, marker.head)) {
      notify(describeIncident('The killed run', incident), 'undone');
    }
  }
  const { commit } = await readHead(git);
  const headTree = await git.treeOf(commit);
  const snapshots = new Snapshots(git, join(checkoutFolderOf(store), 'snapshot-index'));
  await snapshots.seed(join(gitDir, 'index'), headTree);
  const excluded = new PathSet([...marker.user, ...OWN_FOLDERS]);
  const { tree } = await snapshots.capture({ excluded, ignored: new PathSet(marker.outside) });
  const paths = (await git.changedPaths(headTree, tree)).filter((path) => isFromRun(join(root, path)));

  let ref: string | undefined;
  if (paths.length > 0) {
    ref = await saved.saveTree('unfinished', tree, commit);
    notify(
      describeSetAside('Changes that a killed run left', ref, paths),
      since === undefined ? 'undone' : 'set-aside',
    );
    await snapshots.checkOut(await revertPaths(git, headTree, tree, (path) => paths.includes(path)));
    await git.textIfOk(['reset', '--quiet', '--pathspec-from-file=-', '--pathspec-file-nul'], {
      input: paths.join('\0'),
    });
  }
  restoreBackups(root, store, saved, (path) => marker.activity !== 'none' && isFromRun(join(root, path)), notify);
  rmSync(checkoutFolderOf(store), { recursive: true, force: true });
  return ref;
}

/** Version 0.1 let agents work beside the user's uncommitted files, and kept a backup of those. */
function restoreBackups(
  root: string,
  store: string,
  saved: SavedWork,
  isFromRun: (path: string) => boolean,
  notify: Notify,
) {
  const folder = join(checkoutFolderOf(store), 'files');
  const manifest = readJson(join(folder, 'manifest.json'));
  for (const [path, signature] of Object.entries(isObject(manifest) ? manifest : {})) {
    const [file, backup] = [join(root, path), join(folder, hashOf(path, 32))];
    const isIntact = signatureOf(file) === signature || readIfPresent(file) === readIfPresent(backup);
    if (isIntact || !exists(backup) || !isFromRun(path)) continue;
    const replaced = exists(file) ? ` What was there is in ${saved.saveFiles('replaced', [path], 'copy')}.` : '';
    copyEntry(backup, file);
    notify(`The killed run had changed your ${path}, which was put back.${replaced}`, 'undone');
  }
}

/** Version 0.1 built in linked worktrees under the temp folder. Their finished steps are in the record. */
function removeLinkedWorktrees(gitDir: string, store: string): void {
  const folder = readJson(join(store, 'worktrees', 'folder.json'));
  if (typeof folder !== 'string' || !/\/angry-ralph-worktrees-\w+$/.test(folder)) return;
  const registry = join(commonDirOf(gitDir), 'worktrees');
  const entries = listFolder(registry).map((name) => join(registry, name));
  const ours = entries.filter((entry) => isInside(folder, resolve(entry, readIfPresent(join(entry, 'gitdir')) ?? '')));
  const isOwned = statOf(folder)?.uid === process.getuid?.();
  for (const path of [...ours, ...(isOwned ? [folder] : []), join(store, 'worktrees')]) {
    rmSync(path, { recursive: true, force: true });
  }
}
