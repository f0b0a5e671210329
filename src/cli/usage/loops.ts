import { LOOP_DEFAULTS } from '../../loops/defaults.ts';
import { DEFAULT_PROMISE } from '../../loops/promise.ts';
import { AGENT_OPTIONS, BUILDERS, DETACH, type Flag, FRESH, ITERATION_OPTIONS, LIMIT_OPTIONS } from '../options.ts';
import type { Usage } from './usage.ts';

const TEXT = 'text, @file, or - for stdin';
const MODEL: Flag = ['--model <name>', "the builder's model"];
const DEADLINE: Flag = ['--test-timeout-seconds <n>', 'deadline of each validation command (default: 900)'];

export const LOOP_COMMANDS = {
  loop: {
    summary: 'repeat one prompt until the agent promises it is done',
    args: [['[prompt...]', TEXT]],
    synopsis: '<prompt>',
    flags: [
      ['--prompt-file <file>', 'the prompt; read again every iteration, as @file is'],
      ['--completion-promise <text>', `what the agent writes when it is done (default: ${DEFAULT_PROMISE})`],
      ['--validate-cmd <command>', 'a promise counts only when this passes', { repeats: true }],
      DEADLINE,
      MODEL,
      FRESH,
      DETACH,
    ],
    groups: [ITERATION_OPTIONS, AGENT_OPTIONS, LIMIT_OPTIONS],
    unlisted: ['--auto', '--reviewers', '--max-consecutive-failures'],
    reworded: { '--builder': `who works: ${BUILDERS}` },
  },
  work: {
    summary: 'work until agent, review and validation agree',
    args: [['[objective...]', TEXT]],
    synopsis: '<objective>',
    flags: [
      ['--objective-file <file>', 'the objective; read again every iteration, as @file is'],
      ['--acceptance-file <file>', 'the acceptance criteria; read again every iteration'],
      ['--feedback-file <file>', 'your corrections, besides feedback.md in the state folder; read again too'],
      ['--prompt <text>', 'the objective, as text'],
      ['--prompt-file <file>', 'the same as --objective-file'],
      ['--validate-cmd <command>', 'runs after each work call, and must pass', { repeats: true }],
      DEADLINE,
      ['--progress-scope <pathspec>', 'where a change counts as progress (default: .)', { repeats: true }],
      ['--progress-artifact', 'keep a file for each iteration on what changed in scope'],
      ['--state-dir <dir>', `where the loop's files go (default: ${LOOP_DEFAULTS.state_dir})`],
      ['--events-format <format>', 'tsv (events.log), jsonl (events.jsonl) or both (default: both)'],
      MODEL,
      ['--codex-bin <path>', 'the codex program'],
      ['--resume', 'go on with the earlier run'],
      ['--reclaim-stale-lock', "take the state folder's lock although its metadata is unreadable"],
      ['--fresh', 'start a new run (the default)', { conflicts: ['resume'] }],
      ['--allow-unbounded', 'has no effect; the ralph-wiggum-codex runner needs it with --max-iterations 0'],
      DETACH,
    ],
    groups: [ITERATION_OPTIONS, AGENT_OPTIONS, LIMIT_OPTIONS],
    unlisted: ['--auto', '--fresh', '--allow-unbounded'],
    reworded: {
      '--builder': `who works: ${BUILDERS} (default: codex, if installed)`,
      '--reviewers': 'the first that is installed reviews (default: the builder, in a fresh call)',
    },
  },
  prompt: {
    summary: 'turn a rough idea into an objective for work',
    args: [['[idea...]', TEXT]],
    synopsis: '<idea>',
    flags: [MODEL, FRESH, DETACH],
    groups: [AGENT_OPTIONS, LIMIT_OPTIONS],
    unlisted: ['--reviewers'],
    reworded: { '--auto': 'skip both pauses', '--builder': `who writes: ${BUILDERS}` },
  },
} satisfies Record<string, Usage>;
