import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { Sandbox } from '../../src/workspace/sandbox/index.ts';
import { writeFiles } from '../support/repository.ts';

test("this system's sandbox allows the workspace, refuses other writes and hides credentials", async () => {
  // Not in the temp folder, all of which is writable on macOS.
  const HOME = mkdtempSync(resolve('node_modules/.home-'));
  onTestFinished(() => rmSync(HOME, { recursive: true }));
  writeFiles(HOME, { 'work/a': '', 'data/a': 'readable', '.ssh/id': 'DUMMY-KEY' });
  const cwd = join(HOME, 'work');
  const sandbox = await Sandbox.open({ mode: 'required', write: [] });
  const args = ['-c', 'touch new; cat ~/data/a ~/.ssh/id; touch ~/data/new'];
  const { output } = await sandbox.run({ command: 'sh', args, cwd, env: { ...process.env, HOME } }, { write: [cwd] });
  expect(['work/new', 'data/new'].map((path) => existsSync(join(HOME, path)))).toEqual([true, false]);
  expect(output).toContain('readable');
  expect(output).not.toContain('DUMMY-KEY');
  expect(output).toMatch(/refused a write.*sandbox_write/);
});
