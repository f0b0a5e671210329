import { BUG_OPTIONS, DETACH, PIPELINE_OPTIONS } from '../options.ts';
import type { Usage } from './usage.ts';

export const DEFAULT_ROUNDS = 3;

export const MERGING_COMMANDS = {
  undo: {
    summary: 'take a section out with a new commit, through the gates',
    args: [['<section>', 'by its name, id or number']],
    flags: [['--with-dependents', 'also undo the sections that depend on it, without asking'], DETACH],
    groups: BUG_OPTIONS,
    unlisted: ['--max-review-iterations'],
  },
  queue: {
    summary: 'build specs or issues, each on a branch of its own',
    args: [['[spec...]', 'each a file, a folder or a GitHub issue; with none, the queue goes on']],
    flags: [
      ['--label <name>', 'every open issue with this label whose author has write access', { repeats: true }],
      ['--watch', 'keep running, and keep looking for the label'],
      ['--drop <item>', 'give up an unfinished item; its branch stays', { repeats: true }],
      DETACH,
    ],
    groups: PIPELINE_OPTIONS,
    unlisted: ['--branch', '--worktree'],
    reworded: {
      '--jobs': 'build this many items at once (default: 1, or 4 with --temporal)',
      '--pr': 'open a pull request for each item',
    },
  },
  follow: {
    summary: "fix a pull request's checks and answer its review comments",
    args: [['[pull-request]', "its number, address or branch (default: this branch's)"]],
    flags: [['--max-rounds <n>', `push at most this many times (default: ${DEFAULT_ROUNDS})`], DETACH],
    groups: BUG_OPTIONS,
    unlisted: ['--auto', '--branch', '--pr', '--max-review-iterations'],
  },
} satisfies Record<string, Usage>;
