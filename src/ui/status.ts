import type { Status } from '../state/status.ts';
import { describeUsage } from '../state/usage.ts';
import { formatDuration, oneLine } from '../system/text.ts';
import { describeUnfinishedWork } from '../workspace/incident.ts';

/** As `status --json` prints it. */
export interface ShownStatus extends Status {
  spec_edited: boolean;
  /** The calls, commands and waits that are going on. */
  activities?: { section: string | null; title: string; since: string }[];
  /** How many requests wait for the `host` agent. */
  host_requests?: number;
}

const SEE_REPORT = '`angry-ralph report` shows what was built, and whether you may merge it.';
const WAITS_FOR_HOST = 'The run is waiting for the host agent. `angry-ralph next` shows the request.';
const SPEC_EDITED = 'The spec has changed since the run read it. `angry-ralph resume` picks up any difference.';

export function describeStatus(status: ShownStatus): string {
  const { state, kind, phase, review_tier, sections, usage, pid, message, remedy, saved_at } = status;
  if (state === 'none') return 'There is no run here. Start one with `angry-ralph <spec>`.';
  const width = Math.max(0, ...sections.map(({ id }) => id.length));
  const inPhase = phase && phase !== 'complete' ? `, in the ${phase.replace('_', ' ')} phase` : '';
  const isUnreviewed = state === 'complete' || kind === 'fix' || kind === 'loop' || kind === 'prompt';
  const paragraphs = [
    [
      `State:  ${state}${pid ? ` (pid ${pid})` : ''}${status.cancelled ? ' (cancelled)' : ''}`,
      `Run:    ${kind}${status.iteration ? `, iteration ${status.iteration}` : inPhase}`,
      `Review: ${review_tier ?? (isUnreviewed ? 'none' : 'not yet known')}`,
      `Usage:  ${formatDuration(status.active_ms)}, ${describeUsage(usage)}`,
      ...describeActivities(status),
    ],
    sections.map(({ id, status: progress, commit, worker }) =>
      `  ${id.padEnd(width)}  ${progress.padEnd(7)}  ${describeWorker(worker) ?? commit?.slice(0, 7) ?? ''}`.trimEnd(),
    ),
    state === 'complete' ? [] : [message, remedy, saved_at && describeUnfinishedWork(saved_at)].filter(Boolean),
    state === 'complete' && sections.length > 0 ? [SEE_REPORT] : [],
    status.host_requests ? [WAITS_FOR_HOST] : [],
    status.spec_edited ? [SPEC_EDITED] : [],
  ];
  return paragraphs
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join('\n'))
    .join('\n\n');
}

function describeActivities({ activities = [] }: ShownStatus): string[] {
  return activities.map(({ section, title, since }, index) => {
    const label = index === 0 ? 'Now:    ' : '        ';
    const elapsed = formatDuration(Date.now() - Date.parse(since));
    return `${label}${section ? `${section}: ` : ''}${oneLine(title, 100)} (${elapsed})`;
  });
}

function describeWorker(worker?: string | null): string | undefined {
  return worker === null ? 'waiting for a worker' : worker && `on ${worker}`;
}
