import type { ChangedFile } from '../gates/change.ts';
import type { GateFinding } from '../gates/finding.ts';
import { testFinding } from '../gates/green/findings.ts';
import { findResults, testLabel } from '../gates/results/test-names.ts';
import type { DeclaredTest } from '../gates/source/declared-test.ts';
import { REORDERED } from '../test-runners/lines.ts';
import type { SuiteResult, TestResult } from '../test-runners/types.ts';
import { CoverageCheck } from './check-coverage.ts';
import type { ProjectCommands } from './commands/index.ts';

const USES_RANDOMNESS = /\b[rR]andom\b(?![ -])|\brand(int|range|omInt)?[(.:]|\bfaker\b/;
const REPEATS = { usual: 0, afterFailure: 2, withChance: 5 };

interface Passed {
  files: ChangedFile[];
  /** As the source declares them. */
  written: DeclaredTest[];
  /** The results of those that must be steady, from `suite`. */
  fresh: TestResult[];
  suite: SuiteResult;
  /** A test of this work has been unsteady before. */
  wasFlakyBefore: boolean;
}

/** Runs the new tests' files once more, apart from the suite and in another order, and sees which lines they reach. */
export async function checkFlakiness(
  commands: ProjectCommands,
  { files, written, fresh, suite, wasFlakyBefore }: Passed,
) {
  const only = [...new Set([...written, ...fresh].flatMap(({ file }) => file ?? []))];
  const lines = new CoverageCheck(commands, files, suite, only);
  if (only.length === 0) return { findings: await lines.judgeWithoutNewTests(), failed: [] };
  const failuresIn = (again: SuiteResult) => fresh.flatMap((test) => findResults(again, test)).filter(hasFailed);

  const first = await lines.measure(REORDERED, only);
  const failedOnce = failuresIn(first.value).length > 0;
  const usesRandomness =
    fresh.length > 0 && files.some(({ path, after = '' }) => only.includes(path) && USES_RANDOMNESS.test(after));
  const repeats = REPEATS[wasFlakyBefore || usesRandomness ? 'withChance' : failedOnce ? 'afterFailure' : 'usual'];
  for (let round = 0; round < repeats; round++) {
    const again = await lines.run(REORDERED, only);
    if (failuresIn(again).length > 0) return judgeFlaky(failuresIn(again), again, suite);
  }
  if (!failedOnce) return { findings: await lines.judge(first, written), failed: [] };

  // A test that fails whenever it is measured, and only then, is one of speed.
  const isSlowed = failuresIn((await lines.measure(REORDERED, only)).value).length > 0;
  return isSlowed ? { findings: [], failed: [] } : judgeFlaky(failuresIn(first.value), first.value, suite);
}

export function flakyFinding(test: TestResult): GateFinding {
  return testFinding('flaky', test, 'both fails and passes on the same code');
}

/** Where older tests fail in another order too, the project may mean its tests to build on each other. */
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
