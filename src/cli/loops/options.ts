import { type Command, Option } from 'commander';
import { LOOP_DEFAULTS } from '../../loops/defaults.ts';
import { DEFAULT_PROMISE } from '../../loops/promise.ts';
import type { CommandInput } from '../input.ts';
import { AGENT_OPTIONS, FRESH, LIMIT_OPTIONS, type OptionGroup } from '../options.ts';

/** The commands `loop`, `work` and `prompt`, and their flags. Free of heavy imports, for a quick start. */

type Add = (usage: string, summary: string, load: () => Promise<{ default: Start }>) => Command;
type Start = (input: CommandInput) => Promise<number>;
type Running = (command: Command, groups: OptionGroup[]) => Command;

const { loop_iterations, work_iterations, max_stagnant_iterations, max_consecutive_failures, state_dir } =
  LOOP_DEFAULTS;

const [agentHeading, agentFlags] = AGENT_OPTIONS;
const AGENTS: OptionGroup = [
  agentHeading,
  [...agentFlags.filter(([flag]) => !flag.startsWith('--reviewers')), ['--model <name>', "the builder's model"]],
];

/** `resume` takes these too, to lift the limit that stopped a loop. */
export const ITERATION_OPTIONS: OptionGroup = [
  'Iterations:',
  [
    [
      '--max-iterations <n>',
      `stop after this many; 0 never does (default: ${loop_iterations} for loop, ${work_iterations} for work)`,
    ],
    [
      '--max-stagnant-iterations <n>',
      `stop after this many in a row without a change; 0 never does (default: ${max_stagnant_iterations})`,
    ],
    ['--sleep-seconds <n>', 'wait this long between iterations'],
  ],
];

export const WORK_OPTIONS: OptionGroup = [
  'Failures in work:',
  [
    [
      '--max-consecutive-failures <n>',
      `stop after this many iterations in a row with no usable reply (default: ${max_consecutive_failures})`,
    ],
  ],
];

const repeated = (value: string, earlier: string[] = []) => [...earlier, value];

export function addLoopCommands(add: Add, running: Running): void {
  const deadline = ['--test-timeout-seconds <n>', 'deadline of each validation command (default: 900)'] as const;

  const loop = add(
    'loop [prompt...]',
    'give one prompt (text, @file, or - for stdin) to a fresh agent until it promises that it is done',
    () => import('../commands/loop.ts'),
  )
    .option('--prompt-file <file>', 'the prompt; read again every iteration, as @file is')
    .option('--completion-promise <text>', `what the agent gives when it is done (default: ${DEFAULT_PROMISE})`)
    .option('--validate-cmd <command>', 'a promise counts only when this passes; repeatable', repeated)
    .option(...deadline)
    .option(...FRESH);
  running(loop, [ITERATION_OPTIONS, AGENTS, LIMIT_OPTIONS]);

  const work = add(
    'work [objective...]',
    'work towards an objective until the agent, a fresh review and the validation agree',
    () => import('../commands/work.ts'),
  )
    .option('--objective-file <file>', 'the objective; read again every iteration')
    .option('--acceptance-file <file>', 'the acceptance criteria; read again every iteration')
    .option('--feedback-file <file>', 'your corrections, besides feedback.md in the state folder; read again too')
    .option('--prompt <text>', 'the objective, as text')
    .option('--prompt-file <file>', 'the same as --objective-file')
    .option('--validate-cmd <command>', 'runs after each work call, and must pass; repeatable', repeated)
    .option(...deadline)
    .option('--progress-scope <pathspec>', 'where a change counts as progress; repeatable (default: .)', repeated)
    .option('--progress-artifact', 'keep a file for each iteration on what changed in scope')
    .option('--state-dir <dir>', `where the loop's files go (default: ${state_dir})`)
    .option('--events-format <format>', 'tsv (events.log), jsonl (events.jsonl) or both (default: both)')
    .option('--reviewers <a,b>', 'the first that is installed reviews (default: the builder, in a fresh call)')
    .option('--codex-bin <path>', 'the codex program')
    .option('--resume', 'go on with the earlier run')
    .option('--reclaim-stale-lock', "take the state folder's lock although its metadata is unreadable")
    // The ralph-wiggum-codex runner demands it beside --max-iterations 0.
    .addOption(new Option('--allow-unbounded').hideHelp());
  running(work, [ITERATION_OPTIONS, WORK_OPTIONS, AGENTS, LIMIT_OPTIONS]);

  const prompt = add(
    'prompt [idea...]',
    'turn a rough idea (text, @file, or - for stdin) into a prompt with tight acceptance criteria',
    () => import('../commands/prompt.ts'),
  ).option(...FRESH);
  running(prompt, [AGENTS, LIMIT_OPTIONS]);
}
