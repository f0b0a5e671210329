import { statSync } from 'node:fs';
import { join } from 'node:path';
import type { RunState } from '../events.ts';
import type { FoundRun } from '../runs.ts';
import { isRunning } from './host.ts';
import { type ConversationLoop, LOOP_FILE, readLoop, wasCapped } from './loop-file.ts';

const HOW_TO_RESUME = 'Go on with `/ralph-loop --resume` in Claude Code, or with `angry-ralph resume`';

/** Returns the conversation's loop if it should be shown instead of `run`: it is running, or was saved later. */
export function findCurrentLoop(root: string, run: FoundRun | undefined): ConversationLoop | undefined {
  const loop = run?.holder ? undefined : readLoop(root);
  if (!loop || !run || isRunning(loop)) return loop;
  const savedAt = statSync(join(root, LOOP_FILE), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  return savedAt > Date.parse(run.record.updatedAt) ? loop : undefined;
}

export function describeLoop(loop: ConversationLoop): { state: RunState; message: string; remedy: string | null } {
  const { active, fault, note, iteration } = loop;
  if (fault) return { state: 'failed', message: fault, remedy: 'Correct the file, or delete it.' };
  if (isRunning(loop)) return { state: 'running', message: 'The loop is running in Claude Code.', remedy: null };
  const message = active
    ? `The loop in Claude Code was cut short in iteration ${iteration}, and its promise has not been given.`
    : (note ?? 'The loop in Claude Code was switched off.');
  if (wasCapped(loop)) return { state: 'failed', message, remedy: `${HOW_TO_RESUME}, and a higher --max-iterations.` };
  return { state: 'interrupted', message, remedy: `${HOW_TO_RESUME}.` };
}
