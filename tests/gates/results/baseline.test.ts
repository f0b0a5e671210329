import { expect, test } from 'vitest';
import { judgeBaseline } from '../../../src/gates/results/baseline.ts';
import { failed, passed, ran, skipped, unknown } from '../suite-results.ts';

test('a few old failures are counted, and are no obstacle', () => {
  const tests = [passed('a > 1'), passed('a > 2'), failed('a > 3'), skipped('a > 4')];
  expect(judgeBaseline([ran(tests)])).toEqual({ passed: 2, failed: 1, skipped: 1, weak: false });
});

test('an unknown runner that passes is weak evidence', () => {
  expect(judgeBaseline([unknown(0)])).toEqual({ passed: 0, failed: 0, skipped: 0, weak: true });
});

test.each([
  [
    ran([passed('a > 1'), failed('a > 2', 'ECONNREFUSED'), failed('a > 3')]),
    '2 of 3 tests already fail: ECONNREFUSED.',
  ],
  [ran([], { loadFailures: [{ cause: 'broken', message: 'no database' }] }), 'no database'],
  [ran([passed('a > 1')], { timedOut: true }), 'did not finish in 1s'],
  [ran([passed('a > 1')], { incomplete: 'cut short' }), 'no complete report: cut short'],
  [ran([passed('a > 1')], { exitCode: 2, failedElsewhere: true }), 'other than a failing test'],
  [unknown(127, 'sh: jest: not found'), 'cannot run.'],
  [ran([passed('a > 1')], { exitCode: null, failedElsewhere: true }), 'was ended by a signal'],
  [unknown(1), 'no per-test results'],
])('obstacle %#', (result, words) => {
  const healthy = ran(Array.from({ length: 9 }, (_, index) => passed(`b > ${index}`)));
  expect(judgeBaseline([healthy, result]).obstacle).toContain(words);
});
