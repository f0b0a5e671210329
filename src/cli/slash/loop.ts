import { existsSync } from 'node:fs';
import { LOOP_DEFAULTS } from '../../loops/defaults.ts';
import { resumeLoop, startLoop } from '../../loops/hook/start.ts';
import { DEFAULT_PROMISE } from '../../loops/promise.ts';
import { readSource } from '../../loops/source.ts';
import { listRuns } from '../../state/runs.ts';
import { UsageError } from '../../system/errors.ts';
import { readFlags } from '../config/read.ts';
import { resolveSettings } from '../config/settings.ts';
import { findPath } from '../loops/input.ts';
import type { SlashCall } from './call.ts';
import { flagValue, parseTyped } from './typed.ts';

const OPTIONS = {
  '--prompt-file <file>': 'take the task from a file, read again every iteration',
  '--max-iterations <n>': `stop after this many; 0 never does (default: ${LOOP_DEFAULTS.loop_iterations})`,
  '--completion-promise <text>': `what Claude writes when the task is done (default: ${DEFAULT_PROMISE})`,
  '--resume': 'go on with the loop that was cut short, cancelled or capped',
};

const HELP = `Usage: /ralph-loop "<task>" [options]
       /ralph-loop-file <path> [options]

Gives Claude the same task in this conversation, again and again, until it promises that the task is done.

${Object.entries(OPTIONS)
  .map(([usage, help]) => `  ${usage.padEnd(29)}${help}`)
  .join('\n')}

/angry-status shows the loop, and /cancel-ralph ends it. No loop was started.`;

/** `/ralph-loop` and `/ralph-loop-file`. Returns what the conversation is to be told. */
export function slashLoop({ name, typed, session, transcript, cwd, location }: SlashCall): string {
  const { root } = location;
  const given = parseTyped(typed, Object.keys(OPTIONS));
  if (given.flags.includes('--help')) return HELP;
  const [live] = listRuns(location);
  if (live?.holder) {
    throw new UsageError(
      `A ${live.record.kind} run is under way in this checkout, and would take the loop's edits for a step's work.`,
      'Let it finish, end it with /cancel-ralph, or work in another git worktree.',
    );
  }
  const limits = Object.entries({
    max_iterations: flagValue(given, '--max-iterations'),
    completion_promise: flagValue(given, '--completion-promise'),
  });
  const flags = Object.fromEntries(limits.filter(([, value]) => value !== undefined));
  const { max_iterations, completion_promise } = readFlags(flags);

  const { text } = given;
  const named = flagValue(given, '--prompt-file');
  const taskSources = [text, named, given.flags.includes('--resume')].filter(Boolean).length;
  if (taskSources !== 1) {
    throw new UsageError(
      taskSources === 0 ? 'No task was given.' : 'A task, --prompt-file and --resume exclude one another.',
      'Type /ralph-loop "<task>", /ralph-loop-file <path> or /ralph-loop --resume.',
    );
  }
  if (!text && !named)
    return resumeLoop(root, { session, transcript }, { cap: max_iterations, promise: completion_promise });

  const pathOf = (path: string) => findPath(cwd, path.replace(/^@"(.*)"$/, '$1').replace(/^@/, ''));
  const namesFile = name === 'ralph-loop-file' || (/^@.{1,255}$/.test(text) && existsSync(pathOf(text)));
  const file = named ?? (namesFile ? text : undefined);
  const source = file === undefined ? { text } : readSource(pathOf(file), { label: 'prompt' });
  if (source.text.trim() === '') throw new UsageError('The task is empty.', 'Say what is to be done.');
  const { maxIterations = LOOP_DEFAULTS.loop_iterations, promise } = resolveSettings(root, flags).loops;
  return startLoop(root, { session, transcript }, source, { cap: maxIterations, promise });
}
