import { rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { readField } from '../../state/conversation/front-matter.ts';
import { hostProcess, hostSession } from '../../state/conversation/host.ts';
import { type ConversationLoop, LOOP_FILE, readLoop, saveLoop } from '../../state/conversation/loop-file.ts';
import { readFinalMessage } from '../../state/conversation/transcript.ts';
import { pause } from '../../system/clock.ts';
import { readTextFile } from '../../system/decode.ts';
import { UsageError } from '../../system/errors.ts';
import { LOOP_DEFAULTS } from '../defaults.ts';
import { DEFAULT_PROMISE, givesPromise, promiseInstructions } from '../promise.ts';
import type { HookAnswer, HookInput } from './protocol.ts';

const FLUSH_POLLS = 30;
const FLUSH_POLL_MS = 50;

/** The agent wants to stop: the loop ends on its promise or at its cap, and otherwise repeats the prompt. */
export async function endIteration(found: ConversationLoop, input: HookInput): Promise<HookAnswer | undefined> {
  const isPromised = await wasPromiseGiven(found, input);
  // It may have been cancelled or replaced while we waited for the transcript.
  const loop = readLoop(found.project);
  if (!loop?.active || loop.session !== found.session) return undefined;
  const { iteration } = loop;
  if (isPromised) {
    rmSync(join(loop.project, LOOP_FILE), { force: true });
    return { systemMessage: `Ralph loop: the promise was given in iteration ${iteration}.` };
  }
  if (loop.fault) throw new UsageError(loop.fault, 'Correct the file to go on, or end the loop with /cancel-ralph.');

  const cap = capOf(loop);
  if (cap > 0 && iteration >= cap) {
    const note = `Stopped at max iterations (${cap}), with no promise given.`;
    saveLoop(loop, { active: false, note });
    return { systemMessage: `Ralph loop: ${note} Go on with /ralph-loop --resume --max-iterations ${2 * cap}.` };
  }

  const { prompt, warning } = currentPrompt(loop);
  const hostFields = input.session === hostSession() && { host: hostProcess(), transcript_path: input.transcript };
  saveLoop({ ...loop, matter: { ...loop.matter, body: prompt } }, { iteration: iteration + 1, ...hostFields });
  const reminds = readField(loop.matter, 'remind') === 'true';
  return {
    decision: 'block',
    reason: reminds ? withReminder(prompt, promiseOf(loop)) : prompt,
    systemMessage: [`Ralph loop: ${describeIteration(iteration + 1, cap)}.`, warning].filter(Boolean).join(' '),
  };
}

export function capOf({ maxIterations }: ConversationLoop): number {
  return maxIterations ?? LOOP_DEFAULTS.loop_iterations;
}

export function promiseOf({ promise }: ConversationLoop): string {
  return promise ?? DEFAULT_PROMISE;
}

export function describeIteration(iteration: number, cap: number): string {
  return cap > 0 ? `iteration ${iteration} of at most ${cap}` : `iteration ${iteration}, with no cap`;
}

/** Said every time, because a long conversation is compacted and forgets how the loop ends. */
export function withReminder(prompt: string, promise: string): string {
  return `${prompt}\n\n---\n\n${promiseInstructions(promise)}`;
}

/** A file that is gone, or caught halfway through a save, must not end the loop: its last text is used. */
export function currentPrompt({ project, matter }: ConversationLoop): { prompt: string; warning?: string } {
  const file = readField(matter, 'prompt_file');
  try {
    return { prompt: file ? readTextFile(resolve(project, file), { label: 'prompt' }).trimEnd() : matter.body };
  } catch (error) {
    if (!(error instanceof UsageError) || matter.body === '') throw error;
    return { prompt: matter.body, warning: `${error.message} Its last text is used.` };
  }
}

async function wasPromiseGiven(loop: ConversationLoop, { lastMessage, transcript }: HookInput): Promise<boolean> {
  const gives = (message = '') => givesPromise(message, promiseOf(loop), loop.matter.body);
  if (lastMessage !== undefined || !transcript) return gives(lastMessage);
  // The hook may run before the message is written, and would then read an earlier one.
  for (let polls = 0; !gives(readFinalMessage(transcript)); polls++) {
    if (polls === FLUSH_POLLS) return false;
    await pause(FLUSH_POLL_MS);
  }
  return true;
}
