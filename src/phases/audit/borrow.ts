import { existsSync, mkdirSync, readlinkSync, realpathSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { basename, delimiter, dirname, join, relative, resolve } from 'node:path';
import { copyEntry, exists, statOf } from '../../system/entries.ts';
import { isInside, listFolder } from '../../system/files.ts';
import type { Git } from '../../system/git/git.ts';
import { dependencyFolderOf, isEnvFile } from '../../system/paths.ts';
import { relocateVirtualEnvironment } from '../../system/worktrees/python.ts';

/** What tests need and no tree holds: installed dependencies, submodules and ignored `.env` files. */
export async function findLoans(source: Git): Promise<string[]> {
  const list = async (...flags: string[]) =>
    (await source.fields(['ls-files', '-z', ...flags])).map((path) => path.replace(/\/$/, ''));
  const untracked = ['--others', '--directory', '--exclude-standard'];
  const ignored = await list(...untracked, '--ignored');
  const isInstalled = (path: string) => dependencyFolderOf(`${path}/`) === `${path}/`;
  const submodules = (await list('--stage')).filter((entry) => entry.startsWith('160000 '));
  return [
    ...[...ignored, ...(await list(...untracked))].filter(isInstalled),
    ...ignored.filter((path) => (isEnvFile(path) || basename(path) === 'vendor') && !isInstalled(path)),
    ...submodules.map((entry) => entry.slice(entry.indexOf('\t') + 1)),
  ];
}

/** Makes `paths` of the user's tree available in the copy, where it lacks them. Gives those that it did. */
export function borrow(paths: string[], root: string, copy: string): string[] {
  return paths.filter((path) => {
    const [from, to] = [join(root, path), join(copy, path)];
    const isMissing = !exists(to) || (statOf(to)?.isDirectory() && listFolder(to).length === 0);
    if (!isMissing || !existsSync(from) || !existsSync(dirname(to))) return false;
    rmSync(to, { recursive: true, force: true });
    if (basename(path) === 'node_modules') mirror(from, to, root, copy);
    else if (existsSync(join(from, 'pyvenv.cfg'))) mirrorEnvironment(from, to, root, copy);
    else if (statSync(from).isFile()) copyEntry(realpathSync(from), to);
    else symlinkSync(from, to);
    return true;
  });
}

/** Package by package, so that a workspace's links lead into the copy, and tools keep their caches there. */
function mirror(from: string, to: string, root: string, copy: string): void {
  mkdirSync(to);
  for (const name of listFolder(from).filter((entry) => !/^\.(cache|vite.*|tmp)$/.test(entry))) {
    const entry = join(from, name);
    const target = statOf(entry)?.isSymbolicLink() ? resolve(from, readlinkSync(entry)) : entry;
    const isOwnPackage = isInside(root, target) && !dependencyFolderOf(relative(root, target));
    if (name.startsWith('@') && target === entry) mirror(entry, join(to, name), root, copy);
    else symlinkSync(isOwnPackage ? join(copy, relative(root, target)) : entry, join(to, name));
  }
}

/** Its scripts and editable installs are rewritten for the copy, since some put themselves before PYTHONPATH. */
function mirrorEnvironment(from: string, to: string, root: string, copy: string): void {
  const visit = (path: string) => {
    mkdirSync(join(to, path));
    for (const entry of listFolder(join(from, path)).map((name) => join(path, name))) {
      const stat = statOf(join(from, entry));
      if (stat?.isDirectory() && /^(bin|lib(\/[^/]+(\/site-packages)?)?)$/.test(entry)) visit(entry);
      else if (stat?.isDirectory()) symlinkSync(join(from, entry), join(to, entry));
      else copyEntry(join(from, entry), join(to, entry));
    }
  };
  visit('');
  relocateVirtualEnvironment(to, root, copy);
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
