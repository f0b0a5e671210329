import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { simpleGit } from 'simple-git';
import { messageOf, UsageError } from '../errors.ts';
import { Git } from './git.ts';

const UNFINISHED_OPERATIONS = {
  MERGE_HEAD: 'merge',
  'rebase-merge': 'rebase',
  'rebase-apply': 'rebase',
  CHERRY_PICK_HEAD: 'cherry-pick',
  REVERT_HEAD: 'revert',
};

export async function initRepository(root: string): Promise<void> {
  await porcelain(root).init();
}

/** Switches to the branch, and creates it from HEAD where it does not exist. */
export async function switchBranch(root: string, name: string): Promise<void> {
  const git = new Git(root);
  if (name.startsWith('-') || (await git.textIfOk(['check-ref-format', `refs/heads/${name}`])) === undefined) {
    throw new UsageError(`"${name}" is not a valid branch name.`, 'Give --branch a name such as feature/login.');
  }
  if ((await currentBranch(git)) === `refs/heads/${name}`) return;
  try {
    if (await git.resolve(`refs/heads/${name}`)) await porcelain(root).checkout([name, '--']);
    else await porcelain(root).checkoutLocalBranch(name);
  } catch (error) {
    throw new UsageError(`git could not switch to ${name}: ${messageOf(error).trim()}`, 'Fix that, then run again.');
  }
}

/** Such as `refs/heads/main`; null on a detached HEAD. */
export async function currentBranch(git: Git): Promise<string | null> {
  return (await git.textIfOk(['symbolic-ref', '--quiet', 'HEAD'])) ?? null;
}

export function unfinishedOperation(gitDir: string): string | undefined {
  return Object.entries(UNFINISHED_OPERATIONS).find(([file]) => existsSync(join(gitDir, file)))?.[1];
}

export function refuseUnfinishedOperation(gitDir: string): void {
  const operation = unfinishedOperation(gitDir);
  if (!operation) return;
  throw new UsageError(
    `A ${operation} is in progress in this repository.`,
    `Finish it, or give it up with \`git ${operation} --abort\`, then run again.`,
  );
}

export const IDENTITY_REMEDY =
  'Run: git config --global user.name "Your Name" && git config --global user.email you@example.com';

/** Who would author a commit, such as `Ada <ada@example.com>`. */
export async function readIdentity(git: Git): Promise<string | undefined> {
  const [author, committer] = await Promise.all([
    git.textIfOk(['var', 'GIT_AUTHOR_IDENT']),
    git.textIfOk(['var', 'GIT_COMMITTER_IDENT']),
  ]);
  return committer && author?.replace(/>.*/, '>');
}

/** Such as `main`, for `refs/heads/main`. */
export function shortName(branch: string): string {
  return branch.replace('refs/heads/', '');
}

function porcelain(root: string) {
  return simpleGit({
    baseDir: root,
    // By default, simple-git treats a failure that prints nothing as a success.
    errors: (error, { exitCode, stdErr }) => error ?? (exitCode === 0 ? undefined : Buffer.concat(stdErr)),
  });
}
