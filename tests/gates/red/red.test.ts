import { describe, expect, test } from 'vitest';
import { judgeRed } from '../../../src/gates/red/index.ts';
import { parseTestLabel, testLabel } from '../../../src/gates/results/test-names.ts';
import { declared, failed, passed, ran, rulesOf, skipped, unknown } from '../suite-results.ts';

const ADDS = 'a.test.js > adds';
const OLD = 'old.test.js > older';

const judge = (now, more = {}) =>
  judgeRed({
    contracts: ['adds'],
    covers: [],
    before: [ran([passed(OLD)])],
    now: [now].flat(),
    written: [declared(ADDS)],
    existing: [],
    unparsable: [],
    mayBeGreen: false,
    ...more,
  });
const unloaded = (cause, file = 'a.test.js') => ({ loadFailures: [{ file, cause, message: `at ${file}:7` }] });

describe('contracts', () => {
  test.each([
    ['test_adds_two', 'a.js > Adds two'],
    ['adds two', 'a.go > TestAddsTwo'],
    ['calc_adds', 'a.js > calc > adds'],
    ['test_calc_adds', 'a.py > TestCalc > test_adds'],
    ['складывает', 'a.js > Складывает'],
  ])('%s is met by %s', (contract, label) => {
    const test = parseTestLabel(label);
    expect(judge(ran([failed(label)]), { contracts: [contract], written: [declared(label)] })).toEqual({
      findings: [],
      proofs: [{ contract, test, guard: false }],
      red: [test],
    });
  });

  test('an older namesake elsewhere counts only through covers, and then as a guard', () => {
    const now = ran([failed(ADDS)], { partial: true });
    const contracts = ['adds', 'older'];
    expect(judge(now, { contracts }).findings).toMatchObject([
      { rule: 'missing-test', message: expect.stringContaining(`The older ${OLD} counts only if`) },
    ]);
    const verdict = judge(now, { contracts, covers: [{ contract: 'older', test: OLD }] });
    expect(verdict).toMatchObject({
      findings: [],
      proofs: [{ guard: false }, { test: { name: 'older' }, guard: true }],
    });
  });

  test('covers that points at nothing is named', () => {
    const { findings } = judge(ran([failed(ADDS)]), { contracts: ['x'], covers: [{ contract: 'x', test: 'ghost' }] });
    expect(findings).toMatchObject([{ rule: 'missing-test', message: expect.stringContaining('"ghost"') }]);
  });

  test('a row of a table proves its contract, or its table does while the package does not compile', () => {
    const table = {
      contracts: ['x'],
      covers: [{ contract: 'x', test: 'TestAdd/below zero' }],
      written: [declared('a_test.go > TestAdd')],
    };
    const row = 'a_test.go > m > TestAdd > below_zero';
    const rows = ran([failed('a_test.go > m > TestAdd'), failed(row)], { runners: ['go'] });
    expect(judge(rows, table).proofs.map(({ test }) => testLabel(test))).toEqual([row]);
    const uncompiled = ran([], {
      runners: ['go'],
      loadFailures: [{ folder: '.', cause: 'missing-code', message: '' }],
    });
    expect(judge(uncompiled, table)).toMatchObject({
      findings: [],
      proofs: [{ test: { name: 'TestAdd' }, guard: false }],
    });
  });

  test('a row added to data, with no test edited, is red', () => {
    const verdict = judge(ran([passed(OLD), failed('old.test.js > adds')]), { written: [] });
    expect(verdict).toMatchObject({ findings: [], red: [{ name: 'adds' }] });
  });

  test('with nothing red the work goes back, unless it may be green', () => {
    expect(rulesOf(judge(ran([passed(ADDS)])))).toEqual(['nothing-red']);
    expect(judge(ran([passed(ADDS)]), { mayBeGreen: true })).toMatchObject({
      findings: [],
      proofs: [{ guard: true }],
      red: [],
    });
  });

  test('a fix needs a new failure: an old one is not enough', () => {
    const now = ran([failed(OLD), passed(ADDS)]);
    expect(rulesOf(judge(now, { contracts: [], before: [ran([failed(OLD)])] }))).toEqual(['nothing-red']);
    expect(rulesOf(judge(now, { contracts: [], before: [] }))).toEqual(['nothing-red']);
    expect(rulesOf(judge(ran([failed(ADDS)]), { contracts: [] }))).toEqual([]);
  });
});

