import { rmSync } from 'node:fs';
import { Mailbox } from '../agents/host/mailbox.ts';
import { claimCheckout } from '../state/claim.ts';
import { addNotice } from '../state/journal.ts';
import { findLockHolder, type LockHolder } from '../state/lock.ts';
import { writeRecord } from '../state/record.ts';
import { type FoundRun, listRuns } from '../state/runs.ts';
import { cancelRequestOf, storeOf } from '../state/store.ts';
import { pause } from '../system/clock.ts';
import { codeOf } from '../system/errors.ts';
import { writeAtomically } from '../system/files.ts';
import type { Location } from '../system/git/locate.ts';
import { isAlive } from '../system/process-table.ts';
import type { Notify } from '../workspace/incident.ts';
import { saveUnfinishedWork } from './recovery.ts';
import { findSeriesHolder, SERIES_KINDS, type SeriesKind } from './series.ts';

const POLL_MS = 50;
/** Time for the run to end its children, which get 5 s, and to tidy up a large checkout. */
const STOP_GRACE_MS = 30_000;
const CANCELLED = {
  exitCode: 143,
  message: 'The run was cancelled.',
  remedy: 'Go on with `angry-ralph resume`.',
  cancelled: true,
};

/** Stops a running queue or `follow`, and returns its kind. */
export async function cancelSeries(location: Location): Promise<SeriesKind | undefined> {
  const run = findLockHolder(storeOf(location));
  // If the user has started a run of their own as well, that is the one they mean to cancel.
  if (run && run.kind !== 'follow') return undefined;
  for (const kind of SERIES_KINDS.toReversed()) {
    const holder = findSeriesHolder(location, kind);
    if (!holder) continue;
    writeAtomically(cancelRequestOf(location), '');
    await stop(holder);
    rmSync(cancelRequestOf(location), { force: true });
    return kind;
  }
  return undefined;
}

/** Stops the live run, or cleans up after a dead one. Returns false if there was neither. */
export async function cancelRun(location: Location, notify: (message: string) => void): Promise<boolean> {
  const holder = findLockHolder(storeOf(location));
  if (holder) {
    writeAtomically(cancelRequestOf(location), '');
    await stop(holder);
  }
  const isLeftOpen = ({ record, folder }: FoundRun) =>
    record.state === 'running' || new Mailbox(folder).requests().length > 0;
  const abandoned = listRuns(location).find((run) => !run.holder && isLeftOpen(run));
  if (abandoned) await cleanUpAbandonedRun(location, abandoned, notify);
  return Boolean(holder ?? abandoned);
}

async function stop(holder: LockHolder): Promise<void> {
  const signal = (name: NodeJS.Signals) => {
    try {
      if (isAlive(holder)) process.kill(holder.pid, name);
    } catch (error) {
      if (codeOf(error) !== 'ESRCH') throw error;
    }
  };
  signal('SIGTERM');
  // A run suspended with Ctrl-Z handles no signal until it is continued.
  signal('SIGCONT');
  for (let waited = 0; isAlive(holder); waited += POLL_MS) {
    if (waited >= STOP_GRACE_MS) signal('SIGKILL');
    await pause(POLL_MS);
  }
}

async function cleanUpAbandonedRun(
  location: Location,
  { record, folder }: FoundRun,
  notify: (message: string) => void,
): Promise<void> {
  const claim = await claimCheckout(location, record.kind);
  try {
    const tell: Notify = (text, about) => {
      addNotice(location.root, folder, record.kind, text, about);
      notify(text);
    };
    const savedAt = await saveUnfinishedWork(location, record.kind, claim, tell);
    new Mailbox(folder).clear();
    writeRecord(folder, { ...record, state: 'interrupted', end: { ...CANCELLED, savedAt } });
  } finally {
    claim.release();
  }
}
