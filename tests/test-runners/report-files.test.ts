import { describe, expect, test } from 'vitest';
import { project, run } from './support.ts';

const fromFile = (text) =>
  run(project({ saved: text }), { run: 'mkdir -p a/out; cp saved a/out/r.xml', report: '**/out/*.xml' });
const fromStdout = (text) => run(project({ saved: text }), { run: 'cat saved', report: 'stdout' });

const SUREFIRE = `<?xml version="1.0"?><testsuite name="com.x.CalcTest">
  <testcase classname="com.x.CalcTest" name="adds"><flakyFailure/></testcase>
  <testcase classname="com.x.CalcTest$Ints" name="rounds"><failure message="wanted 3" type="AssertionError"/></testcase>
  <testcase classname="com.x.CalcTest" name="throws"><error message="boom">&#27;[31mboom</error></testcase>
  <testcase classname="com.x.CalcTest" name="later"><skipped/></testcase>
</testsuite>`;

describe('JUnit XML', () => {
  test('is found among the other lines of the output', async () => {
    const { tests, incomplete } = await fromStdout(`> calc@1.0.0 test\n\n${SUREFIRE}\nDone in 1s\n`);
    expect([tests.length, incomplete]).toEqual([4, undefined]);
  });

  test('gives classes, statuses and messages', async () => {
    const { statuses, tests, runners, incomplete } = await fromFile(SUREFIRE);
    expect({ runners, incomplete, message: tests[1].message }).toEqual({
      runners: ['junit'],
      message: 'AssertionError: wanted 3',
    });
    expect(statuses).toEqual({
      'com > x > CalcTest > adds': 'passed',
      'com > x > CalcTest > Ints > rounds': 'failed',
      'com > x > CalcTest > throws': 'failed',
      'com > x > CalcTest > later': 'skipped',
    });
  });

  test.each([
    ['classname="N.Calc" name="N.Calc.Adds"', { suites: ['N', 'Calc'], name: 'Adds' }],
    ['classname="spec.a_spec" name="Calc adds" file="./spec/a_spec.rb"', { name: 'Calc adds', file: 'spec/a_spec.rb' }],
    ['classname="t/a.test.ts" name="calc &gt; adds"', { suites: ['calc'], name: 'adds', file: 't/a.test.ts' }],
  ])('reads %s', async (attributes, ref) => {
    expect(
      (await fromFile(`<testsuites><testsuite><testcase ${attributes}/></testsuite></testsuites>`)).tests,
    ).toMatchObject([ref]);
  });

  test('a file from an earlier run does not count', async () => {
    const result = await run(project({ 'r.xml': SUREFIRE }), { run: 'true', report: 'r.xml' });
    expect(result).toMatchObject({ runners: [], tests: [], incomplete: 'nothing new was written to r.xml' });
  });

  test('the same content, written again, counts', async () => {
    const root = project({ 'r.xml': SUREFIRE, saved: SUREFIRE });
    expect(await run(root, { run: 'sleep 0.05; cp saved r.xml; exit 1', report: 'r.xml' })).toMatchObject({
      tests: { length: 4 },
      failedElsewhere: false,
    });
  });

  test('a file that is cut short is incomplete', async () => {
    expect((await fromFile(SUREFIRE.slice(0, 200))).incomplete).toContain('a/out/r.xml is not well-formed XML');
  });
});

describe('TAP', () => {
  test('gives subtests, directives and diagnostics', async () => {
    const lines = [
      '# Subtest: calc',
      '    ok 1 - adds \\#1',
      '    not ok 2 - rounds',
      '      ---',
      '      ok: no',
      '      ...',
      '    1..2',
      'not ok 1 - calc',
      'ok 2 # SKIP',
      'not ok 3 - later # todo soon',
      '1..3',
    ];
    const { statuses, tests, incomplete } = await fromStdout(lines.join('\n'));
    expect(statuses).toEqual({
      'calc > adds #1': 'passed',
      'calc > rounds': 'failed',
      calc: 'failed',
      '': 'skipped',
      later: 'skipped',
    });
    expect([tests[1].message, incomplete]).toEqual(['ok: no', undefined]);
  });

  test("groups tape's assertions under their test", async () => {
    const { statuses } = await fromStdout('TAP version 13\n# adds\nok 1 equal\nnot ok 2 same\n1..2\n');
    expect(statuses).toEqual({ 'adds > equal': 'passed', 'adds > same': 'failed' });
  });

  test('reads coloured lines, and titles with trailing spaces', async () => {
    const { statuses } = await fromStdout('# adds \n\x1b[32mok 1 equal\x1b[0m\n1..1\n');
    expect(statuses).toEqual({ 'adds > equal': 'passed' });
  });

  test('reads every stream of a command that prints several', async () => {
    const { statuses, incomplete } = await fromStdout(
      'ok 1 - a\n1..1\n50%\r100%\nTAP version 13\nnot ok 1 - b\n1..1\n',
    );
    expect([statuses, incomplete]).toEqual([{ a: 'passed', b: 'failed' }, undefined]);
  });

  test('keeps diagnostics that are not valid YAML', async () => {
    const { tests } = await fromStdout('not ok 1 - a\n  ---\n  actual: a: [\n  ...\n1..1\n');
    expect(tests[0].message).toBe('actual: a: [');
  });

  test.each([
    ['1..2\nok 1\n', 'plans 2 tests and holds 1'],
    ['ok 1\n', 'has no plan'],
    ['1..1\nok 1\nBail out! no database\n', 'no database'],
  ])('%j is incomplete', async (text, why) => {
    expect((await fromStdout(text)).incomplete).toContain(why);
  });
});
