import { BUG_OPTIONS, DETACH } from '../options.ts';
import type { Usage } from './usage.ts';

export const MERGING_COMMANDS = {
  undo: {
    summary: 'take a section out with a new commit, through the gates',
    args: [['<section>', 'by its name, id or number']],
    flags: [['--with-dependents', 'also undo the sections that depend on it, without asking'], DETACH],
    groups: BUG_OPTIONS,
    unlisted: ['--max-review-iterations'],
  },
} satisfies Record<string, Usage>;
