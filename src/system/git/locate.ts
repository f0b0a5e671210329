import { spawnSync } from 'node:child_process';
import { existsSync, realpathSync, statSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { UsageError } from '../errors.ts';
import { readIfPresent } from '../files.ts';
import { isSideFolder } from '../paths.ts';

export interface Location {
  /** The top of the working tree, or the folder itself where there is no repository. */
  root: string;
  /** This working tree's own git folder. */
  gitDir?: string;
  /** The root of an enclosing repository that ignores the folder, so that nothing in it could be committed. */
  ignoredBy?: string;
}

/** Finds the repository mostly without starting git, which keeps `status` and the hooks quick. */
export function locate(folder: string): Location {
  const start = realpathSync(folder);
  for (let root = start; ; root = dirname(root)) {
    const gitDir = gitDirOf(root);
    if (gitDir) return isIgnored(root, relative(root, start)) ? { root: start, ignoredBy: root } : { root, gitDir };
    if (root === dirname(root)) return { root: start };
  }
}

/** The git folder that all linked worktrees of a repository share. */
export function commonDirOf(gitDir: string): string {
  return resolve(gitDir, readIfPresent(join(gitDir, 'commondir'))?.trim() ?? '.');
}

function isIgnored(root: string, folder: string): boolean {
  if (!folder || isSideFolder(folder)) return false;
  const args = ['-c', 'core.fsmonitor=false', 'check-ignore', '--quiet', '--', `./${folder}`];
  return spawnSync('git', args, { cwd: root, stdio: 'ignore' }).status === 0;
}

function gitDirOf(root: string): string | undefined {
  const dotGit = join(root, '.git');
  const isLink = statSync(dotGit, { throwIfNoEntry: false })?.isFile();
  const gitDir = isLink ? resolve(root, readIfPresent(dotGit)?.replace('gitdir:', '').trim() ?? '') : dotGit;
  return existsSync(join(gitDir, 'HEAD')) ? gitDir : undefined;
}

export function describeNoRepository({ root, ignoredBy }: Location): string {
  return `${root} is ${ignoredBy ? `ignored by the git repository in ${ignoredBy}` : 'not in a git repository'}.`;
}

export function notInRepository(location: Location): UsageError {
  return new UsageError(describeNoRepository(location), 'Run `git init` here, or name your project with --cwd.');
}
