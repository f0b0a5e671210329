import { callFiles, callName } from '../../../../src/agents/calls/store.ts';
import { storedCallSchema } from '../../../../src/agents/calls/stored-call.ts';
import type { Task } from '../../../../src/runs/task.ts';
import type { TimedEvent } from '../../../../src/state/events.ts';
import { writeAtomically } from '../../../../src/system/files.ts';
import { type Entry, mapStrings } from '../payloads.ts';

/** Puts what happened on a worker into the run's store, journal and documents, as if it had happened here. */
export async function takeEntry(task: Task, entry: Entry, worker: string): Promise<void> {
  const { session } = task.run;
  const { reviewLog } = task.options;
  switch (entry.kind) {
    case 'event':
      return takeEvent(task, entry.event, worker);
    case 'call':
      return takeCall(task, mapStrings(entry, session.mask), worker);
    case 'review-prompt':
      return reviewLog?.savePrompt(Number(entry.args[0]), entry.args[1], entry.args[2]);
    case 'reviews':
      reviewLog?.saveReviews(Number(entry.args[0]), entry.args[1], entry.args[2]);
      session.record.reviewers = session.record.reviewers.filter((name) => name !== entry.builder);
  }
}

/** A worker speaks only of its own work. Whether a section has landed or a run has ended is not for it to say. */
function takeEvent({ run: { session } }: Task, event: TimedEvent, worker: string): void {
  if (event.type === 'notice') session.notice(event.level, `${worker}: ${event.text}`, event.about);
  else if (event.type === 'command_started' || event.type === 'command_finished') session.emit({ ...event, worker });
  else if (/^(wait_|review_|.*_judged$)/.test(event.type)) session.emit(event);
}

async function takeCall({ run, options }: Task, entry: Entry & { kind: 'call' }, worker: string): Promise<void> {
  const { dispatcher } = run.caller;
  const call = storedCallSchema.parse(entry.call);
  const name = callName(call);
  if (name.includes('/')) throw new Error(`${worker} has sent a call whose name is a path: ${name}`);
  if (dispatcher.store.has(name)) return;
  await options.workspace.options.pins.add(...[call.before ?? [], call.after ?? []].flat());
  const files = callFiles(run.session.folder, name);
  for (const log of ['prompt', 'transcript', 'actions'] as const)
    writeAtomically(files[log], entry.logs[log], { durable: false });
  dispatcher.store.add(call);
  dispatcher.remoteCalls.delete(name);
  await dispatcher.publish(call, worker);
}
