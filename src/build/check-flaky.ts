import { type ChangedFile, linesAddedTo } from '../gates/change.ts';
import type { GateFinding } from '../gates/finding.ts';
import { testFinding } from '../gates/green/findings.ts';
import { findResults, testLabel } from '../gates/results/test-names.ts';
import type { DeclaredTest } from '../gates/source/declared-test.ts';
import { REORDERED } from '../test-runners/lines.ts';
import type { SuiteResult, TestResult } from '../test-runners/types.ts';
import { CoverageCheck } from './check-coverage.ts';
import type { ProjectCommands } from './commands/index.ts';
import type { BuildState } from './state.ts';
import { filesOfTests } from './test-files.ts';

const USES_RANDOMNESS = /\b[rR]andom\b(?![ -])|\brand(int|range|omInt)?[(.:]|\bfaker\b/;
const FIXED_SEED = /\bseed\s*[=(:]\s*\d/i;
const CANNOT_BE_SEEDED = /\b(Math|crypto)\.random/;
const REPEATS_AFTER_FAILURE = 2;
const REPEATS_WHEN_SUSPECT = 5;

interface Passed {
  files: ChangedFile[];
  /** The added and edited tests, as found in the source. */
  written: DeclaredTest[];
  /** The results in `suite` of the tests that must not be flaky. */
  fresh: TestResult[];
  suite: SuiteResult;
  /** A test of this work was flaky in an earlier try. */
  wasFlakyBefore: boolean;
}

/** Reruns the new test files alone and in another order, to find flaky tests and to measure coverage. */
export async function checkFlakiness(
  commands: ProjectCommands,
  { files, written, fresh, suite, wasFlakyBefore }: Passed,
) {
  const only = filesOfTests([...written, ...fresh]);
  const lines = new CoverageCheck(commands, files, suite, only);
  if (only.length === 0) return { findings: await lines.judgeWithoutNewTests(), failed: [] };
  const failuresIn = (again: SuiteResult) => fresh.flatMap((test) => findResults(again, test)).filter(hasFailed);

  const first = await lines.measure(REORDERED, only);
  const failedOnce = failuresIn(first.value).length > 0;
  const usesRandomness = fresh.length > 0 && files.some((file) => only.includes(file.path) && dependsOnChance(file));
  let repeats = failedOnce ? REPEATS_AFTER_FAILURE : 0;
  if (wasFlakyBefore || usesRandomness) repeats = REPEATS_WHEN_SUSPECT;
  for (let round = 0; round < repeats; round++) {
    const again = await lines.run(REORDERED, only, `for flakiness, ${round + 1} of ${repeats}`);
    if (failuresIn(again).length > 0) return judgeFlaky(failuresIn(again), again, suite);
  }
  if (!failedOnce) return { findings: await lines.judge(first, written), failed: [] };

  // A test that fails only under coverage is a timing test, and is not flaky.
  const isSlowed = failuresIn((await lines.measure(REORDERED, only)).value).length > 0;
  return isSlowed ? { findings: [], failed: [] } : judgeFlaky(failuresIn(first.value), first.value, suite);
}

export function flakyFinding(test: TestResult): GateFinding {
  return testFinding('flaky', test, 'both fails and passes on the same code');
}

/** If older tests fail in another order too, the project may mean its tests to build on each other. */
function judgeFlaky(failed: TestResult[], again: SuiteResult, suite: SuiteResult) {
  const others = again.flatMap(({ tests }) => tests).filter((test) => hasFailed(test) && !failed.includes(test));
  const certain = others.every((test) => findResults(suite, test).some(hasFailed));
  const what = 'passes with the suite, and fails when it is run again, alone and in another order';
  return {
    findings: failed.map((test) => ({ ...testFinding('flaky', test, what), certain })),
    failed: failed.map(testLabel),
  };
}

function hasFailed({ status }: TestResult): boolean {
  return status === 'failed';
}

/** Only added lines count. With a fixed seed a test draws the same numbers each time, so repeating it shows nothing. */
export function dependsOnChance(file: ChangedFile): boolean {
  const added = linesAddedTo(file)
    .map(({ text }) => text)
    .join('\n');
  return CANNOT_BE_SEEDED.test(added) || (USES_RANDOMNESS.test(added) && !FIXED_SEED.test(file.after ?? ''));
}

/** Finished work that was only rebased has the same tests and lines, and other sections wait while it lands. */
export function earlierReruns({ accepted, isApproved, hasChangedSinceReview }: BuildState) {
  if (!accepted?.isStale || !isApproved || hasChangedSinceReview) return undefined;
  const isFromRerun = ({ rule }: GateFinding) => ['flaky', 'untested-code', 'untested-lines'].includes(rule);
  return { findings: [...accepted.doubts, ...accepted.waived].filter(isFromRerun), failed: [] };
}
