import { diffText } from '../system/git/trees.ts';
import { type CommitRequest, type CommitResult, commitTree } from '../workspace/commit.ts';
import type { Repository } from '../workspace/repository.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { Advance, Branch } from './branch.ts';

/** A tree that has passed the gates, and the commit on which it did. */
interface Built {
  baseCommit: string | null;
  tree: string;
}

export type Landing = Advance | Exclude<CommitResult, { kind: 'committed' }>;

/** Commits a tree through the user's hooks and puts the commit on their branch. Nothing else writes to that branch. */
export async function land(
  { baseCommit, tree }: Built,
  branch: Branch,
  workspace: Workspace,
  request: CommitRequest,
): Promise<Landing> {
  await workspace.moveTo(baseCommit, tree);
  const result = await commitTree(workspace, request);
  if (result.kind !== 'committed') return result;
  // git fast-forwards only a checkout whose files are still those of its HEAD.
  if (workspace.isCheckout) await workspace.moveTo(baseCommit);
  const advance = await branch.advance(baseCommit, result.commit);
  if (advance.kind === 'landed') await workspace.moveTo(result.commit);
  return advance;
}

/** Makes the change `from` → `to` in the checkout's files, and commits nothing. False if it no longer fits them. */
export async function applyToCheckout({ git }: Repository, from: string, to: string): Promise<boolean> {
  const input = await diffText(git, from, to, ['--binary', '--full-index']);
  const apply = async (...flags: string[]) =>
    (await git.textIfOk(['apply', '--whitespace=nowarn', ...flags], { input, outlivesUs: true })) !== undefined;
  // A run that was killed may have applied it already.
  return (await apply('--reverse', '--check')) || apply();
}
