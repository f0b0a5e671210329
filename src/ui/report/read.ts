import type { BugData } from '../../phases/bugs/bug.ts';
import type { PipelineData } from '../../phases/pipeline/state.ts';
import type { ReviewState } from '../../reviewers/loop.ts';
import { Attachments } from '../../state/attachments.ts';
import { ofType, readJournal } from '../../state/journal.ts';
import { readNotes } from '../../state/notes.ts';
import type { FoundRun } from '../../state/runs.ts';
import { explainMissingEnd } from '../../state/unsaved-end.ts';
import { Git } from '../../system/git/git.ts';
import type { Location } from '../../system/git/locate.ts';
import { type Mask, maskData } from '../../system/secrets.ts';
import { printable } from '../../system/text.ts';
import { createMaskAt } from '../../workspace/local-secrets.ts';
import { type TracedCall, traceCalls } from '../calls.ts';
import { listConcerns } from './concerns.ts';
import { readHistory } from './history.ts';
import type { Report, Work } from './model.ts';
import { bugWork, reviewWork, unjudgedWork } from './other-work.ts';
import { pipelineWork } from './pipeline-work.ts';
import { withoutReverted } from './reverted.ts';
import { buildTimeline, listRejections } from './timeline.ts';
import { judgeMerge, listFigures } from './verdict.ts';

/**
 * Builds a report from the record, the stored calls, the journal and git. Takes no lock and changes nothing.
 * `on.branch` replaces the run's own branch; null means the one that is checked out.
 */
export async function readReport(
  location: Location,
  found: FoundRun,
  on: { branch?: string | null } = {},
): Promise<Report> {
  const { root } = location;
  const { record, folder, state } = found;
  const { id, kind, startedAt, updatedAt, activeMs, tier, reviewers, usage } = record;
  const events = readJournal(root, found);
  const calls = traceCalls(folder, events);
  const work = await withoutReverted(new Git(root), found, (run) => workOf(root, run, calls), on.branch);
  const { branch, commits } = await readHistory(new Git(root), id, {
    commits: work.commits,
    branch: on.branch === undefined ? (work.branch ?? record.branch) : on.branch,
  });
  const notices = ofType(events, 'notice').filter(({ level }) => level === 'warning');
  const warnings = [...new Set(notices.map(({ text }) => text))];

  const { title, overview, sections, requirements, findings } = work;
  const facts = {
    run: { id, kind, state, phase: record.progress.phase, branch, startedAt, updatedAt, activeMs, tier, reviewers },
    title,
    overview,
    sections,
    requirements,
    findings,
    commits,
    usage,
    warnings,
    concerns: listConcerns({ record, work, commits, notes: readNotes(folder), events }),
    rejections: listRejections(events, calls),
    timeline: buildTimeline(events, calls, state === 'running' ? new Date().toISOString() : undefined),
  };
  const end = record.end ?? explainMissingEnd(folder);
  const report = { verdict: judgeMerge(facts, end, work.isUnjudged), figures: listFigures(facts), ...facts };
  const shown = maskReport(
    { ...report, app: work.app && { ...work.app, screenshots: [] } },
    await createMaskAt(location),
  );
  // Masking could only damage a picture.
  if (shown.app && work.app) shown.app.screenshots = work.app.screenshots;
  return shown;
}

function workOf(root: string, { record, folder, state }: FoundRun, calls: readonly TracedCall[]): Work {
  switch (record.kind) {
    case 'pipeline':
      return pipelineWork(root, record.data as PipelineData, new Attachments(folder), state === 'running');
    case 'do':
    case 'follow':
      return bugWork(record.data as BugData, 'change');
    case 'undo':
      return bugWork(record.data as BugData, 'undo');
    case 'fix':
    case 'diagnose':
      return bugWork(record.data as BugData, 'fix');
    case 'review':
      return reviewWork(record.data as { review: ReviewState });
    default:
      return unjudgedWork(record, calls);
  }
}

/** A report leaves the machine, and the record holds the user's notes and answers as they were typed. */
function maskReport(report: Report, mask: Mask): Report {
  return maskData(report, (text) => printable(mask(text)));
}
