import type { ChangedFile } from '../gates/change.ts';
import { testPrograms } from '../gates/frozen/settings/entry-points.ts';
import { compareTests, testFilesOf } from '../gates/frozen/test-changes.ts';
import { findNewTests, judgeOldCode } from '../gates/red/on-old-code.ts';
import { languageOf } from '../gates/source/parse.ts';
import { revertPaths } from '../system/git/trees.ts';
import type { SuiteResult } from '../test-runners/types.ts';
import type { Findings } from './findings.ts';
import { runOnOldCode } from './old-code.ts';
import type { BuildState } from './state.ts';
import type { Context } from './types.ts';

/** A change that comes with its tests has no red step, so its tests are run on the old code here. */

const KEEPS_BEHAVIOUR = /^(refactor|perf|test|style|docs|build|chore)\b/i;

interface Change {
  files: ChangedFile[];
  before: SuiteResult;
  /** The passing results on the change. */
  suite: SuiteResult;
}

export async function proveChange(context: Context, state: BuildState, change: Change, findings: Findings) {
  const { workspace, commands } = context;
  const { git, tree } = workspace;
  const { files, before, suite } = change;
  const testFiles = await testFilesOf(files, testPrograms(commands.settings.test));
  const sources = files.filter((file) => !testFiles.includes(file));
  const frozen = await revertPaths(git, state.base, tree, (path) => sources.some((file) => file.path === path));
  const { added, edited } = await compareTests(files);
  const tests = findNewTests({ added, edited, before, suite });

  const onOldCode = tests.length > 0 ? await runOnOldCode(context, state.base, sources, tests) : [];
  const { red, guards, ...verdict } = judgeOldCode({
    tests,
    added,
    suite,
    onOldCode,
    hasNewCode: sources.some(({ path }) => languageOf(path)),
    keepsBehaviour: sources.length === 0 || KEEPS_BEHAVIOUR.test(state.subject ?? ''),
  });
  findings.add(verdict.findings);
  const proofs = guards.map((test) => ({ contract: test.name, test, guard: true }));
  // A repair does not rerun the red gates, so keep their doubts.
  const { doubts } = findings.sorted;
  return { frozen, red, proofs, redFindings: { doubts: doubts.filter(({ gate }) => gate === 'red'), waived: [] } };
}
