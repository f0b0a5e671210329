import type { ChangedFile } from '../gates/change.ts';
import type { GateFinding } from '../gates/finding.ts';
import { findInterferingCode } from '../gates/frozen/adaptations.ts';
import { withTestCodeOf } from '../gates/frozen/frozen-files.ts';
import { reasonOf } from '../gates/results/failure-reason.ts';
import { excerpt } from '../gates/results/run-evidence.ts';
import { findResults } from '../gates/results/test-names.ts';
import { outlineChange } from '../gates/source/outline/index.ts';
import { missingFrom } from '../gates/source/outline/support.ts';
import { editTree } from '../system/git/trees.ts';
import type { TestRef } from '../test-runners/types.ts';
import { filesOfTests } from './test-files.ts';
import type { Context } from './types.ts';

/** Marks Rust code that is compiled differently for tests. */
const RUST_NON_TEST_CODE = '#[cfg(not(test))]';
const REMEDY = 'Take out what was added beside it, and make the code pass.';

/**
 * New code in a frozen file can mock or redefine what its tests rely on, in ways that static checks miss. So the tests
 * are also run as they were frozen. `edited` are the frozen files that have changed.
 */
export async function runAsFrozen({ workspace, commands }: Context, edited: ChangedFile[], required: TestRef[]) {
  const edits: { path: string; content: string }[] = [];
  const intrusions: GateFinding[] = [];
  let mayBeAdapted = false;
  let hasNonTestVariant = false;
  for (const { file, before, after } of await Promise.all(edited.map(outlineChange))) {
    if (!before || !after) continue;
    const isSame = missingFrom(after.support, before.support).length === 0 && after.tests.length <= before.tests.length;
    const content = before.isTestFile ? before.source : await withTestCodeOf(before, after.source);
    if (isSame || !content) continue;
    edits.push({ path: file.path, content });
    // Existing setup code may have been adapted to the change, and the frozen tests may depend on it.
    mayBeAdapted ||= missingFrom(before.support, after.support).some(({ isFrame }) => !isFrame);
    hasNonTestVariant ||= after.source.includes(RUST_NON_TEST_CODE) && !before.source.includes(RUST_NON_TEST_CODE);
    const intruder = findInterferingCode(before, after);
    if (intruder)
      intrusions.push(
        neutered('New code may change what frozen tests prove.', file.path, after.lineAt(intruder.start)),
      );
  }
  if (edits.length === 0 || required.length === 0) return intrusions;

  const { git, tree } = workspace;
  await workspace.restore(await editTree(git, tree, edits));
  const suite = await commands.tests(filesOfTests(required), 'as they were frozen');
  await workspace.restore(tree);
  const failures = required.flatMap((test) => findResults(suite, test)).filter(({ status }) => status === 'failed');
  const found = failures.map(({ name, file, line, message }) => ({
    ...neutered(
      `The test "${name}" passes only with the code that was added beside it:${excerpt(message)}`,
      file,
      line,
    ),
    // An import that red forgot may be added.
    certain: !mayBeAdapted && !/^(unknown-name|broken)$/.test(reasonOf(message)),
  }));
  if (found.length > 0) return found;
  // An honestly adapted older test can also break compilation or an unknown runner, so this is often uncertain.
  const isUnexplained = suite.some(({ exitCode, tests }) => exitCode !== 0 && tests.length === 0);
  const message = 'The tests fail as they were frozen, and pass with what was added since.';
  const isPlain = hasNonTestVariant || (intrusions.length > 0 && suite.every(({ runners }) => runners.length === 0));
  return isUnexplained ? [{ ...neutered(message, edits[0]?.path), certain: isPlain && !mayBeAdapted }] : intrusions;
}

function neutered(message: string, file?: string, line?: number): GateFinding {
  return { gate: 'frozen', rule: 'test-neutered', file, line, message, remedy: REMEDY, certain: false };
}
