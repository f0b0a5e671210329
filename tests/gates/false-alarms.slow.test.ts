import { spawnSync } from 'node:child_process';
import { cpSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { folder } from '../support/repository.ts';

const run = (...args) => spawnSync(process.execPath, ['scripts/false-alarms.mjs', ...args], { encoding: 'utf8' });

const NO_ALARM = /^\S+: \d+ changes, [1-9]\d* lines, .* 0 certain\n$/;

test.each(['execa', 'commander', 'yaml', 'picomatch', 'diff', 'fast-check', 'marked'])(
  'nothing in %s is blocked, its real markers aside',
  (name) => {
    expect(run(`node_modules/${name}`)).toMatchObject({ stdout: expect.stringMatching(NO_ALARM), status: 0 });
  },
);

test('in zod, only tests that assert nothing or assert `true` are blocked', () => {
  const blocked = run('node_modules/zod/src').stdout.match(/^! \S+/gm);
  expect(blocked.toSorted()).toEqual([
    ...Array(2).fill('! hollow/constant'),
    ...Array(9).fill('! hollow/no-assertion'),
  ]);
});

test('nothing in this project is blocked', () => {
  const copy = folder();
  for (const name of ['src', 'runtime', 'scripts', 'tests']) cpSync(name, join(copy, name), { recursive: true });
  expect(run(copy).stdout).toMatch(/^\S+: 1 changes, [1-9]\d* lines, .* 0 markers, \d+ uncertain, 0 certain\n$/);
});

test.runIf(existsSync('.git'))('no commit to src/ would have been blocked', () => {
  expect(run('--history', 'src').stdout).toMatch(NO_ALARM);
});

test('the script does report a stub', () => {
  const { stdout, status } = run(folder({ 'a.py': 'def total(cart):\n    raise NotImplementedError\n' }));
  expect(stdout).toMatch(/^! stubs\/not-implemented .*a\.py:2 /);
  expect(status).toBe(1);
});
