import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { writeFiles } from '../../support/repository.ts';

/** Shell for scripted agents, to put their calls in a known order. Marks are files in the project's stage. */
export const mark = (name) => `touch "$XDG_CONFIG_HOME/mark-${name}"`;
export const waitFor = (name) => `until [ -e "$XDG_CONFIG_HOME/mark-${name}" ]; do sleep 0.05; done`;
export const waitForLanding = (name) =>
  `until git -C "$CHECKOUT" log main --format=%s | grep -q ': ${name}$'; do sleep 0.05; done`;
export const after = (shell, action) => ({ ...action, shell });

export const isMarked = (demo, name) => existsSync(join(demo.stage, `mark-${name}`));
export const setMark = (demo, name) => writeFiles(demo.stage, { [`mark-${name}`]: '' });
export const names = (demo) => demo.commits().map((subject) => subject.split(': ')[1]);

export function expectNoWorktrees(demo) {
  expect(demo.git('worktree', 'list').split('\n')).toHaveLength(1);
  expect(demo.git('branch', '--format=%(refname:short)')).toBe('main');
}
