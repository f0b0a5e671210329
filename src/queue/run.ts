import { join } from 'node:path';
import pLimit from 'p-limit';
import { UsageMeter } from '../runs/meter.ts';
import { findSeriesHolder, type Series } from '../runs/series.ts';
import { answerFileOf, parseAnswerFile } from '../state/answer-file.ts';
import { acquireLock } from '../state/lock.ts';
import type { Ending } from '../state/session.ts';
import { awakeMs, pause } from '../system/clock.ts';
import { asStop, EXIT } from '../system/errors.ts';
import { readIfPresent } from '../system/files.ts';
import { update } from '../system/update.ts';
import { removeCheckout } from './checkout.ts';
import { Intake } from './intake.ts';
import { buildItem, type QueueContext } from './item.ts';
import {
  checkoutOf,
  findCheckout,
  type Item,
  isSettled,
  listRequests,
  postRequest,
  type Queue,
  queueFolderOf,
  type Request,
  readQueue,
  writeQueue,
} from './state.ts';
import { endingOf } from './status.ts';

const TICK_MS = 500;
const LABEL_INTERVALS_MS = { first: 5000, longest: 60_000 };

/** Hands the request to the process that has the queue, or becomes that process. */
export async function runQueue(series: Series, request: Request, followUp: QueueContext['followUp']): Promise<Ending> {
  const { location } = series;
  postRequest(location, request);
  for (let isFirst = true; ; isFirst = false) {
    let unlock: () => void;
    try {
      unlock = acquireLock(queueFolderOf(location), 'queue');
    } catch (error) {
      const holder = findSeriesHolder(location, 'queue');
      if (!holder) throw error;
      const message = `Handed to the queue that is running, as pid ${holder.pid}.`;
      return { exitCode: EXIT.done, message, remedy: 'Watch it with `angry-ralph status`.' };
    }
    const queue = readQueue(location);
    for (const item of queue.items.filter(({ state }) => state === 'running'))
      update(item, { state: 'pending', message: 'It was interrupted.' });
    // Giving an item up starts no other.
    const dropped = request.drop.length > 0 && request.specs.length + request.labels.length === 0;
    const early = dropped ? { exitCode: EXIT.done, message: `Dropped ${request.drop.join(', ')}.` } : undefined;
    if (isFirst && !early) reopen(queue, request);
    if (!early) update(queue, { isDrained: false, message: undefined });
    const stop = await processQueue(series, queue, followUp, early).catch(asStop);
    if (!early) update(queue, { isDrained: !stop, message: stop?.message });
    writeQueue(location, queue);
    unlock();
    // A request may have come after the last poll, and before the lock was free.
    if (stop || listRequests(location).length === 0) return stop ?? endingOf(queue);
  }
}

/** A new batch retries the items that waited for the user. If it adds no work, it also retries failed items. */
function reopen(queue: Queue, { specs, labels, flags }: Request): void {
  const isBare = specs.length + labels.length === 0;
  for (const item of queue.items) {
    if (isSettled(item)) item.isOld ||= queue.isDrained && !isBare;
    else item.flags = { ...item.flags, ...flags };
    if (queue.isDrained && (item.state === 'waiting' || (item.state === 'failed' && isBare))) item.state = 'pending';
  }
  if (queue.isDrained) update(queue, { flags: {}, labels: [], isWatching: false, spent: undefined });
  for (const label of queue.labels) label.flags = { ...label.flags, ...flags };
  queue.flags = { ...queue.flags, ...flags };
}

/** Returns what stopped the queue early, if anything. A budget or a usage limit holds for every item, so it stops them all. */
async function processQueue(
  series: Series,
  queue: Queue,
  followUp: QueueContext['followUp'],
  early?: Ending,
): Promise<Ending | undefined> {
  const { location, signal } = series;
  const { jobs, testConcurrency, calls } = series.resolveSettings(queue.flags);
  const intake = new Intake(series, queue);
  const meter = new UsageMeter(queue.spent);
  const checkouts = pLimit(1);
  const save = () => writeQueue(location, update(queue, { spent: meter.reading }));
  const suiteRuns = pLimit(testConcurrency);
  const context: QueueContext = { series, intake, meter, budget: calls.budget, suiteRuns, checkouts, followUp, save };
  const running = new Map<number, Promise<unknown>>();
  const search = { dueAt: 0, intervalMs: LABEL_INTERVALS_MS.first, hasWorked: false };
  let stop = early;

  const stopOn = (error: unknown) => {
    stop ??= asStop(error);
  };
  const start = async (item: Item, slot: number) => {
    item.state = 'running';
    save();
    const ending = await buildItem(context, item, slot);
    if (!isSettled(item) && ending.exitCode > EXIT.waiting) stop ??= ending;
    save();
    const detail = item.pullRequest ?? (ending.exitCode === EXIT.done ? `It is on ${item.branch}.` : ending.message);
    series.say(`${item.id}: ${item.state}. ${detail}`);
  };
  const poll = async () => {
    for (const { request, remove } of listRequests(location)) {
      await intake.take(request);
      if (request.labels.length > 0) search.dueAt = 0;
      save();
      remove();
    }
    for (const item of queue.items) {
      if (item.state === 'waiting' && isAnswered(series, item)) item.state = 'pending';
      if (!isSettled(item) || item.files.length === 0) continue;
      if (findCheckout(location, item)) await checkouts(() => removeCheckout(location, item));
      item.files = [];
      save();
    }
    if (stop || awakeMs() < search.dueAt) return;
    // A queue that has been watching all night outlasts an outage.
    await intake.takeLabelled().catch((error) => {
      if (!search.hasWorked || signal.aborted) throw error;
      series.say(asStop(error).message, 'warning');
    });
    save();
    const intervalMs = Math.min(search.intervalMs * 2, LABEL_INTERVALS_MS.longest);
    update(search, { hasWorked: true, intervalMs, dueAt: queue.isWatching ? awakeMs() + search.intervalMs : Infinity });
  };

  for (;;) {
    await poll().catch(stopOn);
    if (signal.aborted) stop = asStop(signal.reason);
    for (let slot = 1; slot <= jobs && !stop; slot++) {
      const item = running.has(slot) ? undefined : queue.items.find(({ state }) => state === 'pending');
      if (!item) continue;
      const ended = start(item, slot)
        .catch(stopOn)
        .finally(() => running.delete(slot));
      running.set(slot, ended);
    }
    const isTidy = queue.items.every((item) => !isSettled(item) || item.files.length === 0);
    if (running.size === 0 && (stop || (isTidy && !queue.isWatching))) return stop;
    await pause(TICK_MS);
  }
}

/** Whether every question has an answer. The same answers count only once, since the run may refuse to start. */
function isAnswered({ location }: Series, item: Item): boolean {
  const text = readIfPresent(join(checkoutOf(location, item), answerFileOf('pipeline'))) ?? '';
  const asked = text.match(/^## Question /gm)?.length ?? 0;
  const isNew = text !== item.answers;
  if (asked === 0 || !isNew || Object.keys(parseAnswerFile(text)).length < asked) return false;
  item.answers = text;
  return true;
}
