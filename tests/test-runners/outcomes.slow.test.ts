import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { judgeGreen } from '../../src/gates/green/index.ts';
import { judgeRed } from '../../src/gates/red/index.ts';
import { judgeBaseline } from '../../src/gates/results/baseline.ts';
import { judgeProbe } from '../../src/gates/results/probe.ts';
import { runProcess } from '../../src/system/process.ts';
import { writeFiles } from '../support/repository.ts';
import { describeWith } from '../support/runners.ts';
import { DIALECTS, SKIP } from './dialects.ts';
import { project, run } from './support.ts';

for (const dialect of DIALECTS) {
  const { name, command, base, path, title, file, pass, fail } = dialect;
  const old = { [path('old')]: file({ older: pass }) };
  const declared = (word) => ({
    name: title(word),
    suites: [],
    file: path('new'),
    line: 1,
    endLine: 1,
    fingerprint: word,
  });
  const rulesOf = ({ findings }) => findings.filter(({ certain }) => certain).map(({ rule }) => rule);

  describeWith(name, name, () => {
    let baseline;

    /** Adds a test file to a passing project, and puts the run to all three gates. */
    async function outcome(tests, { top, ...options } = {}) {
      baseline ??= await run(project({ ...base, ...old }, name), command);
      const result = await run(project({ ...base, ...old, [path('new')]: file(tests, top) }, name), command, options);
      const written = Object.keys(tests).map(declared);
      const runs = { before: [baseline], now: [result] };
      const red = judgeRed({
        ...runs,
        contracts: Object.keys(tests),
        covers: [],
        written,
        existing: [],
        unparsable: [],
        mayBeGreen: false,
      });
      const green = judgeGreen({ ...runs, required: written, removedByRed: [], filesOfRed: [], mayFindNoTests: false });
      const probe = judgeProbe({ file: path('new'), declared: written, now: [result] }).verdict;
      return { result, red: rulesOf(red), seenRed: red.red.length, green: rulesOf(green), probe };
    }

    test('a pass is green', async () => {
      expect(await outcome({ adds: pass })).toMatchObject({
        result: { runners: [name], exitCode: 0, incomplete: undefined, partial: false, loadFailures: [] },
        red: ['nothing-red'],
        green: [],
        probe: 'passed',
      });
      expect(judgeBaseline([baseline])).toEqual({ passed: 1, failed: 0, skipped: 0, weak: false });
    });

    test('a failed assertion is red, with its file and message', async () => {
      const seen = await outcome({ adds: fail, holds: pass });
      expect(seen).toMatchObject({
        result: { failedElsewhere: false, incomplete: undefined },
        red: [],
        seenRed: 1,
        green: ['failing'],
        probe: 'failed',
      });
      expect(seen.result.exitCode).toBeGreaterThan(0);
      expect(seen.result.tests.filter(({ status }) => status === 'failed')).toMatchObject([
        { name: title('adds'), file: path('new'), message: expect.stringMatching(/4|Assert/) },
      ]);
    });

    test('each test of a bare signature fails by name', async () => {
      const seen = await outcome({ one: dialect.stub, two: pass, three: dialect.stub });
      expect(seen).toMatchObject({ red: [], seenRed: 2, green: ['failing', 'failing'] });
    });

    test('a missing module is red, and proves nothing as a probe', async () => {
      expect(await outcome({ adds: pass }, { top: dialect.missingModule })).toMatchObject({
        result: { loadFailures: [{ file: path('new'), cause: 'missing-code' }] },
        red: [],
        seenRed: 1,
        green: ['load-failure'],
        probe: 'inconclusive',
      });
    });

    test('a missing symbol is red, and proves nothing as a probe', async () => {
      const { top, body } = dialect.missingSymbol;
      const seen = await outcome({ adds: body }, { top });
      expect(seen).toMatchObject({ red: [], seenRed: 1, probe: 'inconclusive' });
      expect(seen.green).toHaveLength(1);
    });

    test('a syntax error is not red', async () => {
      expect(await outcome({ adds: 'x = = (' })).toMatchObject({
        result: { loadFailures: [{ file: path('new'), cause: 'broken' }] },
        red: ['broken-test'],
        green: ['load-failure'],
        probe: 'inconclusive',
      });
    });

    test('a skipped test is neither red nor green', async () => {
      expect(await outcome({ adds: SKIP })).toMatchObject({
        result: { exitCode: 0 },
        red: ['skipped'],
        green: ['skipped'],
        probe: 'inconclusive',
      });
    });

    test('a test that exits with 0 is neither red nor green', async () => {
      const { red, green, probe } = await outcome({ exits: dialect.exit, later: pass });
      expect(red).not.toEqual([]);
      expect(green).not.toEqual([]);
      expect(probe).toBe('inconclusive');
    });

    test('an exit with 0 does not hide an earlier failure', async () => {
      const files = { ...base, [path('new')]: file({ a_fails: fail, b_exits: dialect.exit }) };
      const now = [await run(project(files, name), command)];
      const verdict = judgeGreen({
        before: [],
        now,
        required: [declared('a_fails')],
        removedByRed: [],
        filesOfRed: [],
        mayFindNoTests: true,
      });
      expect(rulesOf(verdict)).not.toEqual([]);
    });

    test('a busy loop ends at the deadline', async () => {
      expect(await outcome({ spins: dialect.loop }, { timeoutMs: 4000 })).toMatchObject({
        result: { timedOut: true },
        red: ['hang'],
        green: ['hang'],
        probe: 'inconclusive',
      });
    });

    // Playwright's workers ignore the signal.
    if (name !== 'playwright')
      test("a test has not failed if the deadline's signal reaches it before its runner", async () => {
        const exec = async (spec) => ({ ...(await runProcess(spec)), ending: 'deadline' });
        const { result, ...verdicts } = await outcome({ spins: dialect.terminate }, { exec });
        expect(result.tests.filter(({ status }) => status === 'failed')).toEqual([]);
        expect(verdicts).toMatchObject({ red: ['hang'], green: ['hang'], probe: 'inconclusive' });
      });

    test('a file without tests holds no passed test', async () => {
      const { tests } = await run(project({ ...base, [path('new')]: file({}) }, name), command);
      expect(tests).toEqual([]);
    });

    test('no tests at all is no obstacle, and is green only where allowed', async () => {
      const now = [await run(project(base, name), command)];
      expect(judgeBaseline(now)).toEqual({ passed: 0, failed: 0, skipped: 0, weak: false });
      const green = (mayFindNoTests) =>
        rulesOf(judgeGreen({ before: now, now, required: [], removedByRed: [], filesOfRed: [], mayFindNoTests }));
      expect([green(true), green(false)]).toEqual([[], ['no-tests']]);
    });

    test('`only` runs the files concerned', async () => {
      const { result, green } = await outcome({ adds: pass }, { only: [path('new')] });
      expect(result).toMatchObject({ partial: true, exitCode: 0, tests: [{ name: title('adds') }] });
      expect(green).toEqual([]);
    });

    test('a runner that a test starts fails as usual, and stays out of the report', async () => {
      const inner = project({ ...base, [path('inner')]: file({ inner: fail }) }, name);
      const { result, green } = await outcome({ spawns: dialect.spawn(`cd '${inner}' && ${command}`) });
      expect(result.tests.map((entry) => entry.name).sort()).toEqual([title('older'), title('spawns')]);
      expect(green).toEqual([]);
    });

    test('behind make and a script, a failure stops what follows, and a later runner still reports', async () => {
      const later = "require('node:test').test('later', () => {});";
      const files = { [path('new')]: file({ adds: fail }), Makefile: '.PHONY: test\ntest:\n\t./check.sh\n' };
      const root = project({ ...base, ...old, ...files, 'later.cjs': later }, name);
      writeFiles(root, { 'check.sh': `#!/bin/sh\n${command} && node --test later.cjs && touch published\n` });
      const result = await run(root, 'make test');
      expect(result).toMatchObject({ failedElsewhere: false, unreached: [{ command: 'touch published' }] });
      expect(result.tests.map(({ status }) => status).sort()).toEqual(['failed', 'passed', 'passed']);
      expect(existsSync(join(root, 'published'))).toBe(false);
    });
  });
}
