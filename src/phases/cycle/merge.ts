import { readChange } from '../../gates/change.ts';
import type { GateFinding } from '../../gates/finding.ts';
import { compareTests } from '../../gates/frozen/test-changes.ts';
import { judgeConflictMarkers, lostInMerge } from '../../gates/green/merged.ts';
import { isTestPath } from '../../gates/source/file-kinds.ts';
import { type Merged, revertPaths } from '../../system/git/trees.ts';
import { isLockFile } from '../../system/paths.ts';
import type { Cycle, Merge } from './cycle.ts';
import { judgeGreenStep } from './judge-green.ts';
import type { Verdict } from './setback.ts';

/** The gates on work that was replayed on a newer tip. Frozen files that conflicted may have been edited. */
export async function judgeMergeStep(cycle: Cycle): Promise<Verdict> {
  const { run, state } = cycle;
  const { git } = run.workspace;
  const { conflicts } = state.merge as Merge;
  if (conflicts.length === 0) return judgeGreenStep(cycle);
  const blocking = await judgeResolution(cycle);
  if (blocking.length > 0) return { blocking };

  // Tests hold still as they were resolved. Everything else, such as the test script, does as it has landed.
  const isResolvedTest = (path: string) => conflicts.includes(path) && isTestPath(path);
  const asLanded = await revertPaths(git, state.base, state.anchor, (path) => conflicts.includes(path));
  const anchor = await revertPaths(git, state.tree, asLanded, isResolvedTest);
  await run.workspace.pin(anchor);
  state.anchor = anchor;
  return judgeGreenStep(cycle);
}

/** No agent is needed for a lock file that `setup` writes anew. */
export async function takeLockFilesFromTip({ run, bench }: Cycle, merged: Merged): Promise<Merged> {
  const { git, headTree } = run.workspace;
  const locks = bench.setup ? merged.conflicts.filter(isLockFile) : [];
  if (locks.length === 0) return merged;
  const tree = await revertPaths(git, headTree, merged.tree, (path) => locks.includes(path));
  return { tree, conflicts: merged.conflicts.filter((path) => !locks.includes(path)) };
}

async function judgeResolution({ run, state }: Cycle): Promise<GateFinding[]> {
  const { git } = run.workspace;
  const { conflicts, mayRemove } = state.merge as Merge;
  const contents = await git.readObjects(conflicts.map((path) => `${state.tree}:${path}`));
  const marked = conflicts.flatMap((file, index) => judgeConflictMarkers(file, contents[index]?.toString()));
  if (marked.length > 0) return marked;

  const { removed } = await compareTests(await readChange(git, state.base, state.tree));
  return removed
    .filter(
      ({ file, name }) =>
        conflicts.includes(file) && !mayRemove.some((test) => test.file === file && test.name === name),
    )
    .map(lostInMerge);
}
