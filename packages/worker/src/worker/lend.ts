import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { listFolder, writeAtomically } from '../../../../src/system/files.ts';
import { Git } from '../../../../src/system/git/git.ts';
import type { Location } from '../../../../src/system/git/locate.ts';
import { isEnvFile } from '../../../../src/system/paths.ts';
import { isDependencyFolder } from '../../../../src/workspace/dependencies.ts';
import { readRepository } from '../../../../src/workspace/repository.ts';
import { copySource, findSources, INCLUDE_FILE } from '../../../../src/workspace/sources.ts';

/** Gives the worker's copy of a project the ignored files of the folder in which the worker was started. */
export async function lendFiles(from: Location, root: string, commit: string | null): Promise<void> {
  for (const name of listFolder(root).filter((entry) => entry !== '.git'))
    rmSync(join(root, name), { recursive: true, force: true });
  const paths = from.gitDir ? await listLentByClone(from, root, commit) : listFolder(from.root).filter(isEnvFile);
  for (const path of paths) await copySource(path, from.root, root);
  const patterns = paths.map((path) => `/${path.replace(/[\\*?[ ]/g, '\\$&')}\n`).join('');
  writeFileSync(join(root, INCLUDE_FILE), patterns);
  writeAtomically(join(root, '.git/info/exclude'), patterns);
}

/** A clone's secrets are for its own project, which is the one that has the same first commit. */
async function listLentByClone(clone: Location, root: string, commit: string | null): Promise<string[]> {
  const repository = await readRepository(clone);
  const firsts = commit ? await new Git(root).text(['rev-list', '--max-parents=0', commit]) : '';
  const [shared] = await repository.git.readObjects(firsts.split('\n').filter(Boolean).slice(-1));
  if (!shared) return [];
  return [...(await findSources(repository)).copied.keys()].filter((path) => !isDependencyFolder(path));
}
