import type { Status } from '../state/status.ts';
import { describeUsage } from '../state/usage.ts';
import { formatDuration } from '../system/text.ts';
import { describeUnfinishedWork } from '../workspace/incident.ts';

/** As `status --json` prints it. */
export interface ShownStatus extends Status {
  spec_edited: boolean;
}

const SEE_REPORT = '`angry-ralph report` shows what was built, and whether you may merge it.';
const SPEC_EDITED = 'The spec has changed since the run read it. `angry-ralph resume` picks up any difference.';

export function describeStatus(status: ShownStatus): string {
  const { state, kind, phase, review_tier, sections, usage, pid, message, remedy, saved_at } = status;
  if (state === 'none') return 'There is no run here. Start one with `angry-ralph <spec>`.';
  const width = Math.max(0, ...sections.map(({ id }) => id.length));
  const inPhase = phase && phase !== 'complete' ? `, in the ${phase.replace('_', ' ')} phase` : '';
  const isUnreviewed = kind === 'fix' || kind === 'loop' || kind === 'prompt';
  const paragraphs = [
    [
      `State:  ${state}${pid ? ` (pid ${pid})` : ''}${status.cancelled ? ' (cancelled)' : ''}`,
      `Run:    ${kind}${status.iteration ? `, iteration ${status.iteration}` : inPhase}`,
      `Review: ${review_tier ?? (isUnreviewed ? 'none' : 'not yet known')}`,
      `Usage:  ${formatDuration(status.active_ms)}, ${describeUsage(usage)}`,
    ],
    sections.map(({ id, status: progress, commit, worker }) =>
      `  ${id.padEnd(width)}  ${progress.padEnd(7)}  ${describeWorker(worker) ?? commit?.slice(0, 7) ?? ''}`.trimEnd(),
    ),
    state === 'complete' ? [] : [message, remedy, saved_at && describeUnfinishedWork(saved_at)].filter(Boolean),
    state === 'complete' && sections.length > 0 ? [SEE_REPORT] : [],
    status.spec_edited ? [SPEC_EDITED] : [],
  ];
  return paragraphs
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join('\n'))
    .join('\n\n');
}

function describeWorker(worker?: string | null): string | undefined {
  return worker === null ? 'waiting for a worker' : worker && `on ${worker}`;
}
