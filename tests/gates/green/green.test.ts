import { describe, expect, test } from 'vitest';
import { forgiveFlaky, judgeGreen } from '../../../src/gates/green/index.ts';
import { parseTestLabel } from '../../../src/gates/results/test-names.ts';
import { declared, failed, passed, ran, rulesOf, skipped, unknown } from '../suite-results.ts';

const NEW = 'a.test.js > adds';
const OLD = 'old.test.js > older';

const judge = (now, more = {}) =>
  judgeGreen({
    required: [parseTestLabel(NEW)],
    before: [ran([passed(OLD)])],
    now: [now].flat(),
    removedByRed: [],
    filesOfRed: [],
    mayFindNoTests: false,
    ...more,
  });
const both = [passed(NEW), passed(OLD)];

test.each([
  ['all pass', ran(both), []],
  ['a required test fails', ran([failed(NEW), passed(OLD)]), ['failing']],
  ['it fails under exit 0', ran([failed(NEW), passed(OLD)], { exitCode: 0 }), ['failing']],
  ['it is skipped', ran([skipped(NEW), passed(OLD)]), ['skipped']],
  ['a namesake stands in', ran([passed('b.test.js > adds'), passed(OLD)]), ['not-run']],
  ['an older test fails', ran([passed(NEW), failed(OLD)]), ['regression']],
  ['an older test is skipped', ran([passed(NEW), skipped(OLD)]), ['skipped']],
  ['an older test is gone', ran([passed(NEW)]), ['gone']],
  ['an older test has moved', ran([passed(NEW), passed('b.test.js > group > older')]), []],
  ['it has moved and is skipped', ran([passed(NEW), skipped('b.test.js > older')]), ['skipped']],
  ['an added test fails', ran([...both, failed('b.test.js > extra')]), ['regression']],
  ['something else fails the command', ran(both, { exitCode: 1 }), ['exit-code']],
  ['the report is incomplete', ran([passed(NEW)], { incomplete: 'cut short' }), ['incomplete']],
  ['the report has vanished', unknown(0), ['incomplete']],
  ['a compiler stops the runner', unknown(2), ['exit-code']],
  ['the command is gone', unknown(127), ['no-test-command']],
  ['it hangs after its report', ran(both, { timedOut: true, exitCode: null }), ['hang']],
  [
    'an older file does not load',
    ran([passed(NEW)], { loadFailures: [{ file: 'old.test.js', cause: 'broken', message: '' }] }),
    ['load-failure'],
  ],
  ['a partial run leaves out older tests', ran([passed(NEW)], { partial: true }), []],
  ['a partial run leaves out a required file', ran([passed(OLD)], { partial: true }), []],
  ['a partial run misses a test of its own file', ran([passed('a.test.js > other')], { partial: true }), ['not-run']],
])('%s', (_, now, rules) => {
  expect(rulesOf(judge(now))).toEqual(rules);
});

