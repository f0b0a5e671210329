import { readField } from '../../state/conversation/front-matter.ts';
import { hostProcess, isRunning } from '../../state/conversation/host.ts';
import { type ConversationLoop, LOOP_FILE, readLoop, saveLoop, wasCapped } from '../../state/conversation/loop-file.ts';
import { UsageError } from '../../system/errors.ts';
import { promiseTag } from '../promise.ts';
import type { Source } from '../source.ts';
import { capOf, currentPrompt, describeIteration, promiseOf, withReminder } from './iterate.ts';

interface Conversation {
  session: string;
  transcript?: string;
}

interface LoopLimits {
  cap: number;
  promise: string;
}

/** Starts a loop in this session's conversation, and returns the instructions for the agent. */
export function startLoop(
  project: string,
  { session, transcript }: Conversation,
  source: Source,
  limits: LoopLimits,
): string {
  const earlier = readLoop(project);
  refuseIfOwnedElsewhere(earlier, session);
  const prompt = source.text.trimEnd();
  saveLoop(
    { project, matter: { entries: [], body: prompt } },
    {
      active: true,
      iteration: 1,
      max_iterations: limits.cap,
      completion_promise: limits.promise,
      session_id: session,
      started_at: new Date().toISOString(),
      prompt_file: source.file,
      remind: true,
      host: hostProcess(),
      transcript_path: transcript,
    },
  );
  return `${earlier?.active ? 'It replaces an unfinished loop. ' : ''}${describeStart(1, limits, prompt)}`;
}

/** Takes the loop into this session, at the iteration where it stood. */
export function resumeLoop(
  project: string,
  { session, transcript }: Conversation,
  changes: Partial<LoopLimits>,
): string {
  const loop = readLoop(project);
  if (!loop) throw new UsageError(`There is no loop to resume: ${LOOP_FILE} does not exist.`, 'Start one.');
  refuseIfOwnedElsewhere(loop, session);
  const { iteration, prompt, ...limits } = remainingWork(loop, changes);
  saveLoop(loop, {
    active: true,
    iteration,
    max_iterations: limits.cap,
    completion_promise: limits.promise,
    session_id: session,
    note: undefined,
    host: hostProcess(),
    transcript_path: transcript,
  });
  return describeStart(iteration, limits, prompt);
}

/** An iteration that was cut short is done again. One that reached the cap was finished. */
export function remainingWork(
  loop: ConversationLoop,
  { cap = capOf(loop), promise = promiseOf(loop) }: Partial<LoopLimits>,
) {
  if (loop.fault) throw new UsageError(loop.fault, 'Correct the file, or start a new loop.');
  const iteration = Math.max(1, loop.iteration + (wasCapped(loop) ? 1 : 0));
  if (cap > 0 && iteration > cap) {
    throw new UsageError(
      `The loop has used its ${cap} iterations.`,
      `Resume it with a higher cap, such as --max-iterations ${2 * iteration}.`,
    );
  }
  return { iteration, cap, promise, prompt: currentPrompt(loop).prompt };
}

/** A loop of the same process may be taken over: `/clear` changes the session id and leaves the loop without an owner. */
export function refuseIfOwnedElsewhere(loop: ConversationLoop | undefined, session: string | undefined): void {
  if (!loop || loop.session === session || readField(loop.matter, 'host') === hostProcess() || !isRunning(loop)) return;
  throw new UsageError(
    `Another Claude Code session is running a loop in this project, in iteration ${loop.iteration}.`,
    'Let it finish, end it with /cancel-ralph, or work in another git worktree.',
  );
}

function describeStart(iteration: number, { cap, promise }: LoopLimits, prompt: string): string {
  return [
    `The loop is on: ${describeIteration(iteration, cap)}. The promise is ${promiseTag(promise)}.`,
    'Whenever you end a turn without it, you are given the task again. The task:',
    '',
    withReminder(prompt, promise),
  ].join('\n');
}
