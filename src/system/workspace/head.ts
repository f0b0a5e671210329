import { join } from 'node:path';
import { readIfPresent } from '../files.ts';
import { type Git, isObjectId } from '../git/git.ts';
import { locate } from '../git/locate.ts';
import { currentBranch, unfinishedOperation } from '../git/repository.ts';
import { hasShape, isText, orNull } from '../shape.ts';
import type { Attic } from './attic.ts';
import type { Incident } from './incident.ts';

/** git writes this into the reflog, which is how a dead agent's commits are told from the user's. */
export const AGENT_REFLOG_ACTION = 'angry-ralph agent';
export const COMMIT_REFLOG_ACTION = 'angry-ralph commit of';
const PUT_BACK = ['-m', 'angry-ralph: put back'];

export interface Head {
  /** Null on a detached HEAD. */
  branch: string | null;
  /** Null before the first commit. */
  commit: string | null;
}

export const isHead = hasShape<Head>({ branch: orNull(isText), commit: orNull(isText) });

export async function readHead(git: Git): Promise<Head> {
  const plain = readLooseHead(git.root);
  if (plain) return plain;
  const both = await git.textIfOk(['rev-parse', 'HEAD', '--symbolic-full-name', 'HEAD', '--']);
  const [commit, name] = both?.split('\n') ?? [];
  if (!commit || !name) return { branch: await currentBranch(git), commit: null };
  return { branch: name === 'HEAD' ? null : name, commit };
}

/** HEAD is read around every step, and two small files cost far less than a process. Packed refs are left to git. */
function readLooseHead(root: string): Head | undefined {
  const { gitDir } = locate(root);
  const read = (name: string) => (gitDir ? readIfPresent(join(gitDir, name))?.trim() : undefined);
  const head = read('HEAD') ?? '';
  const branch = /^ref: (refs\/heads\/.+)$/.exec(head)?.[1] ?? null;
  const commit = branch ? (read(join(read('commondir') ?? '.', branch)) ?? '') : head;
  return isObjectId(commit) ? { branch, commit } : undefined;
}

/** Points HEAD and its branch where they were, and leaves the working files alone. */
export async function putBackHead(git: Git, gitDir: string, attic: Attic, expected: Head): Promise<Incident[]> {
  for (let left = 3, operation = unfinishedOperation(gitDir); operation && left > 0; left--) {
    await git.textIfOk([operation, '--quit']);
    operation = unfinishedOperation(gitDir);
  }
  const actual = await readHead(git);
  if (actual.branch === expected.branch && actual.commit === expected.commit) return [];
  const moved = actual.commit && actual.commit !== expected.commit;
  const savedAt = moved ? await attic.saveCommit('commits', actual.commit as string) : undefined;
  if (actual.branch && actual.branch !== expected.branch) await rewindBranch(git, actual.branch);
  await setHead(git, expected);
  return [{ kind: 'head-moved', paths: [], savedAt }];
}

export async function setHead(git: Git, { branch, commit }: Head): Promise<void> {
  // The branch first: once HEAD's reflog ends in an entry of ours, wherever HEAD stands passes for rightful.
  if (commit) await git.text(['update-ref', ...PUT_BACK, '--no-deref', branch ?? 'HEAD', commit]);
  else if (branch) await git.text(['update-ref', '-d', branch]);
  if (branch) await git.text(['symbolic-ref', ...PUT_BACK, 'HEAD', branch]);
}

/** Where HEAD belongs after a crash: the user's commits and ours stay, an agent's and one that nobody judged go. */
export async function rightfulHead(git: Git, recorded: Head): Promise<Head> {
  const entries = await readReflog(git, 'HEAD');
  const firstRightful = entries.findIndex((entry) => !isDisowned(entry));
  if (entries.length === 0 || firstRightful === 0) return readHead(git);
  return { branch: recorded.branch, commit: entries[firstRightful]?.split(' ')[0] ?? recorded.commit };
}

/** Takes an agent's commits off the branch that it switched to, which may be one of the user's. */
async function rewindBranch(git: Git, branch: string): Promise<void> {
  const rightful = (await readReflog(git, branch)).find((entry) => !isDisowned(entry))?.split(' ')[0];
  // Under the agent's name, since HEAD's reflog gets the entry too, and HEAD is not yet where it belongs.
  if (rightful) await git.text(['update-ref', '-m', `${AGENT_REFLOG_ACTION}: undone`, branch, rightful]);
}

async function readReflog(git: Git, ref: string): Promise<string[]> {
  const format = ['--no-show-signature', '--format=%H %T %gs'];
  const reflog = await git.textIfOk(['log', '--walk-reflogs', '-n', '500', ...format, ref, '--']);
  return (reflog ?? '').split('\n').filter(Boolean);
}

function isDisowned(entry: string): boolean {
  const [, tree, ...words] = entry.split(' ');
  const action = words.join(' ');
  const unjudged = action.startsWith(COMMIT_REFLOG_ACTION) && !action.startsWith(`${COMMIT_REFLOG_ACTION} ${tree}`);
  return unjudged || action.startsWith(AGENT_REFLOG_ACTION);
}
