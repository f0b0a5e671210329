import { type Claims, readClaims } from '../../land/message.ts';
import { UsageError } from '../../system/errors.ts';
import type { Git } from '../../system/git/git.ts';

export interface Commit {
  id: string;
  subject: string;
  tree: string;
  /** The first parent. Null for a root commit, and at the edge of a shallow clone. */
  parent: string | null;
  claims?: Claims;
}

/** Oldest first. */
export async function listCommits(git: Git, range: string): Promise<Commit[]> {
  const format = ['--no-show-signature', '--no-notes', '--encoding=UTF-8', '--format=%H%n%T%n%P%n%B'];
  const log = await git.textIfOk([
    'log',
    '-z',
    '--reverse',
    '--topo-order',
    ...format,
    '--end-of-options',
    range,
    '--',
  ]);
  if (log === undefined) {
    throw new UsageError(
      `${range} names no commits here.`,
      'Give a range such as main..HEAD, or HEAD^! for one commit. In CI, fetch the history first.',
    );
  }
  return log
    .split('\0')
    .filter(Boolean)
    .map((entry) => {
      const [id = '', tree = '', parents = '', subject = ''] = entry.split('\n');
      return { id, subject, tree, parent: parents.split(' ')[0] || null, claims: readClaims(entry) };
    });
}

export async function requireParent(git: Git, { id, parent }: Commit): Promise<void> {
  if (parent || !/^tree \w+\nparent /.test(await git.text(['cat-file', 'commit', id]))) return;
  throw new UsageError(
    `This clone is shallow, and lacks the parent of ${id.slice(0, 7)}.`,
    'Run `git fetch --unshallow`. With actions/checkout, set fetch-depth: 0.',
  );
}