describe('the reason for failing', () => {
  test.each([
    ['missing code', ran([], unloaded('missing-code')), []],
    ['an assertion that quotes a timeout', ran([failed(ADDS, 'AssertionError: Test timed out in 5ms')]), []],
    ['a broken file', ran([], unloaded('broken')), ['broken-test']],
    ['another file newly broken', ran([failed(ADDS)], unloaded('broken', 'old.test.js')), ['broken-test']],
    ['a skip', ran([skipped(ADDS)]), ['skipped']],
    ['a timeout', ran([failed(ADDS, 'Error: Test timed out in 5000ms.')]), ['hang']],
    ['an exit', ran([failed(ADDS, 'SystemExit: 0')]), ['incomplete']],
    ['a forgotten import', ran([failed(ADDS, 'ReferenceError: expect is not defined')]), ['broken-test']],
    ['an unknown name', ran([failed(ADDS, 'ReferenceError: add is not defined')]), ['unknown-name?']],
    ['a file that is not run', ran([passed(OLD)]), ['not-run']],
    ['no test command', [], ['no-test-command']],
    ['no test script', unknown(1, 'npm error Missing script: "test"'), ['no-test-command']],
    ['a compiler that misses a symbol', unknown(2, "error TS2305: no exported member 'add'"), []],
    ['a compiler that cannot parse', unknown(2, "error TS1005: ',' expected"), ['broken-test']],
    ['a runner that no longer reports', unknown(0), ['incomplete']],
  ])('%s', (_, now, rules) => {
    expect(rulesOf(judge(now))).toEqual(rules);
  });

  test('a broken file is named with its line', () => {
    expect(judge(ran([], unloaded('broken'))).findings).toMatchObject([{ file: 'a.test.js', line: 7 }]);
  });

  test('a file that was broken already is not blamed', () => {
    const old = unloaded('broken', 'old.test.js');
    expect(rulesOf(judge(ran([failed(ADDS)], old), { before: [ran([], old)] }))).toEqual([]);
  });

  test('the runner overrules the parser', () => {
    expect(rulesOf(judge(ran([failed(ADDS)]), { unparsable: [{ file: 'a.test.js', line: 1 }] }))).toEqual([]);
  });

  test.each([
    ['inverted', 'inverted'],
    ['skip', 'skipped'],
    ['only', 'focused'],
  ])('the marker %s shows in a file that does not load', (marker, rule) => {
    expect(rulesOf(judge(ran([], unloaded('missing-code')), { written: [declared(ADDS, { marker })] }))).toEqual([
      rule,
    ]);
  });

  test.each([
    ['src/lib.rs > refuses', failed, []],
    ['CalcTest.java > refuses', failed, []],
    ['src/lib.rs > refuses', passed, ['inverted']],
    ['test_a.py > refuses', failed, ['inverted']],
  ])(
    'a marker that expects an error is red where the error is not yet the right one: %s, case %#',
    (label, result, rules) => {
      const written = [declared(label, { marker: 'inverted' })];
      expect(rulesOf(judge(ran([result(label)]), { contracts: ['refuses'], written }))).toEqual(rules);
    },
  );

  test('a helper that was taken for a test does not block', () => {
    const written = [declared(ADDS), declared('a.test.js > helper')];
    expect(rulesOf(judge(ran([failed(ADDS)]), { written }))).toEqual(['not-run?']);
  });
});

describe('an unknown runner', () => {
  const before = [unknown(0)];
  test.each([
    [unknown(1, 'FAIL adds'), []],
    [unknown(0), ['nothing-red']],
    [unknown(127), ['no-test-command']],
    [unknown(2, 'a.test.sh: line 3: syntax error near'), ['broken-test']],
    [unknown(null, '', { timedOut: true }), ['hang']],
  ])('case %#', (now, rules) => {
    expect(rulesOf(judge(now, { before }))).toEqual(rules);
  });

  test('takes names from the source', () => {
    expect(judge(unknown(1), { before }).red).toEqual([parseTestLabel(ADDS)]);
  });
});
