import { LOOP_DEFAULTS } from '../loops/defaults.ts';

/** Flags that commands share. Most are also configuration keys: `--max-tdd-iterations` is `max_tdd_iterations`. */

export type Flag = [
  usage: string,
  help: string,
  traits?: { choices?: readonly string[]; conflicts?: string[]; repeats?: boolean },
];
export type OptionGroup = [heading: string, flags: Flag[]];

export const SANDBOX: Flag = [
  '--sandbox <mode>',
  'confine agents and commands: auto (where the system can), required or off',
  { choices: ['auto', 'required', 'off'] },
];

export const DEFAULTS = {
  jobs: 1,

  max_review_iterations: 3,
  max_section_review_iterations: 2,
  max_tdd_iterations: 20,
  max_hypotheses: 5,
  idle_timeout_seconds: 900,
  hard_timeout_seconds: 7200,
  timeout_retries: 1,
  max_wait: 6 * 3600,
  commit_message: '{type}(section-{number}): {name}',
};

export const DEFAULT_JOBS_WITH_WORKERS = 4;

export const GLOBAL_FLAGS: Flag[] = [
  ['--cwd <dir>', 'work as if started in this folder'],
  ['--config <file>', 'read this file in place of angry-ralph.yaml'],
  ['--json', 'print JSON: one object, or one event per line from a command that starts a run'],
];

/** Spelled out, because importing the adapters would slow every start. */
export const BUILDERS = 'claude, codex, gemini, opencode, copilot, qwen, host or your own';

export const FRESH: Flag = ['--fresh', 'archive the earlier run and start anew'];
export const DETACH: Flag = ['--detach', 'start it in the background'];

export const AGENT_OPTIONS: OptionGroup = [
  'Agents:',
  [
    ['--auto', 'ask nothing: take the safest usual answer and write it down'],
    ['--no-auto', 'ask again, in a run that was started with --auto'],
    ['--builder <name>', `who plans and builds: ${BUILDERS}`],
    ['--reviewers <a,b>', 'who reviews, as NAME or NAME:MODEL, or none (default: two other installed CLIs)'],
    ['--fallback <a,b>', 'who takes over from an agent that is at its usage limit'],
    ['--notify <command>', 'run this when the run ends, pauses or needs a person'],
    SANDBOX,
    ['--record <dir>', "save each call's reply and file changes"],
    ['--replay <dir>', 'play a recording back instead of calling a model; everything else runs as usual'],
  ],
];

export const TEST_OPTIONS: OptionGroup = [
  'Tests:',
  [
    ['--test <command>', "the test command (default: what the repository shows, else the plan's)"],
    ['--test-report <glob>', 'the JUnit XML or TAP that it writes, for a runner that is not built in'],
    ['--setup <command>', 'installs dependencies; runs again when a manifest changes'],
    ['--test-timeout-seconds <n>', 'deadline of one test run (default: 900, or three times the baseline)'],
    ['--allow-failing-baseline', 'go on although the tests mostly fail or cannot run at the start'],
  ],
];

const BUILD_OPTIONS: OptionGroup = [
  'Building:',
  [
    ['--branch <name>', 'commit on this branch, made from HEAD if it is new'],
    ['--worktree', 'work in a private workspace, outside this checkout (the default)'],
    ['--no-worktree', 'work in this checkout, which must be clean; for tests that only run at its path'],
    ['--pr', 'when the run is complete, push its branch and open a pull request with gh'],
    ['--no-pr', 'open none, in a run that was started with --pr'],
    ['--thorough', 'review in full depth, fix every warning and review again; takes several times as long'],
    ['--no-thorough', 'go on at the usual depth, in a run that was started with --thorough'],
    [
      '--max-review-iterations <n>',
      `rounds of plan review, and of final review (default: ${DEFAULTS.max_review_iterations})`,
    ],
    [
      '--max-section-review-iterations <n>',
      `rounds of review per section (default: ${DEFAULTS.max_section_review_iterations})`,
    ],
    ['--max-tdd-iterations <n>', `tries at each red, green or repair step (default: ${DEFAULTS.max_tdd_iterations})`],
  ],
];

export const DIAGNOSIS_OPTIONS: OptionGroup = [
  'Diagnosing:',
  [['--max-hypotheses <n>', `rival causes of a bug that are tested at a time (default: ${DEFAULTS.max_hypotheses})`]],
];

const JOB_OPTIONS: OptionGroup = [
  'Side by side:',
  [
    ['--jobs <n>', `build this many independent sections at once, each in a workspace (default: ${DEFAULTS.jobs})`],
    ['--test-concurrency <n>', 'the most runs of the tests at once (default: one per job)'],
    ['--temporal <host:port>', 'hand sections to the workers on this Temporal server; none builds here'],
    ['--exchange <url>', 'the git repository through which work travels to and from the workers'],
  ],
];

export const ITERATION_OPTIONS: OptionGroup = [
  'Iterations:',
  [
    [
      '--max-iterations <n>',
      `stop after this many; 0 never does (default: ${LOOP_DEFAULTS.loop_iterations} for loop, ${LOOP_DEFAULTS.work_iterations} for work)`,
    ],
    [
      '--max-stagnant-iterations <n>',
      `stop after this many in a row without a change; 0 never does (default: ${LOOP_DEFAULTS.max_stagnant_iterations})`,
    ],
    [
      '--max-consecutive-failures <n>',
      `for work: stop after this many in a row with no usable reply (default: ${LOOP_DEFAULTS.max_consecutive_failures})`,
    ],
    ['--sleep-seconds <n>', 'wait this long between iterations (default: 0)'],
  ],
];

export const LIMIT_OPTIONS: OptionGroup = [
  'Deadlines and budgets:',
  [
    [
      '--idle-timeout-seconds <n>',
      `end a call that has been silent this long (default: ${DEFAULTS.idle_timeout_seconds})`,
    ],
    ['--hard-timeout-seconds <n>', `end any call after this long (default: ${DEFAULTS.hard_timeout_seconds})`],
    ['--timeout-retries <n>', `further tries after a timeout (default: ${DEFAULTS.timeout_retries})`],
    ['--max-wait <time>', 'the longest wait for a usage limit or an outage, such as 90m (default: 6h)'],
    ['--max-cost <usd>', 'pause when the reported cost reaches this'],
    ['--max-tokens <n>', 'pause when this many tokens are used'],
    ['--max-duration <time>', 'pause when the run has been going this long'],
    ['--max-calls <n>', 'pause after this many agent calls'],
  ],
];

export const BUG_OPTIONS = [AGENT_OPTIONS, TEST_OPTIONS, BUILD_OPTIONS, LIMIT_OPTIONS];
export const PIPELINE_OPTIONS = [AGENT_OPTIONS, TEST_OPTIONS, BUILD_OPTIONS, JOB_OPTIONS, LIMIT_OPTIONS];
