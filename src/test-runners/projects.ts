import { existsSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import picomatch from 'picomatch';
import { isInside, listFolder, realPath } from '../system/files.ts';
import { isManifest, isSideFolder } from '../system/paths.ts';

/** The folder and those above it, up to the repository's root. */
export function foldersUpTo(root: string, folder: string): string[] {
  return folder === root || !isInside(root, folder) ? [root] : [folder, ...foldersUpTo(root, dirname(folder))];
}

/** In a monorepo, returns the root-relative path of the project that contains `cwd`. Undefined for the root project. */
export function findProject(root: string, cwd: string): string | undefined {
  const folders = foldersUpTo(root, realPath(cwd)).filter(
    (folder) => folder === root || !isSideFolder(relative(root, folder)),
  );
  const project =
    folders.find((folder) => listFolder(folder).some(isManifest)) ??
    folders.findLast((folder) => ['Makefile', 'tests', 'test'].some((name) => existsSync(join(folder, name))));
  return (project && relative(root, project)) || undefined;
}

/** Whether a workspace's globs name this folder. A glob that starts with `!` excludes. */
export function isListed(workspace: string, folder: string, globs: string[]): boolean {
  const matches = (glob: string) => picomatch.isMatch(relative(workspace, folder), glob.replace(/^!|\/$/g, '') || '.');
  return globs.some(matches) && !globs.some((glob) => glob.startsWith('!') && matches(glob));
}
