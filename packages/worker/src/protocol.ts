import { defineSignal, defineUpdate } from '@temporalio/workflow';
import type { CallFields } from '../../../src/state/events.ts';

/** What a run and a worker say to each other through Temporal. Anything large travels through the exchange. */

/** Every worker that is available polls this queue, which has no tasks, so that a run can list them. */
export const ROSTER_QUEUE = 'angry-ralph';

/** A build's state has no stable format, so each version has a queue of its own. */
export function queueOf(version: string): string {
  return `angry-ralph-${version}`;
}

/** The input of the workflow, and of its one activity. */
export interface Order {
  /** The same for all runs in one repository, so that a worker finds its workspace again. */
  project: string;
  /** The name of the project's folder. */
  name: string;
  run: string;
  /** The prefix of this workflow's refs in the exchange. */
  refs: string;
  /** Holds a `Handover`. */
  commit: string;
}

/** From a worker to the run. */
export type Report =
  | { kind: 'started' }
  | { kind: 'may-call'; fields: CallFields }
  /** `commit` holds a `Progress`. */
  | { kind: 'progress'; commit: string }
  | { kind: 'failed'; reason: string };

/** `attempt` is Temporal's count, by which a worker that was replaced is known. */
export type Message = Report & { attempt: number; worker: string };

export type Reply = { kind: 'refused' } | { kind: 'replaced' } | { kind: 'accepted'; latest?: string };

export interface Inbox {
  messages: Message[];
  isOver: boolean;
  /** Why Temporal has stopped trying. */
  failure?: string;
}

export const send = defineUpdate<Reply, [Message]>('send');
/** Waits for the messages from this index on. */
export const receive = defineUpdate<Inbox, [number]>('receive');
/** The run's answer to the `may-call` at this index. */
export const permit = defineSignal<[number, boolean]>('permit');
