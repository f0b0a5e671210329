import type { SuiteResult, TestResult } from '../../test-runners/types.ts';
import { counterpartOf } from '../results/run-evidence.ts';
import { testLabel } from '../results/test-names.ts';

/** Times, ports, addresses and random ids in a title differ from run to run. */
const VOLATILE = /\b(0x)?(?=[\da-f-]*\d)[\da-f][\da-f-]{4,}(T[\d:.]+Z?)?/gi;

/** What each test of `now` was in `before`, and the tests of `before` that are gone. */
export function compareRuns(before: SuiteResult, now: SuiteResult) {
  const earlier = new Map<TestResult, TestResult>();
  const unmatched = new Set(before);
  const left = now.flatMap((result) => {
    const past = counterpartOf(result, before);
    if (past) unmatched.delete(past);
    // A test that a partial run left out is neither gone, nor the former self of a new namesake.
    const files = new Set(result.tests.map(({ file }) => file));
    const comparable = (past?.tests ?? []).filter(({ file }) => !result.partial || files.has(file));
    const gone = pairResults(comparable, result.tests, earlier);
    return result.partial ? [] : gone;
  });
  // What is left may have moved to another command.
  const orphans = now.some(({ partial }) => partial) ? [] : [...unmatched].flatMap(({ tests }) => tests);
  const paired = new Set(earlier.values());
  const rest = [...new Set([...left, ...orphans])].filter((test) => !paired.has(test));
  return {
    earlier,
    gone: pairResults(
      rest,
      now.flatMap(({ tests }) => tests),
      earlier,
    ),
  };
}

/**
 * Pairs each test of this run with what it was before: the same test, or else one of the same name that has left
 * its file or suite. Each is paired once, so a namesake cannot hide the loss of a test.
 * Returns the earlier tests that found no pair.
 */
function pairResults(before: TestResult[], now: TestResult[], earlier: Map<TestResult, TestResult>): TestResult[] {
  let unpaired = before;
  const keys = [
    (test: TestResult) => `${test.status} ${testLabel(test)}`,
    testLabel,
    (test: TestResult) => testLabel(test).replace(VOLATILE, '#'),
    (test: TestResult) => test.name,
  ];
  for (const keyOf of keys) {
    const waiting = new Map<string, TestResult[]>();
    for (const test of unpaired) {
      const alike = waiting.get(keyOf(test));
      if (alike) alike.push(test);
      else waiting.set(keyOf(test), [test]);
    }
    for (const test of now.filter((candidate) => !earlier.has(candidate))) {
      const match = waiting.get(keyOf(test))?.shift();
      if (match) earlier.set(test, match);
    }
    unpaired = [...waiting.values()].flat();
  }
  return unpaired;
}
