import { join } from 'node:path';
import { isObject, readJson } from '../system/files.ts';
import type { Location } from '../system/git/locate.ts';
import { describeLoop, findCurrentLoop } from './conversation/loop-status.ts';
import type { RunState, SectionProgress, Tier } from './events.ts';
import { refuseNewerVersion } from './record.ts';
import { type FoundRun, findCurrentRun } from './runs.ts';
import { PIPELINE_FILE, PIPELINE_FILE_VERSION, type RunKind } from './store.ts';
import { explainMissingEnd } from './unsaved-end.ts';
import { noUsage, type UsageSummary } from './usage.ts';

export interface Status {
  state: RunState | 'none';
  kind: RunKind | null;
  phase: string | null;
  iteration?: number;
  review_tier: Tier | null;
  sections: SectionProgress[];
  usage: UsageSummary;
  run: string | null;
  pid: number | null;
  active_ms: number;
  message: string | null;
  remedy: string | null;
  /** The ref that holds the unfinished work of a run that has stopped. */
  saved_at?: string;
  cancelled?: boolean;
}

/** Returns the status of `chosen`, or else of the current run. */
export function readStatus(location: Location, chosen?: FoundRun): Status {
  const pipelineFile = readJson(join(location.root, PIPELINE_FILE));
  refuseNewerVersion(PIPELINE_FILE, isObject(pipelineFile) ? pipelineFile.version : undefined, PIPELINE_FILE_VERSION);
  const run = chosen ?? findCurrentRun(location);
  const resume = 'Go on with `angry-ralph resume`.';
  const blank = {
    kind: null,
    phase: null,
    review_tier: null,
    sections: [],
    usage: noUsage(),
    run: null,
    pid: null,
    active_ms: 0,
  };
  const loop = !chosen && findCurrentLoop(location.root, run);
  if (loop) return { ...blank, kind: 'loop', iteration: loop.iteration, ...describeLoop(loop) };
  if (!run) {
    if (!isObject(pipelineFile)) return { state: 'none', ...blank, message: null, remedy: null };
    const phase = String(pipelineFile.current_phase);
    const message = `Only ${PIPELINE_FILE} is left of this run: its record is gone, or the original plugin made it.`;
    return {
      state: phase === 'complete' ? phase : 'interrupted',
      ...blank,
      kind: 'pipeline',
      phase,
      message,
      remedy: resume,
    };
  }

  const { record, state, holder } = run;
  const end = record.end ?? (state === 'interrupted' ? explainMissingEnd(run.folder) : undefined);
  const withLiveStatus = (section: SectionProgress): SectionProgress => {
    if (section.status !== 'running') return section;
    if (state !== 'running') return { ...section, status: 'pending' };
    const assignment = record.assignments?.[section.id];
    return assignment ? { ...section, worker: assignment.worker ?? null } : section;
  };
  return {
    state,
    kind: record.kind,
    phase: record.progress.phase,
    iteration: record.progress.iteration,
    review_tier: record.tier,
    sections: record.progress.sections.map(withLiveStatus),
    usage: record.usage,
    run: record.id,
    pid: holder?.pid ?? null,
    active_ms: record.activeMs,
    message: end?.message ?? null,
    remedy: end?.remedy ?? null,
    saved_at: record.end?.savedAt,
    cancelled: record.end?.cancelled,
  };
}
