import { existsSync, realpathSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { basename, delimiter, dirname, join } from 'node:path';
import { bringDependencyFolder, linkPackages, listDependencyFolders } from '../../system/dependencies/folders.ts';
import { copyEntry, exists, statOf } from '../../system/entries.ts';
import { listFolder } from '../../system/files.ts';
import type { Git } from '../../system/git/git.ts';
import { readGitStatus } from '../../system/git/status.ts';
import { isEnvFile } from '../../system/paths.ts';

export interface Loans {
  dependencies: string[];
  /** Submodules, and ignored `.env` files and `vendor` folders. */
  others: string[];
}

/** What tests need and no tree holds. */
export async function findLoans(source: Git): Promise<Loans> {
  const [status, index] = await Promise.all([readGitStatus(source), source.fields(['ls-files', '-z', '--stage'])]);
  const ignored = status.ignored.map((path) => path.replace(/\/$/, ''));
  const submodules = index.filter((entry) => entry.startsWith('160000 '));
  return {
    dependencies: listDependencyFolders(status),
    others: [
      ...ignored.filter((path) => isEnvFile(path) || basename(path) === 'vendor'),
      ...submodules.map((entry) => entry.slice(entry.indexOf('\t') + 1)),
    ],
  };
}

/** Makes the loans from the user's tree available in the copy, where it lacks them. Gives the paths that it did. */
export async function borrow({ dependencies, others }: Loans, root: string, copy: string): Promise<string[]> {
  const borrowed: string[] = [];
  for (const path of [...dependencies, ...others]) {
    const [from, to] = [join(root, path), join(copy, path)];
    const isMissing = !exists(to) || (statOf(to)?.isDirectory() && listFolder(to).length === 0);
    if (!isMissing || !existsSync(from) || !existsSync(dirname(to))) continue;
    rmSync(to, { recursive: true, force: true });
    if (statSync(from).isFile()) copyEntry(realpathSync(from), to);
    else if (dependencies.includes(path)) await bringDependencyFolder(path, { from: root, to: copy }, linkPackages);
    else symlinkSync(from, to);
    borrowed.push(path);
  }
  return borrowed;
}

/** An editable install points at the user's tree, and uv would point the user's environment at the copy. */
export function pythonEnvironment(base: NodeJS.ProcessEnv, borrowed: string[], copy: string): NodeJS.ProcessEnv {
  const environments = borrowed.filter((path) => existsSync(join(copy, path, 'pyvenv.cfg')));
  const sources = [...new Set(['.', ...environments.map(dirname)])]
    .map((folder) => join(copy, folder))
    .filter((project) => ['pyproject.toml', 'setup.py', 'setup.cfg'].some((name) => existsSync(join(project, name))))
    .map((project) => (existsSync(join(project, 'src')) ? join(project, 'src') : project));
  return {
    ...base,
    ...(sources.length > 0 && { PYTHONPATH: [...sources, base.PYTHONPATH].filter(Boolean).join(delimiter) }),
    ...(environments.length > 0 && { UV_NO_SYNC: '1' }),
  };
}
