import { readChange } from '../gates/change.ts';
import { testPrograms } from '../gates/frozen/settings/entry-points.ts';
import { testFilesOf } from '../gates/frozen/test-changes.ts';
import { passes } from '../gates/red/on-old-code.ts';
import { splitByLocation } from '../gates/red/replayed.ts';
import { testLabel } from '../gates/results/test-names.ts';
import { listed } from '../system/text.ts';
import { OWN_FOLDERS } from '../workspace/snapshots.ts';
import { runOnOldCode } from './old-code.ts';
import type { BuildState } from './state.ts';
import type { Context } from './types.ts';

/** Checks the claims of a remote worker that the green gates do not cover. Describes the first false one. */
export async function findFalseClaim(context: Context, state: BuildState): Promise<string | undefined> {
  const { workspace, commands, job } = context;
  const { inputs, repository } = workspace.options;
  const files = await readChange(workspace.git, state.base, state.tree);
  const guarded = inputs(repository.root);
  const edited = files.map(({ path }) => path).filter((path) => guarded.covers(path) || OWN_FOLDERS.covers(path));
  if (edited.length > 0) return `It changes files that no commit may change: ${listed(edited)}.`;
  if (job.kind !== 'feature') return undefined;

  // A test that a judge found wrong may have taken its contract with it.
  const dropped = state.disputes.filter(({ upheld }) => upheld).length;
  const untested = job.contracts.filter((name) => !state.proofs.some(({ contract }) => contract === name));
  if (untested.length > dropped) return `It has no test for: ${listed(untested)}.`;

  const testFiles = await testFilesOf(files, testPrograms(commands.settings.test));
  const sources = files.filter((file) => !testFiles.includes(file));
  const { inTestFiles } = splitByLocation(state.red, sources);
  if (inTestFiles.length === 0) return undefined;
  await workspace.moveTo(state.baseCommit, state.tree);
  const onOldCode = await runOnOldCode(context, state.base, sources, inTestFiles);
  const neverRed = inTestFiles.filter((test) => passes(test, onOldCode)).map(testLabel);
  return neverRed.length > 0 ? `These tests pass without its code: ${listed(neverRed)}.` : undefined;
}
