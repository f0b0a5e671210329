import { accessSync, constants, mkdirSync, realpathSync, writeFileSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { isAbsolute, join } from 'node:path';
import { exists, removeEntry, statOf } from '../system/entries.ts';
import { UsageError } from '../system/errors.ts';
import { isInside, listFolder, readIfPresent, realPath } from '../system/files.ts';
import { hashOf } from '../system/hash.ts';

const PREFIX = 'workspaces-';
const OWNER_FILE = 'checkout';

/** Creates the folder for one checkout's workspaces, and removes those of checkouts that no longer exist. */
export function makeWorkspacesFolder(root: string): string {
  const [cache, temp] = homesFor(root);
  const name = PREFIX + hashOf(root, 12);
  // Codex's subagents work in its sandbox, where only the temp folder is writable. A run that began there stays there.
  const needsTemp = process.env.CODEX_THREAD_ID || exists(join(temp, name));
  const home = cache && !needsTemp && isWritable(cache) ? cache : makePrivateFolder(temp);
  for (const other of listFolder(home).map((entry) => join(home, entry))) {
    const owner = readIfPresent(join(other, OWNER_FILE));
    if (owner && !exists(owner)) removeEntry(other);
  }
  const folder = makePrivateFolder(join(home, name));
  if (!exists(join(folder, OWNER_FILE))) writeFileSync(join(folder, OWNER_FILE), root);
  return folder;
}

/** The folders that hold workspaces of this checkout. */
export function findWorkspacesFolders(root: string): string[] {
  return workspaceHomes(root)
    .map((home) => join(home, PREFIX + hashOf(root, 12)))
    .filter(exists);
}

/** The folders that hold every checkout's workspaces. */
export function workspaceHomes(root: string): string[] {
  return homesFor(root).filter((home) => home !== undefined);
}

/** The name is short, because the path of a socket inside it may have only 104 bytes. */
export function tempFolderOf(root: string): string {
  return makePrivateFolder(join(tmpdir(), `ar-${hashOf(root, 8)}`));
}

/** The cache folder is preferred, because macOS deletes temp files that nobody has read for three days. */
function homesFor(root: string): [cache: string | undefined, temp: string] {
  const { XDG_CACHE_HOME = '' } = process.env;
  const cache = realPath(join(isAbsolute(XDG_CACHE_HOME) ? XDG_CACHE_HOME : join(homedir(), '.cache'), 'angry-ralph'));
  // In a repository at the home folder, the user's own test runner would find the workspaces.
  return [isInside(root, cache) ? undefined : cache, join(tmpdir(), `angry-ralph-${process.getuid?.()}`)];
}

function isWritable(folder: string): boolean {
  try {
    mkdirSync(folder, { recursive: true });
    accessSync(folder, constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

/** Workspaces hold copies of `.env` files, and anybody can make a folder with a known name under the temp folder. */
function makePrivateFolder(folder: string): string {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  if (statOf(folder)?.uid === process.getuid?.()) return realpathSync(folder);
  throw new UsageError(`${folder} belongs to another user.`, 'Remove it, or point TMPDIR at a folder of your own.');
}
