import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { listFolder, writeAtomically } from '../../../../src/system/files.ts';
import { Git } from '../../../../src/system/git/git.ts';
import type { Location } from '../../../../src/system/git/locate.ts';
import { isEnvFile } from '../../../../src/system/paths.ts';
import { isDependencyFolder } from '../../../../src/workspace/dependencies.ts';
import { readRepository } from '../../../../src/workspace/repository.ts';
import { copySource, findSources, INCLUDE_FILE } from '../../../../src/workspace/sources.ts';

/** Replaces the files in `root` with the ignored files, such as `.env`, of the folder where the worker was started. */
export async function copyIgnoredFiles(from: Location, root: string, commit: string | null): Promise<void> {
  for (const name of listFolder(root).filter((entry) => entry !== '.git')) {
    rmSync(join(root, name), { recursive: true, force: true });
  }
  const paths = from.gitDir ? await listIgnoredInClone(from, root, commit) : listFolder(from.root).filter(isEnvFile);
  for (const path of paths) await copySource(path, from.root, root);
  // Workspaces get the files that are both ignored and listed in the include file.
  const patterns = paths.map((path) => `/${escapeGlob(path)}\n`).join('');
  writeFileSync(join(root, INCLUDE_FILE), patterns);
  writeAtomically(join(root, '.git/info/exclude'), patterns);
}

/** Returns nothing unless the clone has the root commit of `commit`, since other projects must not get its secrets. */
async function listIgnoredInClone(clone: Location, root: string, commit: string | null): Promise<string[]> {
  if (!commit) return [];
  const repository = await readRepository(clone);
  const rootCommits = await new Git(root).text(['rev-list', '--max-parents=0', commit]);
  const [sharedRoot] = await repository.git.readObjects(rootCommits.split('\n').slice(-1));
  if (!sharedRoot) return [];
  const { copied } = await findSources(repository);
  return [...copied.keys()].filter((path) => !isDependencyFolder(path));
}

function escapeGlob(path: string): string {
  return path.replace(/[\\*?[ ]/g, '\\$&');
}
