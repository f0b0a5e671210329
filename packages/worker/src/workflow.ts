import {
  ActivityCancellationType,
  allHandlersFinished,
  CancellationScope,
  condition,
  isCancellation,
  proxyActivities,
  rootCause,
  setHandler,
} from '@temporalio/workflow';
import { answerCall, type BuildRequest, type Inbox, type Reply, receive, send } from './protocol.ts';

/** A killed run never answers, and must not keep a worker from other work. */
const APPROVAL_TIMEOUT = '30s';

const { build } = proxyActivities<{ build(request: BuildRequest): Promise<void> }>({
  // Temporal requires a limit here, but each call and command has its own deadline.
  startToCloseTimeout: '30 days',
  heartbeatTimeout: '15s',
  cancellationType: ActivityCancellationType.WAIT_CANCELLATION_COMPLETED,
  retry: { maximumAttempts: 20, backoffCoefficient: 1.5, maximumInterval: '30s' },
});

/** Has a worker build a section, and relays messages between the worker and the run. Returns all the messages. */
export async function buildSection(request: BuildRequest): Promise<Inbox> {
  const inbox: Inbox = { messages: [], isClosed: false };
  const { messages } = inbox;
  const approvals = new Map<number, boolean>();

  setHandler(answerCall, (index, isApproved) => {
    approvals.set(index, isApproved);
  });
  setHandler(send, async (message): Promise<Reply> => {
    const latestAttempt = messages.at(-1)?.attempt ?? 0;
    if (inbox.isClosed || message.attempt < latestAttempt) return { kind: 'replaced' };
    const index = messages.length;
    messages.push(message);
    if (message.kind === 'call-request') {
      const isAnswered = () => approvals.has(index) || inbox.isClosed;
      await CancellationScope.nonCancellable(() => condition(isAnswered, APPROVAL_TIMEOUT));
      if (!approvals.get(index)) return { kind: 'refused' };
    }
    return { kind: 'accepted', progressCommit: messages.findLast((each) => each.kind === 'progress')?.commit };
  });
  setHandler(receive, async (from) => {
    await CancellationScope.nonCancellable(() => condition(() => messages.length > from || inbox.isClosed));
    return { ...inbox, messages: messages.slice(from) };
  });

  try {
    await build(request);
  } catch (error) {
    if (!isCancellation(error)) inbox.failure = rootCause(error);
  }
  inbox.isClosed = true;
  await CancellationScope.nonCancellable(() => condition(allHandlersFinished));
  return inbox;
}
