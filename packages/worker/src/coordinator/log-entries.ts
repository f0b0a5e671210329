import { callFiles, callName } from '../../../../src/agents/calls/store.ts';
import { storedCallSchema } from '../../../../src/agents/calls/stored-call.ts';
import type { Task } from '../../../../src/runs/task.ts';
import type { TimedEvent } from '../../../../src/state/events.ts';
import { writeAtomically } from '../../../../src/system/files.ts';
import { type LogEntry, treesOfCall } from '../payloads.ts';
import { mapStrings } from '../redact.ts';

const FORWARDED_EVENTS = /^(wait_|review_|.*_judged$)/;

/** Records what happened on a worker as if it had happened in the run. */
export async function applyEntry(task: Task, entry: LogEntry, worker: string): Promise<void> {
  const { session } = task.run;
  const { reviewLog } = task.options;
  // A round becomes part of a file name, so `Number` keeps a worker from sending a path.
  switch (entry.kind) {
    case 'event':
      return forwardEvent(task, entry.event, worker);
    case 'call':
      return storeCall(task, mapStrings(entry, session.mask), worker);
    case 'review-prompt': {
      const [round, step, prompt] = entry.args;
      return reviewLog?.savePrompt(Number(round), step, prompt);
    }
    case 'reviews': {
      const [round, panel, findings] = entry.args;
      reviewLog?.saveReviews(Number(round), panel, findings);
      // The review log leaves out only the run's own builder.
      session.record.reviewers = session.record.reviewers.filter((name) => name !== entry.builder);
    }
  }
}

/** Forwards only events about the worker's own work, so that it cannot claim that a section landed or the run ended. */
function forwardEvent({ run: { session } }: Task, event: TimedEvent, worker: string): void {
  if (event.type === 'notice') session.notice(event.level, `${worker}: ${event.text}`, event.about);
  else if (event.type === 'command_started' || event.type === 'command_finished') session.emit({ ...event, worker });
  else if (FORWARDED_EVENTS.test(event.type)) session.emit(event);
}

async function storeCall({ run, options }: Task, entry: LogEntry & { kind: 'call' }, worker: string): Promise<void> {
  const { dispatcher } = run.caller;
  const call = storedCallSchema.parse(entry.call);
  const name = callName(call);
  if (name.includes('/')) throw new Error(`${worker} sent a call whose name is a path: ${name}`);
  if (dispatcher.store.has(name)) return;
  await options.workspace.options.pins.add(...treesOfCall(call));
  const files = callFiles(run.session.folder, name);
  for (const log of ['prompt', 'transcript', 'actions'] as const) {
    writeAtomically(files[log], entry.logs[log], { durable: false });
  }
  dispatcher.store.add(call);
  dispatcher.remoteCalls.delete(name);
  await dispatcher.publish(call, worker);
}
