import { expect, test } from 'vitest';
import { judgeProbe } from '../../../src/gates/results/probe.ts';
import { declared, failed, passed, ran, skipped, unknown } from '../suite-results.ts';

const PROBE = 'p.test.js > rounds';
const judge = (now) => judgeProbe({ file: 'p.test.js', declared: [declared(PROBE)], now: [now] });
const unloaded = (file) => ({ loadFailures: [{ file, cause: 'broken', message: 'SyntaxError' }] });

test('a failure on behaviour confirms, with its tests and message', () => {
  expect(judge(ran([failed(PROBE, 'AssertionError: 2 is not 3'), passed('p.test.js > other')]))).toEqual({
    verdict: 'failed',
    tests: [{ file: 'p.test.js', suites: [], name: 'rounds' }],
    message: 'p.test.js > rounds\nAssertionError: 2 is not 3',
  });
});

test.each([
  ['a crash in the product', ran([failed(PROBE, "TypeError: Cannot read properties of null (reading 'x')")]), 'failed'],
  ['a crash on None', ran([failed(PROBE, "AttributeError: 'NoneType' object has no attribute 'x'")]), 'failed'],
  ['a pass', ran([passed(PROBE)]), 'passed'],
  [
    'a pass beside a broken probe and a failing test',
    ran([passed(PROBE), failed('a.js > rounds')], unloaded('q.test.js')),
    'passed',
  ],
  ['a missing function', ran([failed(PROBE, 'TypeError: round is not a function')]), 'inconclusive'],
  [
    'a missing attribute',
    ran([failed(PROBE, "AttributeError: module 'calc' has no attribute 'round'")]),
    'inconclusive',
  ],
  [
    'a parent whose subtest misses code',
    ran([failed(PROBE, '1 subtest failed'), failed(`${PROBE} > up`, 'f is not a function')]),
    'inconclusive',
  ],
  ['an undefined name', ran([failed(PROBE, "NameError: name 'x' is not defined")]), 'inconclusive'],
  ['a file that does not load', ran([], unloaded('p.test.js')), 'inconclusive'],
  ['a namesake elsewhere', ran([failed('a.test.js > rounds')]), 'inconclusive'],
  ['a skip', ran([skipped(PROBE)]), 'inconclusive'],
  ['an incomplete run', ran([passed(PROBE)], { incomplete: 'cut short' }), 'inconclusive'],
  ['an unknown runner', unknown(1), 'inconclusive'],
])('%s', (_, now, verdict) => {
  expect(judge(now).verdict).toBe(verdict);
});
