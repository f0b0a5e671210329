import { readlinkSync, rmSync, symlinkSync } from 'node:fs';
import { dirname, isAbsolute, join, relative, resolve } from 'node:path';
import { statOf } from '../system/entries.ts';
import { isInside, listFolder } from '../system/files.ts';
import type { GitStatus } from '../system/git/status.ts';
import { dependencyFolderOf } from '../system/paths.ts';
import { relocateVirtualEnvironment } from './python.ts';

/** Helpers for copying installed dependencies between working trees. `from` and `to` are the trees' roots. */

export function listDependencyFolders({ ignored, untracked }: GitStatus): string[] {
  const folders = [...ignored, ...untracked].flatMap((path) => dependencyFolderOf(`${path}/`) ?? []);
  const metadata = ignored.filter((path) => path.endsWith('.egg-info/'));
  return [...new Set([...folders, ...metadata])].map((folder) => folder.slice(0, -1));
}

export function isDependencyFolder(path: string): boolean {
  return dependencyFolderOf(`${path}/`) !== undefined || path.endsWith('.egg-info');
}

/** Rewrites the links and paths in a copied dependency folder that point into `from`, so that they point into `to`. */
export function relocateDependencies(folder: string, from: string, to: string): void {
  for (const link of packageLinksIn(from, folder)) retarget(link, from, to);
  relocateVirtualEnvironment(join(to, folder), from, to);
}

/** Finds the links that package workspaces and `npm link` make: `name`, `@scope/name` and `.bin/name`. */
function packageLinksIn(root: string, folder: string): string[] {
  const entries = (path: string) => listFolder(join(root, path)).map((name) => join(path, name));
  const holdsLinks = (path: string) => /\/(@[^/]+|\.bin)$/.test(path) && statOf(join(root, path))?.isDirectory();
  const all = entries(folder).flatMap((path) => (holdsLinks(path) ? entries(path) : path));
  return all.filter((path) => statOf(join(root, path))?.isSymbolicLink());
}

/** A link into the project must lead to the code in `to`, and a link out of it to where it led before. */
function retarget(link: string, from: string, to: string): void {
  const written = readlinkSync(join(from, link));
  const target = resolve(from, dirname(link), written);
  const isInward = isInside(from, target);
  // A relative link into the project, or an absolute link out of it, is still right after the copy.
  if (isInward !== isAbsolute(written)) return;
  rmSync(join(to, link), { force: true });
  symlinkSync(isInward ? join(to, relative(from, target)) : target, join(to, link));
}
