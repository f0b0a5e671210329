import type { PipelineData } from '../../phases/pipeline/state.ts';
import { readSources } from '../../plan/specs/sources.ts';
import { type SpecFile, sourcesOf } from '../../plan/specs/spec.ts';
import { describeQueue, type QueueStatus, readQueueStatus } from '../../queue/status.ts';
import { findSeriesHolder } from '../../runs/series.ts';
import { Attachments } from '../../state/attachments.ts';
import { readRecord } from '../../state/record.ts';
import { listRuns } from '../../state/runs.ts';
import { readStatus } from '../../state/status.ts';
import { runFolderOf } from '../../state/store.ts';
import { UsageError } from '../../system/errors.ts';
import type { Location } from '../../system/git/locate.ts';
import { describeStatus, type ShownStatus } from '../../ui/status.ts';
import { chooseRun } from '../chosen-run.ts';
import type { Options } from '../input.ts';
import { statusAfterRemoval } from './taken-out.ts';

/** With the queue, and the pid of a `follow` that is running. */
export type FullStatus = ShownStatus & { queue?: QueueStatus; following?: number };

/** Spec edits are only checked for a stopped run, since a live one watches its spec itself. */
export async function currentStatus(location: Location, options: Options): Promise<FullStatus> {
  const stored = readStatus(location, options.kind ? chooseRun(location, options) : undefined);
  const mayShowPipeline = stored.kind === 'pipeline' || (stored.state === 'complete' && !options.kind);
  const status = (mayShowPipeline && (await statusAfterRemoval(location))) || stored;
  const isStopped = status.kind === 'pipeline' && status.state !== 'running';
  const found = options.kind || !location.gitDir ? undefined : readQueueStatus(location);
  // A queue with nothing left in it is old news once another run has followed it.
  const isOld = found?.is_over && listRuns(location).some(({ record }) => record.startedAt > found.updated_at);
  const following = findSeriesHolder(location, 'follow')?.pid;
  const now = status.pid ? (await import('./activities.ts')).readActivities(location) : {};
  const spec_edited = isStopped && isSpecEdited(location);
  return { ...status, ...now, spec_edited, queue: isOld ? undefined : found, following };
}

export function describeFullStatus({ queue, following, ...status }: FullStatus): string {
  const paragraphs = [
    (status.state !== 'none' || !(queue || following)) && describeStatus(status),
    following && `Following a pull request, as pid ${following}.`,
    queue && describeQueue(queue),
  ];
  return paragraphs.filter(Boolean).join('\n\n');
}

/** Compares only the text. Deciding whether an edit needs work takes parsers that would slow every `status`. */
function isSpecEdited(location: Location): boolean {
  const folder = runFolderOf(location, 'pipeline');
  const name = readRecord<PipelineData>(folder)?.data.specFiles;
  const kept = name && unlessRefused(() => new Attachments(folder).get(name));
  if (!kept) return false;
  const current = unlessRefused(() => readSources(location.root, sourcesOf(kept), kept));
  const textsOf = (files: SpecFile[] = []) => JSON.stringify(files.map(({ name, text }) => [name, text]));
  return textsOf(current) !== textsOf(kept);
}

function unlessRefused<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof UsageError) return undefined;
    throw error;
  }
}
