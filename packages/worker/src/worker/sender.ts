import { Context } from '@temporalio/activity';
import { WorkflowNotFoundError } from '@temporalio/client';
import { type Reply, type Report, send } from '../protocol.ts';
import type { Server } from '../temporal.ts';

/** Longer than the workflow waits for the run's permission. */
const DEADLINE_MS = 45_000;

export type Send = (report: Report) => Promise<Reply>;

/** Sends the current activity's messages to its workflow. */
export function createSender(server: Server, worker: string, signal: AbortSignal): Send {
  const { attempt, workflowExecution } = Context.current().info;
  const handle = server.client.workflow.getHandle(workflowExecution?.workflowId ?? '', workflowExecution?.runId);
  return async (report) => {
    // Progress is pushed by now, and only the reply tells whether its ref is wanted.
    const signals = [AbortSignal.timeout(DEADLINE_MS), ...(report.kind === 'progress' ? [] : [signal])];
    try {
      return await server.request(AbortSignal.any(signals), () =>
        handle.executeUpdate(send, { args: [{ ...report, attempt, worker }] }),
      );
    } catch (error) {
      if (error instanceof WorkflowNotFoundError) return { kind: 'replaced' };
      throw error;
    }
  };
}
