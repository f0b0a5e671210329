import { BUG_OPTIONS, DETACH, DIAGNOSIS_OPTIONS, type Flag, FRESH, PIPELINE_OPTIONS } from '../options.ts';
import type { Usage } from './usage.ts';

const SPEC = 'files, a folder, - for stdin, or a GitHub issue';
const BUG = 'what is wrong, as text or - for stdin, and any @file to show the agents';

const UNCOMMITTED: Flag = [
  '--uncommitted',
  'look for the bug in your uncommitted changes too; the fix is then not committed',
];

export const SPEC_COMMANDS = {
  run: {
    summary: 'plan, review, build and commit; again, it resumes',
    args: [['[spec...]', SPEC]],
    synopsis: '<spec...>',
    flags: [FRESH, DETACH],
    groups: PIPELINE_OPTIONS,
  },
  architect: {
    summary: 'only plan; show the sections and their cost in calls',
    args: [['<spec...>', SPEC]],
    flags: [FRESH, DETACH],
    groups: PIPELINE_OPTIONS,
  },
  review: {
    summary: 'review the plan, or report on the code or a section',
    args: [
      [
        '[target]',
        'plan runs the review phase if the run has reached it; any other use only reports',
        ['plan', 'code', 'section'],
      ],
      ['[name]', 'for section: its name, id or number'],
    ],
    flags: [
      ['--base <rev>', "for code: where the change begins (default: the run's start, else the branch's)"],
      ['--probes', "run the reviewers' tests, with the test command's privileges"],
      DETACH,
    ],
    groups: PIPELINE_OPTIONS,
    unlisted: [
      '--allow-failing-baseline',
      '--branch',
      '--pr',
      '--max-section-review-iterations',
      '--max-tdd-iterations',
      '--jobs',
      '--worktree',
      '--test-concurrency',
      '--temporal',
      '--exchange',
    ],
  },
  execute: {
    summary: "build the plan's sections, then review the whole",
    flags: [['--rebuild <section>', 'build this section again, on top; by its name, id or number'], DETACH],
    groups: PIPELINE_OPTIONS,
  },
} satisfies Record<string, Usage>;

export const BUG_COMMANDS = {
  do: {
    summary: 'one small change with its tests, a review and a commit',
    args: [['[what...]', 'what to change, as text or - for stdin, and any @file to show the agents']],
    synopsis: '[@file…] "<what>"',
    flags: [FRESH, DETACH],
    groups: BUG_OPTIONS,
    unlisted: ['--max-review-iterations'],
  },
  fix: {
    summary: 'a failing test, the fix, the gates and a commit',
    args: [['[what...]', BUG]],
    synopsis: '[@file…] "<what>"',
    flags: [UNCOMMITTED, FRESH, DETACH],
    groups: BUG_OPTIONS,
    unlisted: ['--reviewers', '--thorough', '--max-review-iterations', '--max-section-review-iterations'],
  },
  diagnose: {
    summary: 'test rival causes, then fix the one that holds',
    args: [['[symptom...]', BUG]],
    synopsis: '[@file…] "<symptom>"',
    flags: [UNCOMMITTED, FRESH, DETACH],
    groups: [DIAGNOSIS_OPTIONS, ...BUG_OPTIONS],
    unlisted: ['--max-review-iterations'],
  },
} satisfies Record<string, Usage>;
