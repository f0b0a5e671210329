import type { FindingDecision, ReviewReply } from '../agents/replies/index.ts';
import { blockingFindings, type Finding, openFindings } from './findings.ts';
import { mergeRound } from './merge.ts';
import type { Panel } from './panel.ts';
import { isSameTitle } from './similarity.ts';

/** The review loop as pure transitions: review, probe, ask, repair and review again, until nothing is open or moves. */

export type ReviewQuestion = Pick<ReviewReply['questions'][number], 'question' | 'options'> & {
  detail?: string;
  assumption?: string | null;
};

export interface ReviewState {
  stage: 'review' | 'probe' | 'ask' | 'repair' | 'done';
  /** The last completed round. */
  round: number;
  /** The round from which the limit is counted. It moves when more rounds are granted. */
  countFrom: number;
  /** Counts the repairs. A round has two if the first came back with questions. */
  repairs: number;
  hasAsked: boolean;
  findings: Finding[];
  questions: ReviewQuestion[];
  /** Who answered in the last round. Absent before the first. */
  reviewers?: string[];
  /** Their replies, until the probes in them have been run. */
  panel?: Panel;
}

export interface Repair {
  /** False if the builder could not do it. */
  isDone: boolean;
  changed: boolean;
  decisions: FindingDecision[];
  /** The findings whose probes were all rejected by a judge, and whether that closes them. */
  unproven?: { finding: string; isSettled: boolean }[];
}

export interface ReviewRules {
  maxRounds: number;
  /** Even a repair that its probes have checked is reviewed. */
  thorough: boolean;
  /** Warnings are passed on to the builders, and cause no repair or further round. */
  passesOnWarnings?: boolean;
}

export const NO_REPAIR: Repair = { isDone: false, changed: false, decisions: [] };

/** `afterRound` continues the numbering of an earlier review of the same thing. */
export function newReview(afterRound = 0): ReviewState {
  return {
    stage: 'review',
    round: afterRound,
    countFrom: afterRound,
    repairs: 0,
    hasAsked: false,
    findings: [],
    questions: [],
  };
}

export function withMoreRounds(review: ReviewState): ReviewState {
  return { ...review, stage: 'repair', countFrom: review.round, hasAsked: false };
}

/** `settled` are the questions that have an answer already. */
export function afterPanel(
  review: ReviewState,
  panel: Panel,
  builder: string,
  settled: readonly string[],
): ReviewState {
  const asked = new Map(panel.reviews.flatMap(({ reply }) => reply.questions).map((open) => [open.question, open]));
  return {
    ...review,
    stage: 'probe',
    round: review.round + 1,
    hasAsked: false,
    findings: mergeRound(review.findings, panel, builder),
    questions: [...asked.values()].filter(({ question }) => !settled.includes(question)),
    reviewers: panel.reviews.map(({ reviewer }) => reviewer),
    panel,
  };
}

export function afterProbes(review: ReviewState, findings: Finding[]): ReviewState {
  return { ...review, stage: 'ask', findings, panel: undefined };
}

export function afterAnswers(review: ReviewState, hasNewAnswer: boolean, rules: ReviewRules): ReviewState {
  const open = findingsToRepair(review.findings, rules);
  // After the last round, only findings with a probe are repaired, since nothing else would check the repair.
  const mustRepair = review.hasAsked || hasNewAnswer || open.some(({ probe }) => probe);
  const repairs = mustRepair || (open.length > 0 && !isAtCap(review, rules));
  const answered = { ...review, questions: [] };
  return repairs ? { ...answered, stage: 'repair' } : finish(answered, rules);
}

export function afterRepair(review: ReviewState, repair: Repair, rules: ReviewRules): ReviewState {
  const open = openFindings(review.findings);
  const findings = review.findings.map((finding) => (open.includes(finding) ? applyRepair(finding, repair) : finding));
  const repaired = { ...review, findings, repairs: review.repairs + 1 };
  if (!repair.isDone) return finish(repaired, rules);

  const questions = open.flatMap((finding) => {
    const { action, reason } = decisionOn(finding, repair) ?? {};
    const detail = `About: ${finding.title}\n${finding.detail}`;
    return action === 'ask' ? { question: reason || finding.title, detail, options: [] } : [];
  });
  if (questions.length > 0 && !review.hasAsked) return { ...repaired, stage: 'ask', hasAsked: true, questions };

  const hasNewReason = findings.some(({ status, decision }, index) => {
    const reason = decision?.reason.trim();
    return status === 'open' && reason && reason !== review.findings[index]?.decision?.reason.trim();
  });
  const hasMoved = repair.changed || hasNewReason || review.hasAsked;
  // A repair that only applied the user's answer has not been checked by any probe.
  const isUnchecked = open.length === 0 && !rules.passesOnWarnings;
  const needsRound = rules.thorough || isUnchecked || findingsToRepair(findings, rules).length > 0;
  return needsRound && hasMoved && !isAtCap(review, rules) ? { ...repaired, stage: 'review' } : finish(repaired, rules);
}

/** A key for these questions that is unique within the run. */
export function questionsKey(step: string, section: string | undefined, { round, repairs }: ReviewState): string {
  return `${step}/${section}/${round}/${repairs}`;
}

function findingsToRepair(findings: readonly Finding[], { passesOnWarnings }: ReviewRules): Finding[] {
  return passesOnWarnings ? blockingFindings(findings) : openFindings(findings);
}

function finish(review: ReviewState, rules: ReviewRules): ReviewState {
  const kept = findingsToRepair(review.findings, rules);
  const passedOn = openFindings(review.findings).filter((finding) => !kept.includes(finding));
  const findings = review.findings.map(
    (finding): Finding => (passedOn.includes(finding) ? { ...finding, status: 'passed-on' } : finding),
  );
  return { ...review, stage: 'done', findings };
}

function applyRepair(finding: Finding, repair: Repair): Finding {
  const unproven = repair.unproven?.find((entry) => entry.finding === finding.id);
  const probe = unproven ? undefined : finding.probe;
  const status = unproven?.isSettled || (probe && repair.isDone) ? 'closed' : finding.status;
  const decided = repair.isDone ? decisionOn(finding, repair) : undefined;
  const decision = decided ? { action: decided.action, reason: decided.reason } : finding.decision;
  return { ...finding, probe, status, decision };
}

/** Builders name a finding as `F1`, `f1`, `F1: its title`, or by the title alone. */
function decisionOn({ id, title }: Finding, { decisions }: Repair): FindingDecision | undefined {
  return decisions.findLast(({ finding: named }) => {
    const namedId = /^\W*(F\d+)\b/i.exec(named)?.[1];
    return namedId ? namedId.toUpperCase() === id : isSameTitle(named, title);
  });
}

function isAtCap({ round, countFrom }: ReviewState, { maxRounds }: ReviewRules): boolean {
  return round - countFrom >= maxRounds;
}
