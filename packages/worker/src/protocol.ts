// The messages that a run and a worker send through Temporal. Anything large goes through the exchange.
import { defineSignal, defineUpdate } from '@temporalio/workflow';
import type { CallFields } from '../../../src/state/events.ts';

/** This task queue has no tasks. Every available worker polls it, so that a run can list the workers. */
export const PRESENCE_QUEUE = 'angry-ralph';

/** A build's state has no stable format, so each version has its own task queue. */
export function taskQueueOf(version: string): string {
  return `angry-ralph-${version}`;
}

/** The input of the workflow and of its one activity. */
export interface BuildRequest {
  /** The same for all runs in one repository, so that a worker can reuse its workspace. */
  projectId: string;
  /** The name of the project's folder. */
  projectName: string;
  runId: string;
  /** The prefix of this workflow's refs in the exchange. */
  refPrefix: string;
  /** The commit in the exchange that holds the `SectionInput`. */
  inputCommit: string;
}

export type MessageBody =
  | { kind: 'started' }
  /** The worker asks for approval to call an agent. */
  | { kind: 'call-request'; fields: CallFields }
  /** `commit` is in the exchange, and holds a `Progress`. */
  | { kind: 'progress'; commit: string }
  | { kind: 'failed'; reason: string };

/** A message from a worker to the run. `attempt` is the activity's attempt number, which reveals a replaced worker. */
export type Message = MessageBody & { attempt: number; worker: string };

export type Reply =
  | { kind: 'accepted'; progressCommit?: string }
  /** The run did not approve the call. */
  | { kind: 'refused' }
  /** A later attempt has the section, or the workflow has closed. */
  | { kind: 'replaced' };

export interface Inbox {
  messages: Message[];
  isClosed: boolean;
  /** The activity's last error, if Temporal has stopped retrying it. */
  failure?: string;
}

/** Adds a worker's message to the inbox. */
export const send = defineUpdate<Reply, [Message]>('send');
/** Waits for messages, and returns those from this index on. */
export const receive = defineUpdate<Inbox, [from: number]>('receive');
/** The run's answer to the `call-request` at this index. */
export const answerCall = defineSignal<[index: number, isApproved: boolean]>('answerCall');
