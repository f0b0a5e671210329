import { readFileSync } from 'node:fs';
import { Mailbox, replyFileOf } from '../../agents/host/mailbox.ts';
import { readOwner, writeOwner } from '../../state/conversation/owner.ts';
import { readFirstMessage } from '../../state/conversation/transcript.ts';
import { listRuns } from '../../state/runs.ts';
import { writeAtomically } from '../../system/files.ts';
import type { Location } from '../../system/git/locate.ts';
import { packagePath } from '../../system/package.ts';
import { type HookAnswer, type HookInput, PLUGIN_PREFIX } from './protocol.ts';

/** After this many blocked stops without progress, the conversation evidently cannot or will not do the step. */
const MAX_BLOCKS_WITHOUT_PROGRESS = 8;

/** How a conversation does a run's steps. */
export function drivingInstructions(): string {
  return readFileSync(packagePath('prompts', 'host-driver.md'), 'utf8');
}

/** Keeps the conversation from stopping while its run is active. A question, a pause or the run's end lets it stop. */
export function blockStop(location: Location, input: HookInput): HookAnswer | undefined {
  const owned = input.awaitsOurSubagent ? undefined : findOwned(location, input);
  if (!owned) return undefined;
  const { run, owner, waiting } = owned;
  const ids = waiting.map(({ id }) => id).join(', ');
  const heldAt = `${run.record.usage.calls} ${ids}`;
  const holds = owner.heldAt === heldAt ? (owner.holds ?? 0) + 1 : 1;
  writeOwner(run.folder, { ...owner, heldAt, holds });
  if (holds > MAX_BLOCKS_WITHOUT_PROGRESS)
    return {
      systemMessage: 'angry-ralph: the run is not finished. /angry-ralph goes on with it; /cancel-ralph ends it.',
    };
  const situation = ids ? `The angry-ralph run is waiting for you: ${ids}.` : 'The angry-ralph run is still at work.';
  return {
    decision: 'block',
    reason: `${situation} Work in ${location.root}.\n\n${drivingInstructions()}`,
    systemMessage: `${situation} /cancel-ralph ends it.`,
  };
}

/** Saves the last words of one of our subagents as its reply, so that no model has to copy a plan or retell a review. */
export function keepReply(location: Location, input: HookInput): undefined {
  const { subagent, lastMessage } = input;
  if (!subagent?.type?.startsWith(PLUGIN_PREFIX) || !subagent.transcript || !lastMessage) return;
  const task = readFirstMessage(subagent.transcript);
  const request = findOwned(location, input)?.waiting.find(({ prompt_file }) => task.includes(prompt_file));
  if (request) writeAtomically(replyFileOf(request), lastMessage, { durable: false });
}

export function findOwned(location: Location, { session }: HookInput) {
  const [run] = listRuns(location);
  const owner = run && readOwner(run.folder);
  if (!run || !owner || owner.session !== session) return undefined;
  const mailbox = new Mailbox(run.folder);
  const waiting = mailbox.waiting().filter(({ pid }) => pid === owner.pid);
  // With no engine, `next` starts one: for the request that a killed one left, or once every question is answered.
  const { end, openQuestions } = run.record;
  const isAnswered = openQuestions.length > 0 && openQuestions.every(({ id }) => mailbox.replyTo(id) !== undefined);
  const isDue = end ? run.state === 'waiting' && isAnswered : waiting.length > 0;
  const isActive = run.holder ? run.holder.pid === owner.pid : isDue;
  return isActive ? { run, owner, waiting } : undefined;
}