describe('the past', () => {
  const before = [ran([failed(OLD), skipped('old.test.js > later')])];

  test('what failed or was skipped is not blamed', () => {
    expect(rulesOf(judge(ran([passed(NEW), failed(OLD), skipped('old.test.js > later')]), { before }))).toEqual([]);
  });

  test('a skipped test that now runs has to pass', () => {
    expect(rulesOf(judge(ran([passed(NEW), failed(OLD), failed('old.test.js > later')]), { before }))).toEqual([
      'regression',
    ]);
  });

  test('in an adapted file, each new title may stand for one that is gone', () => {
    const rows = (...ids) => ids.map((id) => passed(`old.test.js > row[${id}]`));
    const past = { before: [ran(rows('a', 'b'))], adaptedFiles: ['old.test.js'] };
    const { findings } = judge(ran([passed(NEW), ...rows('c')]), past);
    expect(findings).toMatchObject([
      { rule: 'gone', certain: false },
      { rule: 'gone', certain: true },
    ]);
  });

  test('an old failure does not cover for another step of the command', () => {
    expect(rulesOf(judge(ran([passed(NEW), failed(OLD)], { failedElsewhere: true }), { before }))).toEqual([
      'exit-code',
    ]);
  });

  test('a required test must pass even if it failed before', () => {
    expect(rulesOf(judge(ran([failed(NEW)]), { before: [ran([failed(NEW)])] }))).toEqual(['failing']);
  });

  test('a namesake that was always there does not hide a loss', () => {
    const twin = passed('b.test.js > older');
    expect(rulesOf(judge(ran([passed(NEW), twin]), { before: [ran([passed(OLD), twin])] }))).toEqual(['gone']);
    expect(rulesOf(judge(ran(both), { before: [ran([passed(OLD), passed(OLD)])] }))).toEqual(['gone']);
  });

  test('a title with a time in it is the same test', () => {
    const now = ran([passed(NEW), passed('b.js > at 1766660000999')]);
    expect(rulesOf(judge(now, { before: [ran([passed('b.js > at 1766660000123')])] }))).toEqual([]);
  });

  test('red may remove a test, with its subtests, but nobody may skip one', () => {
    const withRows = { before: [ran([passed(OLD), passed(`${OLD} > row`)])], removedByRed: [declared(OLD)] };
    expect(rulesOf(judge(ran([passed(NEW)]), withRows))).toEqual([]);
    expect(rulesOf(judge(ran([passed(NEW)]), { filesOfRed: ['old.test.js'] }))).toEqual([]);
    expect(rulesOf(judge(ran([passed(NEW), skipped(OLD)]), { filesOfRed: ['old.test.js'] }))).toEqual(['skipped']);
  });

  test('each command is judged apart', () => {
    const under = (run, ...tests) => ran(tests, { command: { run } });
    const past = { before: [under('sqlite', failed(OLD)), under('postgres', passed(OLD))] };
    expect(rulesOf(judge([under('sqlite', ...both), under('postgres', failed(OLD))], past))).toEqual(['regression']);
    expect(rulesOf(judge([under('sqlite', ...both), under('postgres')], past))).toEqual(['gone']);
  });
});

test('under an unknown runner the exit code decides', () => {
  expect(rulesOf(judge(unknown(0), { before: [unknown(0)] }))).toEqual([]);
  expect(rulesOf(judge(unknown(1), { before: [unknown(1)] }))).toEqual(['exit-code']);
});

test('a JUnit report that may hold the test under a display name leaves it to the reviewer', () => {
  const junit = (...tests) => ran(tests, { runners: ['junit'], command: { run: 'gradle test', report: '*.xml' } });
  const past = { before: [junit(passed('* > Calc > older'))], required: [parseTestLabel('Calc.java > Calc > adds')] };
  expect(rulesOf(judge(junit(passed('* > Calc > older'), passed('* > Calc > 1 + 2 is 3')), past))).toEqual([
    'not-run?',
  ]);
  expect(rulesOf(judge(junit(passed('* > Calc > older')), past))).toEqual(['not-run']);
});

test('a finding gives the place and the message', () => {
  const { findings } = judge(ran([failed(NEW, 'wanted 3\n at a.test.js:12:4'), passed(OLD)]));
  expect(findings).toMatchObject([{ file: 'a.test.js', line: 12, message: expect.stringContaining('wanted 3') }]);
});

test('many failures make few findings', () => {
  const many = Array.from({ length: 500 }, (_, index) => failed(`b.test.js > ${index}`));
  const { findings, regressions } = judge(ran([...both, ...many]));
  expect(regressions).toHaveLength(500);
  expect(findings).toHaveLength(9);
  expect(findings.at(-1).message).toBe('There are 492 more findings like these, in b.test.js.');
});

describe('a second run', () => {
  const first = [ran([passed(NEW), failed(OLD)])];
  const { regressions } = judge(first);

  test('forgives an outsider that passes', () => {
    const { result, flaky } = forgiveFlaky(first, [ran(both)], regressions);
    expect(flaky).toEqual([parseTestLabel(OLD)]);
    expect(rulesOf(judge(result))).toEqual([]);
  });

  test.each([[failed(OLD)], [skipped(OLD)], [passed('b.test.js > older')]])('forgives nothing else: %#', (again) => {
    expect(forgiveFlaky(first, [ran([passed(NEW), again])], regressions)).toEqual({ result: first, flaky: [] });
  });

  test('keeps the failure of a step that only now had its turn', () => {
    const { result } = forgiveFlaky(first, [ran(both, { exitCode: 2, failedElsewhere: true })], regressions);
    expect(rulesOf(judge(result))).toEqual(['exit-code']);
  });
});
