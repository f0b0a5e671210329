import { readdirSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { describe, expect, test } from 'vitest';
import { runSuite } from '../../src/test-runners/run-suite.ts';
import { project, run } from './support.ts';

const HEAD = "import { describe, test } from 'node:test';\nimport assert from 'node:assert';\n";
const PASSING = { 'a.test.mjs': `${HEAD}test('ok', () => {});` };

describe('node:test', () => {
  test('reports each test, and the files that do not load', async () => {
    const root = project({
      'a.test.mjs': `${HEAD}describe('s', () => { test('ok', () => {}); test('bad', () => assert.equal(1, 2)); });
        test('parent', (t) => t.test('child', () => {})); test.todo('todo', () => assert.fail());`,
      'b.test.mjs': `${HEAD}import './missing.mjs';`,
    });
    const result = await run(root, 'node --test');
    expect(result).toMatchObject({
      runners: ['node:test'],
      exitCode: 1,
      incomplete: undefined,
      failedElsewhere: false,
    });
    expect(result.statuses).toEqual({
      's > ok': 'passed',
      's > bad': 'failed',
      parent: 'passed',
      'parent > child': 'passed',
      todo: 'skipped',
    });
    expect(result.tests[1]).toMatchObject({ file: 'a.test.mjs', line: 3, message: expect.stringContaining('1 == 2') });
    expect(result.loadFailures).toMatchObject([{ file: 'b.test.mjs', cause: 'missing-code' }]);
  });

  test.each([
    'node a.test.mjs',
    'node --test --test-reporter=dot',
    `'${process.execPath}' --test --test-reporter=dot`,
    'node --test --watch',
    'NODE_OPTIONS=--no-warnings node --test',
    'true && node --test | cat',
  ])('reports under `%s`', async (command) => {
    const result = await run(project(PASSING), command, { env: { NODE_TEST_CONTEXT: 'child-v8' } });
    expect(result).toMatchObject({ exitCode: 0, incomplete: undefined, tests: [{ name: 'ok', file: 'a.test.mjs' }] });
  });

  test("`only` never runs a file that the project's command leaves out", async () => {
    const root = project({ ...PASSING, 'b.test.mjs': `${HEAD}test('b', () => {});` });
    expect(await run(root, 'node --test a.test.mjs', { only: ['b.test.mjs'] })).toMatchObject({
      partial: true,
      tests: [],
    });
  });

  test('a folder of tests that does not exist yet holds no tests', async () => {
    expect(await run(project({}), 'node --test test/*.js')).toMatchObject({
      runners: ['node:test'],
      incomplete: undefined,
      failedElsewhere: false,
    });
  });

  test('tests see the environment without the hooks', async () => {
    const check =
      "assert.equal(process.env.NODE_OPTIONS, '--no-warnings'); assert.doesNotMatch(JSON.stringify(process.env), /runtime.python|TEST_RUN|SHIMMED/)";
    const root = project({ 'a.test.mjs': `${HEAD}test('clean', () => { ${check} });` });
    expect((await run(root, 'node --test', { env: { NODE_OPTIONS: '--no-warnings' } })).statuses).toEqual({
      clean: 'passed',
    });
  });
});

test('each command has its folder and its result, and nothing is left behind', async () => {
  const root = project({ 'web/a.test.mjs': PASSING['a.test.mjs'] });
  const before = readdirSync(tmpdir());
  const commands = [{ run: 'node --test', cwd: 'web' }, { run: 'echo no; exit 3' }, { run: 'true', cwd: 'absent' }];
  expect(await runSuite({ root, commands, env: process.env, timeoutMs: 60_000 })).toMatchObject([
    { tests: [{ file: 'web/a.test.mjs' }] },
    { runners: [], exitCode: 3, output: 'no' },
    { exitCode: null, output: 'The folder absent does not exist.' },
  ]);
  expect(readdirSync(tmpdir())).toEqual(before);
});

test('a make target that runs nothing is no evidence', async () => {
  const { incomplete } = await run(project({ Makefile: 'test:\n\tfalse\n', 'test/a': '' }), 'make test');
  expect(incomplete).toContain('.PHONY');
});

test('an abort ends the run with its reason', async () => {
  await expect(run(project({}), 'sleep 60', { signal: AbortSignal.timeout(100) })).rejects.toThrow(/timeout/);
});
