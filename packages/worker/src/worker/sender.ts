import { Context } from '@temporalio/activity';
import { WorkflowNotFoundError } from '@temporalio/client';
import { withDeadline } from '../../../../src/system/deadline.ts';
import { type MessageBody, type Reply, send } from '../protocol.ts';
import type { Server } from '../temporal.ts';

/** Longer than the workflow waits for the run to approve a call. */
const DEADLINE_MS = 45_000;

export type Send = (body: MessageBody) => Promise<Reply>;

export class ReplacedError extends Error {
  override message = 'Another worker has taken over the section, or its run has ended.';
}

/** Returns a function that sends messages from the current activity to its workflow. */
export function createSender(server: Server, worker: string, signal: AbortSignal): Send {
  const { attempt, workflowExecution } = Context.current().info;
  const handle = server.client.workflow.getHandle(workflowExecution?.workflowId ?? '', workflowExecution?.runId);
  return async (body) => {
    // Progress cannot be cancelled: its ref is already pushed, and only the reply tells whether to remove it.
    const cancellation = body.kind === 'progress' ? undefined : signal;
    const update = () => handle.executeUpdate(send, { args: [{ ...body, attempt, worker }] });
    try {
      return await withDeadline(DEADLINE_MS, cancellation, (deadline) => server.request(deadline, update));
    } catch (error) {
      if (error instanceof WorkflowNotFoundError) return { kind: 'replaced' };
      throw error;
    }
  };
}
