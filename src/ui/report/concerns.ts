import type { BuildOutcome } from '../../build/outcome.ts';
import type { GateFinding } from '../../gates/finding.ts';
import { restates } from '../../reviewers/similarity.ts';
import type { NoticeTopic, TimedEvent } from '../../state/events.ts';
import { noticesAbout } from '../../state/journal.ts';
import type { Note } from '../../state/notes.ts';
import type { RunRecord } from '../../state/record.ts';
import { fileAndLine, plural } from '../../system/text.ts';
import { formatTime } from './format.ts';
import type { Commit, Concern, FindingReport, Item, Work } from './model.ts';
import { TOPICS, type Topic } from './topics.ts';

export interface Evidence {
  record: RunRecord;
  work: Work;
  commits: readonly Commit[];
  notes: readonly Note[];
  events: readonly TimedEvent[];
}

export function listConcerns(evidence: Evidence): Concern[] {
  const { record, work, commits, notes, events } = evidence;
  const notices = (about: NoticeTopic): Item[] => noticesAbout(events, about).map((text) => ({ text }));
  const findings = (standing: FindingReport['standing']): Item[] =>
    work.findings
      .filter((finding) => finding.standing === standing)
      .map((finding) => ({
        where: finding.where,
        text: `${finding.id} ${finding.title}`,
        detail: [originOf(finding), ...finding.remarks].join(' '),
      }));
  const outcomes = (pick: (outcome: BuildOutcome) => Item[]): Item[] =>
    work.outcomes.flatMap(({ label, outcome }) => pick(outcome).map((item) => ({ where: label, ...item })));
  const decisions = (assumed: boolean): Item[] =>
    record.decisions
      .filter((decision) => decision.assumed === assumed)
      .map(({ question, answer }) => ({ text: question, detail: answer }));
  const commitsOf = (origin: Commit['origin']): Item[] =>
    commits.filter((commit) => commit.origin === origin).map(commitItem);

  const found: Work['concerns'] = {
    questions: record.openQuestions.map(({ text }) => ({ text })),
    stopped: stoppedSections(work),
    lost: lostCommits(evidence),
    critical: findings('blocking'),
    open: findings('open'),
    overruled: findings('overruled'),
    assumed: decisions(true),
    waived: outcomes(({ waived }) => waived.map(gateItem)),
    disputed: outcomes(({ disputes }) => disputes.map(disputeItem)),
    departures: outcomes(({ departures }) => departures.map(gateItem)),
    doubts: outcomes(({ doubts = [] }) => doubts.map(gateItem)),
    routine: outcomes(({ routine = [] }) => routine.map(gateItem)),
    flaky: outcomes(({ flaky }) => flaky.map((text) => ({ text }))),
    rewritten: commitsOf('rewritten'),
    foreign: commitsOf('other'),
    undone: notices('undone'),
    gaps: notices('evidence'),
    checkout: notices('checkout'),
    unconfined: notices('unconfined'),
    setAside: notices('set-aside'),
    dismissed: findings('dismissed'),
    answers: decisions(false),
    notes: notes.map(noteItem),
  };
  // The planner often turns an assumed answer into a requirement, which is still one assumption.
  const isRepeated = ({ text }: Item) =>
    record.decisions.some(({ assumed, answer }) => assumed && restates(text, answer));
  const ofWork = { ...work.concerns, planned: work.concerns.planned?.filter((item) => !isRepeated(item)) };
  return collectConcerns((topic) => [...(found[topic] ?? []), ...(ofWork[topic] ?? [])]);
}

/** One concern per topic that has items, most serious first. */
export function collectConcerns(itemsOf: (topic: Topic) => Item[]): Concern[] {
  return (Object.keys(TOPICS) as Topic[]).flatMap((topic) => {
    const { title, weight, one, many } = TOPICS[topic];
    const items = itemsOf(topic);
    return items.length > 0 ? { topic, title, weight, tally: plural(items.length, one, many), items } : [];
  });
}

function stoppedSections({ sections }: Work): Item[] {
  return sections
    .filter(({ status }) => ['failed', 'blocked', 'skipped'].includes(status))
    .map(({ id, status, reason }) => ({ text: `${id}, ${status}`, detail: reason }));
}

/** Matches by trailers, since a rebase changes a commit's id and a squash its subject. */
function lostCommits({ work, commits }: Evidence): Item[] {
  const kept = commits.filter(({ origin }) => origin !== 'other');
  if (work.sections.length === 0) return kept.length > 0 ? [] : work.commits.map(commitItem);
  const landed = new Set(kept.flatMap(({ commit, sections }) => [commit, ...sections]));
  const lostSections = work.sections.flatMap(({ id, status, commit }) =>
    status === 'done' && commit && !landed.has(id) && !landed.has(commit) ? commitItem({ commit, subject: id }) : [],
  );
  // If no commit was rewritten, a missing last commit was removed, for example by a reset.
  const last = work.commits.at(-1);
  const isCut = last && !landed.has(last.commit) && kept.every(({ origin }) => origin === 'run');
  return lostSections.length === 0 && isCut ? [commitItem(last)] : lostSections;
}

function originOf(finding: FindingReport): string {
  return `Raised by ${finding.sources.join(', ')}${finding.file ? ` at ${fileAndLine(finding)}` : ''}; ${finding.fate}.`;
}

function commitItem({ commit, subject }: Pick<Commit, 'commit' | 'subject'>) {
  return { where: commit.slice(0, 7), text: subject };
}

export function gateItem(finding: GateFinding) {
  return { text: finding.message, detail: `${fileAndLine(finding)} [${finding.gate}/${finding.rule}]`.trim() };
}

function disputeItem({ test, judge, upheld, reason }: BuildOutcome['disputes'][number]) {
  return { text: `"${test}" ${upheld ? 'was wrong' : 'stands'}`, detail: `${judge}: ${reason}` };
}

function noteItem({ text, time, withdrawnAt }: Note) {
  return { text, detail: `Given ${formatTime(time)}${withdrawnAt ? `, withdrawn ${formatTime(withdrawnAt)}` : ''}.` };
}
