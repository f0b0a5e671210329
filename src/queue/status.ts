import { findSeriesHolder } from '../runs/series.ts';
import { type FoundRun, listRuns } from '../state/runs.ts';
import type { Ending } from '../state/session.ts';
import { EXIT } from '../system/errors.ts';
import type { Location } from '../system/git/locate.ts';
import { oneLine, plural } from '../system/text.ts';
import { findCheckout, type Item, isSettled, type Queue, readQueue } from './state.ts';

/** As `status --json` prints it. */
export type QueueStatus = NonNullable<ReturnType<typeof readQueueStatus>>;

/** Undefined where the queue has nothing to show. */
export function readQueueStatus(location: Location) {
  const queue = readQueue(location);
  const holder = findSeriesHolder(location, 'queue');
  const items = shownItems(queue).map((item) => {
    const checkout = findCheckout(location, item);
    const isLive = item.state === 'running' && holder;
    const record = isLive && checkout ? listRuns(checkout)[0]?.record : undefined;
    return {
      id: item.id,
      source: item.source,
      title: item.title,
      branch: item.branch,
      state: item.state === 'running' && !holder ? ('interrupted' as const) : item.state,
      phase: record?.progress.phase ?? null,
      workers: Object.values(record?.assignments ?? {}).flatMap(({ worker }) => worker ?? []),
      verdict: (!isLive && item.verdict) || null,
      pull_request: item.pullRequest ?? null,
      message: (!isLive && item.message) || null,
      remedy: (!isLive && item.remedy) || null,
      checkout: checkout?.root ?? null,
    };
  });
  if (items.length === 0 && !holder) return undefined;
  const idleState = queue.isDrained ? 'finished' : 'stopped';
  const state = holder ? 'running' : idleState;
  const message = state === 'stopped' ? (queue.message ?? 'The queue was killed.') : null;
  const isOver = state === 'finished' && queue.items.every(isSettled);
  const { updatedAt: updated_at, spent } = queue;
  return { state, pid: holder?.pid ?? null, message, is_over: isOver, updated_at, calls: spent?.calls ?? 0, items };
}

/** One line per item. An item that needs the user also gets the reason and the remedy. */
export function describeQueue({ state, pid, message, calls, items }: QueueStatus): string {
  const width = Math.max('ITEM'.length, ...items.map(({ id }) => id.length));
  const titleWidth = Math.max('TITLE'.length, ...items.map(({ title }) => oneLine(title, 40).length));
  const lines = items.flatMap((item) => {
    const needsPerson = item.state === 'waiting' || item.state === 'failed';
    const answer = item.state === 'done' ? (item.verdict?.headline ?? item.message) : item.phase?.replace('_', ' ');
    const place = item.pull_request ?? (item.state === 'done' && item.branch);
    const workers = item.workers.length > 0 && `on ${item.workers.join(', ')}`;
    const cells = [
      item.id.padEnd(width),
      item.state.padEnd(7),
      oneLine(item.title, 40).padEnd(titleWidth),
      answer,
      workers,
      place,
    ];
    const notes = needsPerson ? [oneLine(item.message ?? '', 200), item.remedy] : [];
    return [`  ${cells.filter(Boolean).join('  ')}`.trimEnd(), ...notes.filter(Boolean).map((note) => `      ${note}`)];
  });
  const head = `Queue:  ${state}${pid ? ` (pid ${pid})` : ''}, ${plural(items.length, 'item')}, ${plural(calls, 'call')}`;
  const headings =
    items.length > 0 ? [`  ${'ITEM'.padEnd(width)}  STATE    ${'TITLE'.padEnd(titleWidth)}  PHASE OR VERDICT`] : [];
  return [head, ...headings, ...lines, ...(message ? [message, 'Go on with `angry-ralph queue`.'] : [])].join('\n');
}

export function endingOf(queue: Queue): Ending {
  const count = (wanted: Item['state']) => shownItems(queue).filter(({ state }) => state === wanted).length;
  const done = count('done');
  const waiting = count('waiting');
  const failed = count('failed');
  if (done + waiting + failed === 0) return { exitCode: EXIT.done, message: 'There is nothing to build.' };
  if (waiting + failed === 0) {
    const remedy = "Switch to an item's branch and run `angry-ralph report` before you merge it.";
    return { exitCode: EXIT.done, message: `Done: ${plural(done, 'item')}.`, remedy };
  }
  return {
    exitCode: waiting > 0 ? EXIT.waiting : EXIT.rejected,
    message: `${done} done, ${waiting} waiting for you, ${failed} failed.`,
    remedy: '`angry-ralph queue` retries those, and `angry-ralph queue --drop <item>` drops one.',
  };
}

function shownItems({ items }: Queue): Item[] {
  return items.filter(({ isOld, state }) => !isOld && state !== 'dropped');
}

/** The runs of the queue's unfinished items, each of which has a checkout of its own. */
export function listItemRuns(location: Location): FoundRun[] {
  const checkouts = readQueue(location).items.flatMap((item) => findCheckout(location, item) ?? []);
  return checkouts.flatMap((checkout) => listRuns(checkout));
}
