import type { GateFinding } from '../../gates/finding.ts';
import type { CycleOutcome } from '../../phases/cycle/outcome.ts';
import type { Note } from '../../state/notes.ts';
import type { RunRecord } from '../../state/record.ts';
import { formatTime, placeIn } from './format.ts';
import type { Commit, Concern, FindingReport, Work } from './model.ts';

type Items = Concern['items'];

const WEIGHTS: Concern['weight'][] = ['blocks', 'look', 'know'];

export interface Evidence {
  record: RunRecord;
  work: Work;
  commits: readonly Commit[];
  notes: readonly Note[];
  warnings: readonly string[];
}

/** The gravest first, and none that is empty. */
export function listConcerns(evidence: Evidence): Concern[] {
  const { record, work, commits, notes, warnings } = evidence;
  const findings = (standing: FindingReport['standing']): Items =>
    work.findings
      .filter((finding) => finding.standing === standing)
      .map((finding) => ({
        where: finding.where,
        text: `${finding.id} ${finding.title}`,
        detail: [placeIn(finding), `Raised by ${finding.sources.join(', ')}; ${finding.fate}.`, ...finding.remarks]
          .filter(Boolean)
          .join(' · '),
      }));
  const outcomes = (pick: (outcome: CycleOutcome) => Items): Items =>
    work.outcomes.flatMap(({ label, outcome }) => pick(outcome).map((item) => ({ where: label, ...item })));
  const decisions = (assumed: boolean): Items =>
    record.decisions
      .filter((decision) => decision.assumed === assumed)
      .map(({ question, answer }) => ({ text: question, detail: answer }));
  const commitsOf = (origin: Commit['origin']): Items =>
    commits.filter((commit) => commit.origin === origin).map(commitItem);

  const table: [Concern['weight'], string, Items][] = [
    ['blocks', 'Waiting for your answer', record.openQuestions.map(({ text }) => ({ text }))],
    ['blocks', 'Did not land', stoppedSections(work)],
    ['blocks', 'No longer on the branch', lostCommits(evidence)],
    ['blocks', 'Critical findings, open', findings('blocking')],
    ['look', 'Open findings', findings('open')],
    ['look', 'Overruled findings', findings('overruled')],
    ['look', 'Assumed for you', decisions(true)],
    ['look', 'Waived by your configuration', outcomes(({ waived }) => waived.map(gateItem))],
    ['look', 'Disputed tests', outcomes(({ disputes }) => disputes.map(disputeItem))],
    ['look', 'Departures from older tests or the plan', outcomes(({ departures }) => departures.map(gateItem))],
    ['look', 'Flaky tests', outcomes(({ flaky }) => flaky.map((text) => ({ text })))],
    ['look', 'Commits rewritten since they were judged', commitsOf('rewritten')],
    ['look', 'Commits that the run did not make', commitsOf('other')],
    ['look', 'Weaker evidence', weakerEvidence(record, warnings)],
    ['know', 'Findings that the builder dismissed', findings('dismissed')],
    ['know', 'Your answers', decisions(false)],
    ['know', 'Your notes', notes.map(noteItem)],
  ];
  return [...table.map(([weight, title, items]) => ({ weight, title, items })), ...work.concerns]
    .filter(({ items }) => items.length > 0)
    .sort((a, b) => WEIGHTS.indexOf(a.weight) - WEIGHTS.indexOf(b.weight));
}

function stoppedSections({ sections }: Work): Items {
  return sections
    .filter(({ status }) => ['failed', 'blocked', 'skipped'].includes(status))
    .map(({ id, status, reason }) => ({ text: `${id}, ${status}`, detail: reason }));
}

/** A rebase changes a commit's id and a squash its subject, but the trailers last. */
function lostCommits({ work, commits }: Evidence): Items {
  const kept = commits.filter(({ origin }) => origin !== 'other');
  if (work.sections.length === 0) return kept.length > 0 ? [] : work.commits.map(commitItem);
  const landed = new Set(kept.flatMap(({ commit, sections }) => [commit, ...sections]));
  const lostSections = work.sections.flatMap(({ id, status, commit }) =>
    status === 'done' && commit && !landed.has(id) && !landed.has(commit) ? commitItem({ commit, subject: id }) : [],
  );
  // What a branch lacks while none of it was rewritten has been taken off, such as a repair by a reset.
  const last = work.commits.at(-1);
  const isCut = last && !landed.has(last.commit) && kept.every(({ origin }) => origin === 'run');
  return lostSections.length === 0 && isCut ? [commitItem(last)] : lostSections;
}

function weakerEvidence({ tier, usage }: RunRecord, warnings: readonly string[]): Items {
  const wasReviewed = Object.keys(usage.by_step).some((step) => step.includes('review'));
  const alone =
    tier === 'self-reflection' && wasReviewed ? ['The builder reviewed its own work: no other agent did.'] : [];
  const aboutTests = warnings.filter((text) => /gave no per-test results|^Already so before any change/.test(text));
  return [...alone, ...aboutTests].map((text) => ({ text }));
}

function commitItem({ commit, subject }: Pick<Commit, 'commit' | 'subject'>) {
  return { where: commit.slice(0, 7), text: subject };
}

function gateItem(finding: GateFinding) {
  return { text: finding.message, detail: `${placeIn(finding)} [${finding.gate}/${finding.rule}]`.trim() };
}

export function disputeItem({ test, judge, upheld, reason }: Omit<CycleOutcome['disputes'][number], 'claim'>) {
  return { text: `"${test}" ${upheld ? 'was wrong' : 'stands'}`, detail: `${judge}: ${reason}` };
}

function noteItem({ text, time, withdrawnAt }: Note) {
  return { text, detail: `Given ${formatTime(time)}${withdrawnAt ? `, withdrawn ${formatTime(withdrawnAt)}` : ''}.` };
}
