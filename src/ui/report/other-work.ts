import { outcomeOf } from '../../build/outcome.ts';
import { type BugData, isFixed } from '../../phases/bugs/bug.ts';
import { describeStatus } from '../../phases/bugs/diagnose/hypothesis.ts';
import type { DiagnosisData } from '../../phases/bugs/diagnose/state.ts';
import type { ReviewState } from '../../reviewers/loop.ts';
import type { RunRecord } from '../../state/record.ts';
import { oneLine } from '../../system/text.ts';
import { claimOf, type TracedCall } from '../calls.ts';
import { gateItem } from './concerns.ts';
import { reportFinding } from './findings.ts';
import type { Work } from './model.ts';

const MAX_TITLE_LENGTH = 100;
const NOTHING = { sections: [], requirements: [], findings: [], outcomes: [], commits: [], concerns: {} };

const HEADINGS = { change: 'Change', fix: 'Fix', undo: 'Undo' };

/** A run that builds one piece of work without a plan. */
export function bugWork(data: BugData & Partial<DiagnosisData>, label: keyof typeof HEADINGS): Work {
  const { text, build, landed, hypotheses = [] } = data;
  const review = build?.review;
  const built = isFixed(data) ? build : undefined;
  const outcome = built && outcomeOf(built);
  const gaps = outcome?.doubts?.filter(({ rule }) => rule === 'nothing-red');
  const subject = label === 'undo' ? text.replace(/, by reverting:.*/s, '') : text;
  const causes = hypotheses.map((hypothesis) => ({
    where: hypothesis.id,
    text: hypothesis.title,
    detail: describeStatus(hypothesis),
  }));
  return {
    ...NOTHING,
    title: `${HEADINGS[label]}: ${oneLine(subject, MAX_TITLE_LENGTH)}`,
    overview: built?.summary || text,
    findings: review?.findings.map((finding) => reportFinding(label, finding)) ?? [],
    outcomes: outcome
      ? [{ label, outcome: { ...outcome, doubts: outcome.doubts?.filter((doubt) => !gaps?.includes(doubt)) } }]
      : [],
    commits: landed ? [landed] : [],
    concerns: {
      causes,
      // Taking code out needs no failing test.
      gaps: label === 'undo' ? [] : gaps?.map(gateItem),
    },
  };
}

export function reviewWork({ review }: { review: ReviewState }): Work {
  const findings = review.findings.map((finding) => reportFinding('review', finding));
  return { ...NOTHING, title: 'A review', overview: '', findings };
}

/** A run that leaves its work in the folder, as the loops do. Only its agents' own account says what that is. */
export function unjudgedWork({ kind }: RunRecord, calls: readonly TracedCall[]): Work {
  const last = calls.findLast(({ step, stored }) => stored?.outcome.kind === 'reply' && !step.includes('review'));
  const overview = last ? `${last.agent} said last: ${claimOf(last)}` : '';
  return { ...NOTHING, title: `A ${kind} run`, overview, isUnjudged: kind !== 'prompt' };
}
