import { existsSync, realpathSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { UsageError } from '../errors.ts';
import { readIfPresent } from '../files.ts';

export interface Location {
  /** The top of the working tree, or the folder itself where there is no repository. */
  root: string;
  /** This working tree's own git folder. */
  gitDir?: string;
}

/** Finds the repository without starting git, which keeps `status` and the hooks quick. */
export function locate(folder: string): Location {
  const start = realpathSync(folder);
  for (let root = start; ; root = dirname(root)) {
    const gitDir = gitDirOf(root);
    if (gitDir) return { root, gitDir };
    if (root === dirname(root)) return { root: start };
  }
}

function gitDirOf(root: string): string | undefined {
  const dotGit = join(root, '.git');
  const isLink = statSync(dotGit, { throwIfNoEntry: false })?.isFile();
  const gitDir = isLink ? resolve(root, readIfPresent(dotGit)?.replace('gitdir:', '').trim() ?? '') : dotGit;
  return existsSync(join(gitDir, 'HEAD')) ? gitDir : undefined;
}

export function notInRepository({ root }: Location): UsageError {
  return new UsageError(`${root} is not in a git repository.`, 'Run `git init` here, or name your project with --cwd.');
}
