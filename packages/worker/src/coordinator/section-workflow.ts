import { WorkflowFailedError, type WorkflowHandle, WorkflowNotFoundError } from '@temporalio/client';
import { answerCall, type BuildRequest, type Inbox, receive, taskQueueOf } from '../protocol.ts';
import type { Server } from '../temporal.ts';
import { version } from '../version.ts';
import type { buildSection } from '../workflow.ts';

/** Long enough for a worker to stop its agent, which gets 5 s before it is killed. */
const STOP_TIMEOUT_MS = 12_000;
const PENDING_ACTIVITY_STATE_SCHEDULED = 1;

/** The run's client for the workflow of one section. */
export class SectionWorkflow {
  private readonly handle: WorkflowHandle<typeof buildSection>;

  constructor(
    private readonly server: Server,
    private readonly workflowId: string,
  ) {
    this.handle = server.client.workflow.getHandle(workflowId);
  }

  async start(request: BuildRequest, signal: AbortSignal): Promise<void> {
    const options = { workflowId: this.workflowId, taskQueue: taskQueueOf(version), args: [request] };
    await this.server.request(signal, () => this.server.client.workflow.start('buildSection', options));
  }

  /** Waits for messages, and returns those from the index `from` on. */
  receive(from: number, signal: AbortSignal): Promise<Inbox> {
    return this.server.request(signal, async () => {
      const inbox = await this.handle.executeUpdate(receive, { args: [from] }).catch(ignoreClosed);
      if (inbox) return inbox;
      // There is no result if the workflow was terminated, or the server has lost it.
      const result = await this.handle.result().catch(ignoreClosed);
      return { messages: result?.messages.slice(from) ?? [], isClosed: true, failure: result?.failure };
    });
  }

  async answerCall(index: number, isApproved: boolean, signal: AbortSignal): Promise<void> {
    await this.server.request(signal, () => this.handle.signal(answerCall, index, isApproved).catch(ignoreClosed));
  }

  /** Asks the server, because the workflow is not told when an attempt times out, and cannot run without a worker. */
  async isWaitingForWorker(signal: AbortSignal): Promise<boolean> {
    const { raw } = await this.server.request(signal, () => this.handle.describe());
    return raw.pendingActivities?.[0]?.state === PENDING_ACTIVITY_STATE_SCHEDULED;
  }

  /** Waits until the worker has stopped its agent. An unreachable worker stops it when its heartbeat fails. */
  async cancel(): Promise<void> {
    await this.server.request(AbortSignal.timeout(STOP_TIMEOUT_MS), async () => {
      await this.handle.cancel();
      await this.handle.result();
    });
  }

  /** Unlike `cancel`, this needs no worker, and waits for none. */
  async terminate(): Promise<void> {
    const terminate = () => this.handle.terminate('The run has stopped.').catch(ignoreClosed);
    await this.server.request(AbortSignal.timeout(STOP_TIMEOUT_MS), terminate);
  }
}

function ignoreClosed(error: unknown): undefined {
  if (error instanceof WorkflowNotFoundError || error instanceof WorkflowFailedError) return undefined;
  throw error;
}
