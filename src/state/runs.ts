import { dirname, join } from 'node:path';
import { EXIT, UsageError } from '../system/errors.ts';
import { listFolder } from '../system/files.ts';
import { commonDirOf, type Location } from '../system/git/locate.ts';
import type { RunState } from './events.ts';
import { findLockHolder, type LockHolder } from './lock.ts';
import { type RunRecord, readRecord } from './record.ts';
import { RUN_KINDS, type RunKind, runFolderOf, storeOf } from './store.ts';

/** Runs without a plan. Users often make them while a pipeline waits. */
const UNPLANNED_KINDS: RunKind[] = ['review', 'do', 'fix', 'diagnose', 'undo', 'follow', 'loop', 'work', 'prompt'];

export interface FoundRun {
  record: RunRecord;
  folder: string;
  /** The record's state, corrected by whether its process is alive. */
  state: RunState;
  holder?: LockHolder;
  /** It is in the archive. */
  isArchived?: boolean;
}

/** Lists the current run of each kind: the live one first, then the most recently changed. Takes no lock. */
export function listRuns(location: Location): FoundRun[] {
  // Read the lock before and after the records, or a run that starts or ends just now would look killed.
  const holderBefore = findLockHolder(storeOf(location));
  const records = RUN_KINDS.flatMap((kind) => readRecord(runFolderOf(location, kind)) ?? []);
  const liveHolder = findLockHolder(storeOf(location)) ?? holderBefore;
  const runs = records.map((record): FoundRun => {
    const holder = liveHolder?.kind === record.kind ? liveHolder : undefined;
    const state = record.state === 'running' && !holder ? 'interrupted' : record.state;
    return { record, folder: runFolderOf(location, record.kind), state, holder };
  });
  const liveFirst = (a: FoundRun, b: FoundRun) => Number(Boolean(b.holder)) - Number(Boolean(a.holder));
  return runs.sort((a, b) => liveFirst(a, b) || Date.parse(b.record.updatedAt) - Date.parse(a.record.updatedAt));
}

/** Newest first. */
export function listArchivedRuns(location: Location): FoundRun[] {
  const archive = join(storeOf(location), 'archive');
  const folders = listFolder(archive).map((name) => join(archive, name));
  return folders
    .toSorted()
    .toReversed()
    .flatMap((folder) => {
      const record = readRecordIfUsable(folder);
      if (!record) return [];
      return { record, folder, state: record.state === 'running' ? 'interrupted' : record.state, isArchived: true };
    });
}

/** Every pipeline's record that opens, newest first. A linked worktree also gets those of the main checkout. */
export function listPipelineRecords(location: Location): RunRecord[] {
  const common = location.gitDir && commonDirOf(location.gitDir);
  const main = common && common !== location.gitDir ? [{ root: dirname(common), gitDir: common }] : [];
  return [location, ...main]
    .flatMap((place) => [
      readRecordIfUsable(runFolderOf(place, 'pipeline')) ?? [],
      listArchivedRuns(place).map(({ record }) => record),
    ])
    .flat()
    .filter(({ kind }) => kind === 'pipeline')
    .sort((a, b) => Date.parse(b.updatedAt) - Date.parse(a.updatedAt));
}

/** `--fresh` also archives a record that only a newer version can read. */
function readRecordIfUsable(folder: string): RunRecord | undefined {
  try {
    return readRecord(folder);
  } catch (error) {
    if (error instanceof UsageError) return undefined;
    throw error;
  }
}

/** The run that commands act on by default: the live one, else the latest unfinished one, else the latest. */
export function findCurrentRun(location: Location): FoundRun | undefined {
  const runs = listRuns(location).filter((run) => run.holder || !needsNoAttention(run));
  // An unplanned run that failed or was cancelled, or an interrupted review, is superseded by any later run.
  const isSuperseded = ({ record: { kind, end }, state }: FoundRun, index: number) =>
    index > 0 && (kind === 'review' || (UNPLANNED_KINDS.includes(kind) && (state === 'failed' || end?.cancelled)));
  return runs.find((run, index) => run.holder || (run.state !== 'complete' && !isSuperseded(run, index))) ?? runs[0];
}

/** True for a finished review or undo, and for an unplanned run that was refused before its first call. */
function needsNoAttention({ record, state }: FoundRun): boolean {
  const isReported = record.kind === 'review' && ['complete', 'failed'].includes(state);
  // What an undo did shows in the pipeline's sections.
  const isUndone = record.kind === 'undo' && state === 'complete';
  return isReported || isUndone || (UNPLANNED_KINDS.includes(record.kind) && wasRefused(record));
}

export function wasRefused({ end, usage }: RunRecord): boolean {
  return end?.exitCode === EXIT.usage && usage.calls === 0;
}

export function nothingToResume(kind: RunKind): UsageError {
  return new UsageError(
    `There is no ${kind} run to go on with here.`,
    `Start one: see \`angry-ralph ${kind} --help\`.`,
  );
}
