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
import { type Inbox, type Order, permit, type Reply, receive, send } from './protocol.ts';

/** A run that has been killed answers nothing, and its worker is wanted elsewhere. */
const PERMISSION_TIMEOUT = '30s';

const { build } = proxyActivities<{ build(order: Order): Promise<void> }>({
  // Each call and command has its own deadline.
  startToCloseTimeout: '30 days',
  heartbeatTimeout: '15s',
  cancellationType: ActivityCancellationType.WAIT_CANCELLATION_COMPLETED,
  retry: { maximumAttempts: 20, backoffCoefficient: 1.5, maximumInterval: '30s' },
});

/** Has a worker build a section, and relays what the worker and the run say. The result is the whole inbox. */
export async function buildSection(order: Order): Promise<Inbox> {
  const inbox: Inbox = { messages: [], isOver: false };
  const permits = new Map<number, boolean>();
  const { messages } = inbox;

  setHandler(permit, (index, isGranted) => void permits.set(index, isGranted));
  setHandler(send, async (message): Promise<Reply> => {
    if (inbox.isOver || message.attempt < (messages.at(-1)?.attempt ?? 0)) return { kind: 'replaced' };
    const index = messages.push(message) - 1;
    if (message.kind === 'may-call') {
      await CancellationScope.nonCancellable(() =>
        condition(() => permits.has(index) || inbox.isOver, PERMISSION_TIMEOUT),
      );
      if (!permits.get(index)) return { kind: 'refused' };
    }
    return { kind: 'accepted', latest: messages.findLast((each) => each.kind === 'progress')?.commit };
  });
  setHandler(receive, async (from) => {
    await CancellationScope.nonCancellable(() => condition(() => messages.length > from || inbox.isOver));
    return { ...inbox, messages: messages.slice(from) };
  });

  try {
    await build(order);
  } catch (error) {
    if (!isCancellation(error)) inbox.failure = rootCause(error);
  }
  inbox.isOver = true;
  await CancellationScope.nonCancellable(() => condition(allHandlersFinished));
  return inbox;
}
