import { startStep } from '../build/failure.ts';
import { type BuildState, checkStage, type Merge, newBuild } from '../build/state.ts';
import { readChange } from '../gates/change.ts';
import { compareTests } from '../gates/frozen/test-changes.ts';
import type { Git } from '../system/git/git.ts';
import { type Merged, mergeChange, revertPaths } from '../system/git/trees.ts';
import { isLockFile } from '../system/paths.ts';

/**
 * Rebases a build's work onto a newer commit, where it must pass the gates again. Finished work that conflicts goes to
 * the merge step. For unfinished work that conflicts it returns undefined, and the work has to start again.
 */
export async function rebase(
  git: Git,
  before: BuildState,
  onto: string | null,
  { hasSetup }: { hasSetup: boolean },
): Promise<{ state: BuildState; conflicts: string[] } | undefined> {
  const base = await git.treeOf(onto);
  const replayTree = async (tree: string) => {
    const merged = await mergeChange(git, before.base, tree, base);
    return hasSetup ? takeLockFiles(git, base, merged) : { ...merged, tookLock: false };
  };
  const replayIfClean = async (tree: string | undefined) => {
    const replayed = tree ? await replayTree(tree) : undefined;
    return replayed?.conflicts.length === 0 ? replayed.tree : undefined;
  };
  const [frozen, work] = await Promise.all([replayTree(before.frozen), replayTree(before.tree)]);
  const conflicts = [...new Set([...frozen.conflicts, ...work.conflicts])];
  // A revert or a merge is at the merge step from its start, before any of it has passed.
  const isFinished = before.isApproved || Boolean(before.merge && before.accepted);
  if (conflicts.length > 0 && !isFinished) return undefined;

  const shelved = await replayIfClean(before.shelved?.tree);
  let state: BuildState = {
    ...before,
    baseCommit: onto,
    base,
    frozen: frozen.tree,
    tree: work.tree,
    shelved: before.shelved && shelved ? { ...before.shelved, tree: shelved } : undefined,
  };
  if (base === before.base || !before.accepted) return { state, conflicts: [] };
  const accepted = before.accepted.tree === before.tree ? undefined : await replayIfClean(before.accepted.tree);
  state.accepted = { ...before.accepted, tree: accepted ?? work.tree, isStale: true };
  if (!isFinished && state.stage.kind === 'review') state.stage = checkStage('repair');
  if (!isFinished || work.tree === base) return { state, conflicts: [] };

  const removedByRed = async () => (await compareTests(await readChange(git, before.base, before.frozen))).removed;
  const mayRemove = before.merge?.mayRemove ?? (conflicts.length > 0 ? await removedByRed() : []);
  const rewritesLock = before.merge?.rewritesLock || work.tookLock;
  const merge = {
    mayRemove,
    rewritesLock,
    conflicts: [...new Set([...(before.merge?.conflicts ?? []), ...conflicts])],
  };
  state = startStep({ ...state, merge }, 'merge');
  // A clean rebase goes straight to the gates, without calling an agent.
  if (work.conflicts.length === 0) state.stage = checkStage('merge');
  return { state, conflicts: work.conflicts };
}

/** Starts a build from existing changes, such as reverts, by applying them in order to `onto`. */
export async function replay(
  git: Git,
  changes: readonly { from: string; to: string }[],
  onto: string | null,
  { hasSetup }: { hasSetup: boolean },
): Promise<BuildState> {
  const base = await git.treeOf(onto);
  const merge: Merge = { conflicts: [], mayRemove: [] };
  let tree = base;
  for (const { from, to } of changes) {
    const merged = await mergeChange(git, from, to, tree);
    const work = hasSetup ? await takeLockFiles(git, base, merged) : { ...merged, tookLock: false };
    tree = work.tree;
    merge.conflicts = [...new Set([...merge.conflicts, ...work.conflicts])];
    merge.rewritesLock ||= work.tookLock;
    merge.mayRemove.push(...(await compareTests(await readChange(git, from, to))).removed);
  }
  const state = startStep({ ...newBuild('repair', onto, base), tree, frozen: tree, merge }, 'merge');
  return merge.conflicts.length > 0 ? state : { ...state, stage: checkStage('merge') };
}

/** Resolves lock file conflicts by taking the base's version, since `setup` regenerates them. */
async function takeLockFiles(git: Git, base: string, merged: Merged): Promise<Merged & { tookLock: boolean }> {
  const locks = merged.conflicts.filter(isLockFile);
  if (locks.length === 0) return { ...merged, tookLock: false };
  const tree = await revertPaths(git, base, merged.tree, (path) => locks.includes(path));
  return { tree, tookLock: true, conflicts: merged.conflicts.filter((path) => !locks.includes(path)) };
}
