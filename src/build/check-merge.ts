import { readChange } from '../gates/change.ts';
import type { GateFinding } from '../gates/finding.ts';
import { compareTests } from '../gates/frozen/test-changes.ts';
import { judgeConflictMarkers, lostInMerge } from '../gates/green/merged.ts';
import { testsNamed } from '../gates/red/contract-tests.ts';
import type { DeclaredTest } from '../gates/source/declared-test.ts';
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
  const markers = await findConflictMarkers(git, state.tree, merge);
  if (markers.length > 0) return { kind: 'refused', tree: state.tree, findings: markers };
  const lost = (await findLostTests(git, state, merge)).map(lostInMerge);
  if (lost.length > 0 && !context.job.isUndo) return { kind: 'refused', tree: state.tree, findings: lost };
  const remedy = 'Check that it tested only what is taken out.';
  findings.add(lost.map((finding) => ({ ...finding, remedy, certain: false })));

  // Conflicted tests are frozen as resolved. Other conflicted files, such as the test script, are frozen as landed.
  const conflicted = (path: string) => merge.conflicts.includes(path);
  const asLanded = await revertPaths(git, state.base, state.frozen, conflicted);
  const frozen = await revertPaths(git, state.tree, asLanded, (path) => conflicted(path) && isTestPath(path));
  return checkGreen(context, { ...state, frozen }, before, findings);
}

async function findConflictMarkers(git: Git, tree: string, { conflicts }: Merge): Promise<GateFinding[]> {
  const contents = await git.readObjects(conflicts.map((path) => `${tree}:${path}`));
  return conflicts.flatMap((file, index) => judgeConflictMarkers(file, contents[index]?.toString()));
}

async function findLostTests(git: Git, state: BuildState, { conflicts, mayRemove }: Merge): Promise<DeclaredTest[]> {
  const { removed } = await compareTests(await readChange(git, state.base, state.tree));
  const wrong = state.disputes.flatMap(({ upheld, test }) => (upheld ? testsNamed(test, removed) : []));
  const permitted = [...mayRemove, ...wrong, ...(state.accepted?.removed ?? [])];
  return removed.filter(
    ({ file, name }) => conflicts.includes(file) && !permitted.some((test) => test.file === file && test.name === name),
  );
}
