import { renderOutcomes } from '../../../build/outcome.ts';
import { isAssumed, isByHand, type Requirement, withoutMark } from '../../../plan/plan.ts';
import { findDeferred, findUntraced } from '../../../plan/specs/trace.ts';
import {
  describeFindingStatus,
  type Finding,
  headlineOf,
  joinFindings,
  openFindings,
} from '../../../reviewers/findings.ts';
import { restates } from '../../../reviewers/similarity.ts';
import { describeUsage } from '../../../state/usage.ts';
import { bullets, fillDocument } from '../../../system/markdown.ts';
import { formatDuration, oneLine, plural } from '../../../system/text.ts';
import { listAmendments } from '../amend/amendment.ts';
import { type PlannedRun, planOf, type Stored, wasPlanReviewSkipped } from '../state.ts';
import { describeProduct } from './product.ts';
import { itemsOf } from './stored-spec.ts';

interface FindingGroup {
  where: string;
  findings: Finding[];
}

/** The closing summary: what was built, what is open, and what was assumed, waived or disputed on the way. */
export function renderSummary(source: PlannedRun): string {
  const { record, data, activeMs } = source.session;
  const groups = listFindings(source);
  const statuses = groups.flatMap(({ findings }) => findings.map(describeFindingStatus));
  const tally = [...new Set(statuses)].map(
    (status) => `${statuses.filter((other) => other === status).length} ${status}`,
  );
  const needsAttention = (finding: Finding) => finding.status === 'overruled' || openFindings([finding]).length > 0;
  const open = groups.flatMap(({ where, findings }) =>
    findings
      .filter(needsAttention)
      .map((finding) => `${where}: ${headlineOf(finding)}; ${describeFindingStatus(finding)}`),
  );
  return fillDocument('summary', {
    ...summaryLists(source),
    ...describeProgress(source),
    tier: `${record.tier}${wasPlanReviewSkipped(data) ? '; the plan was not reviewed' : ''}`,
    findings: statuses.length > 0 ? `${statuses.length} (${tally.join('; ')})` : 'none',
    time: formatDuration(activeMs),
    usage: describeUsage(record.usage),
    commits: bullets(data.commits.map(({ commit, subject }) => `${commit.slice(0, 7)} ${subject}`)),
    open: bullets(open),
    ...describeProduct(source),
    ...renderOutcomes(listOutcomes(source)),
  });
}

/** A run that stopped after planning lists its sections as planned, not as unfinished. */
function describeProgress({ session }: PlannedRun) {
  const { sections, completedPhases } = session.data;
  const all = plural(sections.length, 'section');
  if (!completedPhases.includes('split') && sections.every(({ status }) => status === 'pending'))
    return { progress: `${all} planned`, planned: bullets(sections.map(({ id }) => id)), unfinished: '' };
  const unfinished = sections.filter(({ status }) => status !== 'done');
  return {
    progress: `${sections.length - unfinished.length} of ${all} landed`,
    planned: '',
    unfinished: bullets(unfinished.map(({ id, status }) => `${id} (${status === 'running' ? 'pending' : status})`)),
  };
}

/** The template values that the summary and the dry run share. */
export function summaryLists(source: PlannedRun) {
  const { record, data } = source.session;
  const { byHand, assumed, untraced, deferred, exempt, leftovers } = listPlanGaps(source);
  const named = ({ id, text }: Requirement) => `${id}: ${oneLine(text, 300)}`;
  const assumptions = record.decisions.filter(({ assumed }) => assumed);
  return {
    spec_file: data.specFile,
    by_hand: bullets(byHand.map(named)),
    untraced: bullets(untraced.map(named)),
    deferred: bullets(deferred.map(named)),
    exempt: bullets(exempt.map(named)),
    leftovers: bullets(leftovers.map(({ id, commit }) => `${id}${commit ? ` (${commit.slice(0, 7)})` : ''}`)),
    amendments: bullets(listAmendments(source)),
    assumptions: bullets([
      ...assumptions.map(({ question, answer }) => `${oneLine(question, 300)}\n${oneLine(answer, 400)}`),
      ...assumed.filter(({ text }) => !assumptions.some(({ answer }) => restates(text, answer))).map(named),
    ]),
  };
}

/** The mismatches between spec, plan and code that the user should look at. */
export function listPlanGaps(source: Stored) {
  const { data } = source.session;
  if (!data.plan) return { byHand: [], assumed: [], untraced: [], deferred: [], exempt: [], leftovers: [] };
  const plan = planOf(source);
  return {
    byHand: plan.requirements.filter(isByHand).map(withoutMark),
    assumed: plan.requirements.filter(isAssumed).map(withoutMark),
    untraced: findUntraced(plan, itemsOf(source)),
    ...findDeferred(plan, itemsOf(source)),
    leftovers: data.sections.filter(({ name }) => !plan.sections.some((section) => section.name === name)),
  };
}

export function listOpenFindings(source: PlannedRun): FindingGroup[] {
  const groups = listFindings(source).map(({ where, findings }) => ({ where, findings: openFindings(findings) }));
  return groups.filter(({ findings }) => findings.length > 0);
}

export function listOutcomes({ session: { data, attachments } }: Stored) {
  return [
    ...data.sections.flatMap(({ id, delivery }) => (delivery ? { label: id, outcome: attachments.get(delivery) } : [])),
    ...data.final.repairs.map((repair) => ({ label: 'final repair', outcome: attachments.get(repair) })),
  ];
}

export function listFindings({ session }: Stored): FindingGroup[] {
  const { data, attachments } = session;
  return [
    { where: 'plan', findings: data.planReview.findings },
    ...data.sections.map(({ id, build, delivery }) => ({
      where: id,
      findings: joinFindings(delivery ? attachments.get(delivery).findings : [], build?.review?.findings),
    })),
    { where: 'scenarios', findings: joinFindings(data.acceptance?.findings, data.acceptance?.build?.review?.findings) },
    { where: 'final review', findings: data.final.review.findings },
  ];
}
