import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { judgeGreen, judgeGreenTwice } from '../../src/gates/green/index.ts';
import { judgeRed } from '../../src/gates/red/index.ts';
import { judgeBaseline } from '../../src/gates/results/baseline.ts';
import { endsWithRunners, stepsOf } from '../../src/test-runners/steps.ts';
import { declared, rulesOf } from '../gates/suite-results.ts';
import { project, run } from './support.ts';

const js = (tests) =>
  Object.entries(tests)
    .map(([name, holds]) => `require('node:test').test('${name}', () => require('assert').ok(${holds}));`)
    .join('\n');
const python = (name, holds) =>
  `import os, unittest\nclass T(unittest.TestCase):\n    def ${name}(self): self.assertTrue(${holds})\n`;
const PUBLISH = { publish: '#!/bin/sh\ntouch "$(dirname "$0")/published"\n' };
const manifest = (scripts) => ({ 'package.json': JSON.stringify({ scripts }) });
const isPublished = (root) => existsSync(join(root, 'published'));

describe('after a failing runner', () => {
  const API = 'cd api && MODE=test python3 -m unittest';
  const FILES = { ...PUBLISH, 'a.test.js': js({ a: false }), 'api/test_b.py': python('test_b', 'os.environ["MODE"]') };

  test.each([
    [`node --test && (${API}) && ./publish`, {}],
    ['npm test', manifest({ test: 'npm run js && npm run py', js: 'node --test', py: API, posttest: './publish' })],
    ['make test', { Makefile: `test: js\n\t@${API}\n\t./publish\n\njs:\n\tnode --test\n` }],
    [
      'sh all.sh',
      {
        'all.sh':
          "set -e\nexport MODE=test # it's needed\nnode --test\necho next\ncd api\npython3 -m unittest\n../publish",
      },
    ],
  ])('`%s` runs the next runner, and nothing else', async (command, files) => {
    const root = project({ ...FILES, ...files });
    const result = await run(root, command);
    expect(result.statuses).toEqual({ a: 'failed', 'T > test_b': 'passed' });
    expect(result).toMatchObject({ failedElsewhere: false, unreached: [{ hasTests: false }] });
    expect(isPublished(root)).toBe(false);
  });

  test.each([
    `node --test && ./publish && ${API}`,
    `node --test && { ./publish; ${API}; }`,
    `if node --test; then ./publish && ${API}; else exit 1; fi`,
    'node --test && python3 -m unittest $(./publish)',
    'node --test && python3 -m unittest "$(./publish)"',
    'node --test && python3 -m unittest | ./publish',
    'node --test && export A="`./publish`" && python3 -m unittest',
    'node --test && node --no-warnings publish.js --test',
  ])('`%s` runs no more', async (command) => {
    const root = project({ ...FILES, 'publish.js': "require('fs').writeFileSync('published', '')" });
    expect((await run(root, command)).statuses).toEqual({ a: 'failed' });
    expect(isPublished(root)).toBe(false);
  });
});

test('a few passing tests do not set off what follows the suite', async () => {
  const root = project({ ...PUBLISH, 'a.test.js': js({ a: false }), 'b.test.js': js({ b: true }) });
  const result = await run(root, 'node --test && ./publish', { only: ['b.test.js'] });
  expect([result.partial, isPublished(root)]).toEqual([false, false]);
});

test.each([
  ['tsc && npx vitest run --coverage', true],
  ['uv run --extra dev python -m pytest -q && cargo +nightly test', true],
  ['cross-env CI=1 c8 node --import tsx --test', true],
  ['pnpm --recursive test', true],
  ['turbo run test --filter=a', true],
  ['turbo run test publish', false],
  ['pnpm -r release', false],
  ['vitest && eslint .', false],
  ['node run-all.js', false],
])('whether `%s` may be narrowed: %s', (command, expected) => {
  const root = project({
    'a/package.json': manifest({ test: 'jest', release: 'jest && npm publish' })['package.json'],
  });
  expect(endsWithRunners(stepsOf(command, root))).toBe(expected);
});

describe('the gates', () => {
  const OLD = { 'old.test.js': js({ one: true, two: true }), 'test_old.py': python('test_old', 'True') };
  const written = [declared('new.test.js > adds'), declared('test_new.py > T > test_adds')];
  const added = (holds) => ({ 'new.test.js': js({ adds: holds }), 'test_new.py': python('test_adds', Number(holds)) });
  const suite = async (command, files) => [await run(project({ ...OLD, ...files }), command)];
  const expected = (before) => ({ before, required: written, removedByRed: [], filesOfRed: [], mayFindNoTests: false });
  const CHAIN = 'node --test && python3 -m unittest';
  const WITH_BUILD = 'node --test && touch built && python3 -m unittest';
  const BROKEN = { 'broken.test.js': js({ broken: false }) };

  test.each([
    [CHAIN, {}, ['failing', 'failing']],
    [CHAIN, BROKEN, ['failing', 'failing']],
    [WITH_BUILD, {}, ['failing']],
    ['node --test || exit 1; python3 -m unittest', {}, ['failing']],
  ])('judge red and green under `%s` (%#)', async (command, files, refusals) => {
    const before = await suite(command, files);
    expect(judgeBaseline(before).obstacle).toBeUndefined();
    const now = await suite(command, { ...files, ...added(false) });
    const contracts = ['adds', 'test_adds'];
    const red = judgeRed({ before, now, contracts, covers: [], written, existing: [], unparsable: [] });
    expect([rulesOf(red), red.red.length]).toEqual([[], 2]);
    expect(rulesOf(judgeGreen({ ...expected(before), now }))).toEqual(refusals);
    const green = await suite(command, { ...files, ...added(true) });
    expect(rulesOf(judgeGreen({ ...expected(before), now: green }))).toEqual([]);
  });

  test('see a regression behind a test that already fails', async () => {
    const now = await suite(CHAIN, { ...BROKEN, ...added(true), 'test_old.py': python('test_old', 'False') });
    expect(rulesOf(judgeGreen({ ...expected(await suite(CHAIN, BROKEN)), now }))).toEqual(['regression']);
  });

  test('refuse a baseline at which a failure keeps a runner from starting', async () => {
    expect(judgeBaseline(await suite(WITH_BUILD, BROKEN)).obstacle).toContain('keeps `python3 -m unittest` from');
  });

  test("judge a later runner's results when a flaky test had kept it from starting", async () => {
    const first = await suite(WITH_BUILD, { ...added(true), 'old.test.js': js({ one: false, two: true }) });
    const again = () => suite(WITH_BUILD, { ...added(true), 'test_new.py': python('test_adds', 'False') });
    const verdict = await judgeGreenTwice(expected(await suite(WITH_BUILD, {})), first, again);
    expect([rulesOf(verdict), verdict.flaky]).toEqual([['failing'], ['old.test.js > one']]);
  });
});
