import { existsSync, mkdirSync, realpathSync } from 'node:fs';
import { dirname, join, normalize } from 'node:path';
import { UsageError } from '../system/errors.ts';
import { Git } from '../system/git/git.ts';
import { readGitStatus } from '../system/git/status.ts';
import { isEnvFile, isToolCache, withoutTrailingSlash } from '../system/paths.ts';
import { runProcess } from '../system/process.ts';
import { isDependencyFolder, listDependencyFolders, relocateDependencies } from './dependencies.ts';
import { fingerprintOf } from './fingerprint.ts';
import { hooksPathOf, type Repository } from './repository.ts';
import { OWN_FOLDERS } from './snapshots.ts';

export const INCLUDE_FILE = '.worktreeinclude';

/** Vendored packages, Yarn's Plug'n'Play, and the user's local instructions and permissions for Claude Code. */
const ALSO_COPIED = /(^|\/)(vendor|\.pnp\..+|\.yarn(\/.+)?|CLAUDE\.local\.md|\.claude\/settings\.local\.json)$/;

/** These flags make a copy-on-write clone if the file system can, which takes no time or space. */
const COPY_FLAGS = process.platform === 'darwin' ? ['-a', '-c'] : ['-a', '--reflink=auto'];

/** The files in the checkout that a project needs but git does not check out. */
export interface Sources {
  /** The fingerprint of each path that workspaces get a copy of. */
  copied: Map<string, string>;
  /** Ignored paths that they do not get. */
  leftOut: string[];
}

export async function findSources(repository: Repository): Promise<Sources> {
  const { root, git } = repository;
  const status = await readGitStatus(git);
  const ignored = status.ignored.map(withoutTrailingSlash).filter((path) => !OWN_FOLDERS.covers(path));
  // husky keeps its hooks in an ignored folder, and git skips missing hooks without a word.
  const hooks = normalize(hooksPathOf(repository)).replace(/\/$/, '');
  const isHook = (path: string) => `${path}/`.startsWith(`${hooks}/`) || hooks.startsWith(`${path}/`);
  const dependencies = listDependencyFolders(status);
  const localFiles = [
    ...ignored.filter((path) => isEnvFile(path) || ALSO_COPIED.test(path) || isHook(path)),
    ...status.untracked.filter(isHook),
    ...(await listIncluded(git)),
  ];
  const paths = [...new Set([...dependencies, ...localFiles.filter((path) => !isDependencyFolder(path))])];

  const copied = new Map<string, string>();
  for (const path of paths.filter((name) => existsSync(join(root, name)))) {
    copied.set(path, await fingerprintOf(realpathSync(join(root, path))));
  }
  const isLeftOut = (path: string) => !isToolCache(path) && !isDependencyFolder(path) && !copied.has(path);
  return { copied, leftOut: ignored.filter(isLeftOut) };
}

/** Copies rather than links, so that nothing done in a workspace reaches the original. */
export async function copySource(path: string, from: string, to: string): Promise<void> {
  mkdirSync(dirname(join(to, path)), { recursive: true });
  const args = [...COPY_FLAGS, realpathSync(join(from, path)), join(to, path)];
  const { exitCode, output } = await runProcess({ command: 'cp', args, cwd: '/' });
  if (exitCode !== 0) {
    throw new UsageError(
      `${path} could not be copied into the workspace: ${output.trim()}`,
      'Fix that, point XDG_CACHE_HOME at a disk with room for it, or work in the checkout with --no-worktree.',
    );
  }
  if (isDependencyFolder(path)) relocateDependencies(path, from, to);
}

/** The commit of each submodule in `tree` that is checked out under `root`. */
export async function findSubmodules(git: Git, tree: string, root: string): Promise<Map<string, string>> {
  if (!existsSync(join(root, '.gitmodules'))) return new Map();
  const entries = await git.fields(['ls-tree', '-r', '-z', tree]);
  const links = entries.flatMap((entry): [string, string][] => {
    const [, commit, path] = /^160000 commit (\w+)\t(.*)$/s.exec(entry) ?? [];
    return commit && path && existsSync(join(root, path, '.git')) ? [[path, commit]] : [];
  });
  return new Map(links);
}

/** Clones the checkout's own copy, so that no network is needed. */
export async function cloneSubmodule(from: string, to: string, commit: string): Promise<void> {
  await new Git(from).text(['clone', '--quiet', '--shared', '--no-checkout', '--origin=origin', from, to]);
  const clone = new Git(to);
  await clone.text(['remote', 'remove', 'origin']);
  // If the checkout has not fetched the commit, the folder stays empty, as in a clone made without submodules.
  if ((await clone.textIfOk(['checkout', '--quiet', '--detach', commit])) === undefined) return;
  for (const [path, nested] of await findSubmodules(clone, commit, from)) {
    await cloneSubmodule(join(from, path), join(to, path), nested);
  }
}

export async function listIncluded(git: Git): Promise<string[]> {
  if (!existsSync(join(git.root, INCLUDE_FILE))) return [];
  const args = ['ls-files', '-z', '--others', '--ignored', '--directory', `--exclude-from=${INCLUDE_FILE}`];
  const paths = (await git.fields(args)).filter((path) => !OWN_FOLDERS.covers(path));
  // git lists a folder and, at times, its files as well.
  const folders = paths.filter((path) => path.endsWith('/'));
  const outermost = paths.filter((path) => !folders.some((folder) => folder !== path && path.startsWith(folder)));
  return outermost.map(withoutTrailingSlash);
}
