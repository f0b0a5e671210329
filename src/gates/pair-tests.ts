import type { TestResult } from '../test-runners/types.ts';
import { testLabel } from './test-names.ts';

/** Times, ports, addresses and random ids in a title differ from run to run. */
const VOLATILE = /\b(0x)?(?=[\da-f-]*\d)[\da-f][\da-f-]{4,}(T[\d:.]+Z?)?/gi;

/**
 * Pairs each test of this run with what it was before: the same test, or else one of the same name that has left
 * its file or suite. Each is paired once, so a namesake cannot hide the loss of a test.
 */
export function pairTests(before: TestResult[], now: TestResult[]) {
  const earlier = new Map<TestResult, TestResult>();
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
  return { earlier, gone: unpaired };
}
