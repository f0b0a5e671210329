import { readChange } from '../gates/change.ts';
import type { GateFinding } from '../gates/finding.ts';
import { compareTests } from '../gates/frozen/test-changes.ts';
import { judgeConflictMarkers, lostInMerge } from '../gates/green/merged.ts';
import { isTestPath } from '../gates/source/file-kinds.ts';
import type { Git } from '../system/git/git.ts';
import { revertPaths } from '../system/git/trees.ts';
import { checkGreen } from './check-green.ts';
import type { Evidence } from './commands/baseline.ts';
import type { Findings } from './findings.ts';
import type { BuildState, Merge } from './state.ts';
import type { Context, Observation } from './types.ts';

/** The gates on work that was replayed on a newer tip. Frozen files that conflicted may have been edited. */
export async function checkMerge(
  context: Context,
  state: BuildState,
  before: Evidence,
  findings: Findings,
): Promise<Observation> {
  const { git } = context.workspace;
  const { merge } = state;
  if (!merge?.conflicts.length) return checkGreen(context, state, before, findings);
  const unresolved = await judgeResolution(git, state, merge);
  if (unresolved.length > 0) return { kind: 'refused', tree: state.tree, findings: unresolved };

  // Conflicted tests are frozen as resolved. Other conflicted files, such as the test script, are frozen as landed.
  const conflicted = (path: string) => merge.conflicts.includes(path);
  const asLanded = await revertPaths(git, state.base, state.frozen, conflicted);
  const frozen = await revertPaths(git, state.tree, asLanded, (path) => conflicted(path) && isTestPath(path));
  return checkGreen(context, { ...state, frozen }, before, findings);
}

async function judgeResolution(git: Git, state: BuildState, { conflicts, mayRemove }: Merge): Promise<GateFinding[]> {
  const contents = await git.readObjects(conflicts.map((path) => `${state.tree}:${path}`));
  const marked = conflicts.flatMap((file, index) => judgeConflictMarkers(file, contents[index]?.toString()));
  if (marked.length > 0) return marked;

  const { removed } = await compareTests(await readChange(git, state.base, state.tree));
  const permitted = [...mayRemove, ...(state.accepted?.removed ?? [])];
  return removed
    .filter(
      ({ file, name }) =>
        conflicts.includes(file) && !permitted.some((test) => test.file === file && test.name === name),
    )
    .map(lostInMerge);
}
