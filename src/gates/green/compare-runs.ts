import { takePairs } from '../../system/collections.ts';
import type { SuiteResult, TestResult } from '../../test-runners/types.ts';
import { counterpartOf } from '../results/run-evidence.ts';
import { testLabel } from '../results/test-names.ts';

/** Times, ports, addresses and random ids in a title differ from run to run. */
const VOLATILE = /\b(0x)?(?=[\da-f-]*\d)[\da-f][\da-f-]{4,}(T[\d:.]+Z?)?/gi;

/** From the surest match to the loosest, which is a test that has left its file or suite. */
const SAME_TEST: ((test: TestResult) => string)[] = [
  (test) => `${test.status} ${testLabel(test)}`,
  testLabel,
  (test) => testLabel(test).replace(VOLATILE, '#'),
  (test) => test.name,
];

/** Maps each result in `now` to its result in `before`, and lists the tests that are gone. */
export function compareRuns(before: SuiteResult, now: SuiteResult) {
  const earlier = new Map<TestResult, TestResult>();
  const unmatched = new Set(before);
  const left = now.flatMap((result) => {
    const past = counterpartOf(result, before);
    if (past) unmatched.delete(past);
    // A test that a partial run left out is not gone, and must not be paired with a new test of the same name.
    const files = new Set(result.tests.map(({ file }) => file));
    const comparable = (past?.tests ?? []).filter(({ file }) => !result.partial || files.has(file));
    const gone = pairResults(comparable, result.tests, earlier);
    return result.partial ? [] : gone;
  });
  // What is left may have moved to another command.
  const orphans = now.some(({ partial }) => partial) ? [] : [...unmatched].flatMap(({ tests }) => tests);
  const paired = new Set(earlier.values());
  const rest = [...new Set([...left, ...orphans])].filter((test) => !paired.has(test));
  const all = now.flatMap(({ tests }) => tests);
  return { earlier, gone: pairResults(rest, all, earlier) };
}

/**
 * Adds pairs to `earlier` and returns the unpaired tests of `before`. Pairs are one to one, so a duplicate name cannot
 * hide a loss.
 */
function pairResults(before: TestResult[], now: TestResult[], earlier: Map<TestResult, TestResult>): TestResult[] {
  const older = new Set(before);
  const newer = new Set(now.filter((test) => !earlier.has(test)));
  for (const pair of SAME_TEST.flatMap((keyOf) => takePairs(older, newer, keyOf))) earlier.set(pair.after, pair.before);
  return [...older];
}
