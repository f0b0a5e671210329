import { type Finding, fateOf, headlineOf, openFindings } from '../../reviewers/findings.ts';
import { describeUsage } from '../../state/usage.ts';
import { bullets, fillDocument } from '../../system/markdown.ts';
import { formatDuration, oneLine, plural } from '../../system/text.ts';
import { renderOutcomes } from '../cycle/outcome.ts';
import type { Pipeline } from './state.ts';

type Source = Pick<Pipeline, 'session'>;
/** All that a reader of the record has. */
type Stored = { session: Pick<Pipeline['session'], 'data' | 'attachments'> };

export interface FindingGroup {
  where: string;
  findings: Finding[];
}

/** The closing summary: what was built, what is open, and what was assumed, waived or disputed on the way. */
export function renderSummary(source: Source): string {
  const { record, data, activeMs } = source.session;
  const groups = listFindings(source);
  const fates = groups.flatMap(({ findings }) => findings.map(fateOf));
  const tally = [...new Set(fates)].map((fate) => `${fates.filter((other) => other === fate).length} ${fate}`);
  const needsEyes = (finding: Finding) => finding.status === 'overruled' || openFindings([finding]).length > 0;
  const open = groups.flatMap(({ where, findings }) =>
    findings.filter(needsEyes).map((finding) => `${where}: ${headlineOf(finding)}; ${fateOf(finding)}`),
  );
  const landed = data.sections.filter(({ status }) => status === 'done');
  const assumptions = record.decisions.filter(({ assumed }) => assumed);
  const wasPlanReviewSkipped = data.completedPhases.includes('split') && !data.completedPhases.includes('review');

  return fillDocument('summary', {
    spec_file: data.specFile,
    landed: `${landed.length} of ${plural(data.sections.length, 'section')}`,
    tier: `${record.tier}${wasPlanReviewSkipped ? '; the plan was not reviewed' : ''}`,
    findings: fates.length > 0 ? `${fates.length} (${tally.join('; ')})` : 'none',
    time: formatDuration(activeMs),
    usage: describeUsage(record.usage),
    commits: bullets(data.commits.map(({ commit, subject }) => `${commit.slice(0, 7)} ${subject}`)),
    unfinished: bullets(
      data.sections
        .filter(({ status }) => status !== 'done')
        .map(({ id, status }) => `${id} (${status === 'running' ? 'pending' : status})`),
    ),
    open: bullets(open),
    assumptions: bullets(
      assumptions.map(({ question, answer }) => `${oneLine(question, 300)}\n${oneLine(answer, 400)}`),
    ),
    ...renderOutcomes(listOutcomes(source)),
  });
}

export function listOpenFindings(source: Source): FindingGroup[] {
  const groups = listFindings(source).map(({ where, findings }) => ({ where, findings: openFindings(findings) }));
  return groups.filter(({ findings }) => findings.length > 0);
}

export function listOutcomes({ session: { data, attachments } }: Stored) {
  return [
    ...data.sections.flatMap(({ id, status, delivery }) =>
      status === 'done' && delivery ? { label: id, outcome: attachments.get(delivery) } : [],
    ),
    ...data.final.repairs.map((repair) => ({ label: 'final repair', outcome: attachments.get(repair) })),
  ];
}

export function listFindings({ session }: Stored): FindingGroup[] {
  const { data, attachments } = session;
  return [
    { where: 'plan', findings: data.planReview.findings },
    ...data.sections.map(({ id, review, delivery }) => ({
      where: id,
      findings: review?.findings ?? (delivery ? attachments.get(delivery).findings : []),
    })),
    { where: 'final review', findings: data.final.review.findings },
  ];
}
