import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { folder } from '../support/repository.ts';

const run = (path) => spawnSync(process.execPath, ['scripts/false-alarms.mjs', path], { encoding: 'utf8' });

const PACKAGES = ['zod/src', 'execa', 'commander', 'yaml', 'picomatch', 'diff', 'fast-check', 'marked'];

test.each([...PACKAGES.map((name) => `node_modules/${name}`), 'src', 'runtime', 'scripts', 'tests'])(
  'nothing in %s is blocked, its real markers aside',
  (path) => {
    const { stdout, status } = run(path);
    expect(stdout).toMatch(/^\S+: [1-9]\d* files, .* 0 certain\n$/);
    expect(status).toBe(0);
  },
);

test('the script does report a stub', () => {
  const { stdout, status } = run(folder({ 'a.py': 'def total(cart):\n    raise NotImplementedError\n' }));
  expect(stdout).toMatch(/^! stubs\/not-implemented .*a\.py:2 /);
  expect(status).toBe(1);
});
