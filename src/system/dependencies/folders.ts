import { mkdirSync, readlinkSync, rmSync, symlinkSync } from 'node:fs';
import { dirname, isAbsolute, join, relative, resolve } from 'node:path';
import { copyEntry, statOf } from '../entries.ts';
import { isInside, listFolder } from '../files.ts';
import type { GitStatus } from '../git/status.ts';
import { dependencyFolderOf } from '../paths.ts';
import { relocateVirtualEnvironment } from './python.ts';

/** Bringing what is installed in one working tree into another. `from` and `to` are their roots. */

const CACHES = /^\.(cache|vite.*|tmp)$/;
/** Those that hold packages, links to them, or scripts that name the project's folder. */
const SHELVES = /^(@[^/]+|\.bin|bin|lib(\/[^/]+(\/site-packages)?)?)$/;

export function listDependencyFolders({ ignored, untracked }: GitStatus): string[] {
  const folders = [...ignored, ...untracked].flatMap((path) => dependencyFolderOf(`${path}/`) ?? []);
  const metadata = ignored.filter((path) => path.endsWith('.egg-info/'));
  return [...new Set([...folders, ...metadata])].map((folder) => folder.slice(0, -1));
}

/** `transfer` copies or links the folder. What then leads into the project is made to lead into `to`. */
export async function bringDependencyFolder(
  folder: string,
  { from, to }: Record<'from' | 'to', string>,
  transfer: (source: string, target: string) => unknown,
): Promise<void> {
  // With the slash, a folder that is itself a link is followed.
  await transfer(join(from, folder, '/'), join(to, folder));
  for (const link of packageLinksIn(from, folder)) retarget(link, from, to);
  relocateVirtualEnvironment(join(to, folder), from, to);
}

/** Far quicker than a copy, for a place where nothing will be installed. Tools keep their caches in `target`. */
export function linkPackages(source: string, target: string, shelf = ''): void {
  mkdirSync(join(target, shelf));
  const entries = listFolder(join(source, shelf)).map((name) => join(shelf, name));
  for (const entry of entries.filter((path) => !CACHES.test(path))) {
    if (!statOf(join(source, entry))?.isDirectory()) copyEntry(join(source, entry), join(target, entry));
    else if (SHELVES.test(entry)) linkPackages(source, target, entry);
    else symlinkSync(join(source, entry), join(target, entry));
  }
}

/** Where workspaces and `npm link` put theirs: `name`, `@scope/name` and `.bin/name`. */
function packageLinksIn(root: string, folder: string): string[] {
  const entries = (path: string) => listFolder(join(root, path)).map((name) => join(path, name));
  const isShelf = (path: string) => /\/(@[^/]+|\.bin)$/.test(path) && statOf(join(root, path))?.isDirectory();
  const all = entries(folder).flatMap((path) => (isShelf(path) ? entries(path) : path));
  return all.filter((path) => statOf(join(root, path))?.isSymbolicLink());
}

/** A link into the project must lead to the code in `to`, and a link out of it to where it led before. */
function retarget(link: string, from: string, to: string): void {
  const written = readlinkSync(join(from, link));
  const target = resolve(from, dirname(link), written);
  const isInward = isInside(from, target);
  if (isInward !== isAbsolute(written)) return;
  rmSync(join(to, link), { force: true });
  symlinkSync(isInward ? join(to, relative(from, target)) : target, join(to, link));
}
