import type { Answer } from '../agents/calls/ask.ts';
import { blockingFindings, headlineOf } from '../reviewers/findings.ts';
import {
  afterAnswers,
  afterPanel,
  afterProbes,
  afterRepair,
  type ReviewState,
  withMoreRounds,
} from '../reviewers/loop.ts';
import { oneLine } from '../system/text.ts';
import { afterDispute, openDispute } from './dispute-rules.ts';
import { refuse, startStep, whyOutOfTries, withMoreTries } from './failure.ts';
import { describeCritical } from './questions.ts';
import { repairOf, startRepair } from './repair.ts';
import { type BuildState, checkStage, type GaveUp, type WorkStep } from './state.ts';
import type { BuildAnswer, Observation, Rules } from './types.ts';

/** The build's state machine: a pure function from a state and its stage's result to the next state. */
export function next(state: BuildState, seen: Observation, rules: Rules): BuildState {
  const { stage, review } = state;
  if (seen.kind === 'answered') return afterAnswer(state, seen.answer, rules);
  if (stage.kind === 'write' && seen.kind === 'replied') return afterReply(state, stage.step, seen.tree, seen.answer);
  if (stage.kind === 'dispute') return afterDispute(state, stage, seen, rules.job);

  if (stage.kind === 'check' && seen.kind === 'refused') {
    return refuse({ ...state, tree: seen.tree }, stage.step, { ...seen, summary: stage.summary });
  }
  if (stage.kind === 'check' && seen.kind === 'red-passed') {
    const { kind, isUnshelved, ...found } = seen;
    const step = (isUnshelved && state.shelved?.step) || 'green';
    return startStep({ ...state, ...found, shelved: undefined }, step);
  }
  if (stage.kind === 'check' && seen.kind === 'green-passed') {
    const { kind, ...found } = seen;
    // The try count is kept, so that a commit hook's refusals count as further tries of this step.
    return afterAccepted({ ...state, ...found, tree: seen.accepted.tree, merge: undefined }, rules);
  }

  if (stage.kind === 'review' && seen.kind === 'reviewed' && review) {
    return followReview(state, afterPanel(review, seen.panel, rules.team.builder, rules.settledQuestions), rules);
  }
  if (stage.kind === 'probe' && seen.kind === 'probed' && review) {
    const { kind, kept, findings, ...found } = seen;
    const probed = { ...state, ...found, probes: [...state.probes, ...kept], review: afterProbes(review, findings) };
    // Passing scenarios were added to the tree. No repair may follow, so run the gates on them now.
    const hasGrown = probed.tree !== state.tree && kept.length === 0;
    return hasGrown
      ? { ...probed, stage: { ...checkStage('repair'), isForScenarios: true } }
      : followReview(probed, probed.review, rules);
  }
  if (stage.kind === 'fall-back' && seen.kind === 'fell-back') {
    const { kind, ...found } = seen;
    return approve({ ...state, ...found, shelved: undefined, tries: 0, lastFailure: undefined });
  }
  throw new Error(`A build cannot see "${seen.kind}" in its ${stage.kind} stage.`);
}

/** The state in which to resume after the build gave up. */
export function tryAgain(state: BuildState): BuildState {
  const { stage, review } = state;
  const from = stage.kind === 'gave-up' ? stage.from : stage;
  const granted = withMoreTries({ ...state, stage: from });
  return from.kind === 'critical' && review ? repairFindings(granted, withMoreRounds(review)) : granted;
}

function afterReply(before: BuildState, step: WorkStep, tree: string, answer: Answer<WorkStep>): BuildState {
  const { reply, incidents, isPlainText } = answer;
  const covers = new Map([...before.covers, ...reply.covers].map((cover) => [cover.contract, cover]));
  const state: BuildState = {
    ...before,
    tree,
    turn: before.turn + 1,
    tries: before.tries + 1,
    hasChangedSinceReview: before.isApproved,
    covers: [...covers.values()],
    repair: before.repair && { ...before.repair, decisions: [...before.repair.decisions, ...reply.decisions] },
  };
  const onlyAsks = isPlainText && tree === before.tree && /\?\s*$/m.test(reply.summary);
  // At the merge step both sides' tests have been reviewed, so only the user can choose between them.
  const needsPerson = onlyAsks || (step === 'merge' && reply.status === 'dispute');
  if (needsPerson || reply.status === 'blocked') {
    return { ...state, stage: { kind: 'blocked', step, reason: reply.summary || 'It gave no reason.' } };
  }
  if (reply.status === 'too-large')
    return giveUp(state, 'too-large', `The builder finds it too large. ${reply.summary}`);
  if (reply.status === 'dispute') return openDispute(state, step, reply, incidents);
  const account = step === 'green' ? { summary: reply.summary, subject: reply.subject ?? state.subject } : {};
  return { ...state, ...account, stage: { kind: 'check', step, summary: reply.summary, incidents } };
}

function afterAccepted(state: BuildState, rules: Rules): BuildState {
  const { review, red, disputes, isApproved } = state;
  const ruling = disputes.findLast(({ upheld }) => upheld);
  if (rules.job.needsFailingTest && ruling && red.length === 0) {
    const reason = `${ruling.judge} found "${ruling.test}" wrong: ${ruling.reason}`;
    return giveUp({ ...state, stage: checkStage('repair') }, 'no-failing-test', reason);
  }
  if (!review || isApproved) return approve(state);
  return review.stage === 'repair' ? finishRepair(state, review, true, rules) : followReview(state, review, rules);
}

function afterAnswer(state: BuildState, answer: BuildAnswer, rules: Rules): BuildState {
  const { stage, review } = state;
  if (stage.kind === 'blocked') return withMoreTries({ ...state, stage: { kind: 'write', step: stage.step } });
  if (stage.kind === 'questions' && review) {
    return followReview(state, afterAnswers(review, answer === 'answered', rules.limits.review), rules);
  }
  if (answer === 'more') return tryAgain(state);

  if (stage.kind === 'write') {
    if (review?.stage === 'repair' && !state.isApproved) return finishRepair(state, review, false, rules);
    // Only the added scenarios fail the gates, so continue without them.
    if (review?.stage === 'ask' && state.accepted) return followReview(withMoreTries(state), review, rules);
    const evidence = state.lastFailure?.evidence.replace(/^- |\n\nThe test command printed:.*/gs, '') ?? '';
    const reason = `${whyOutOfTries(state, stage.step, rules.limits.tries)} Last: ${oneLine(evidence, 600)}`;
    return giveUp(state, 'tries', reason);
  }
  if (stage.kind !== 'critical' || !review) throw new Error(`A build asks nothing in its ${stage.kind} stage.`);
  const blocking = blockingFindings(review.findings);
  if (answer !== 'overrule') {
    return giveUp(state, 'review', `${describeCritical(review)}: ${blocking.map(headlineOf).join('; ')}`);
  }
  const findings = review.findings.map((finding) =>
    blocking.includes(finding) ? { ...finding, status: 'overruled' as const } : finding,
  );
  return approve({ ...state, review: { ...review, findings } });
}

/** Moves the build to the stage that matches the review's. */
function followReview(before: BuildState, review: ReviewState, rules: Rules): BuildState {
  const state = { ...before, review };
  switch (review.stage) {
    case 'review':
      return state.tree === state.base ? approve(state) : { ...state, stage: { kind: 'review' } };
    case 'probe':
      return { ...state, stage: { kind: 'probe' } };
    case 'ask':
      if (review.questions.length > 0) return { ...state, stage: { kind: 'questions' } };
      return followReview(state, afterAnswers(review, false, rules.limits.review), rules);
    case 'repair':
      return repairFindings(state, review);
    case 'done':
      return blockingFindings(review.findings).length > 0 ? { ...state, stage: { kind: 'critical' } } : approve(state);
  }
}

function repairFindings(state: BuildState, review: ReviewState): BuildState {
  return startRepair({ ...state, review }, review);
}

function finishRepair(state: BuildState, review: ReviewState, isDone: boolean, rules: Rules): BuildState {
  return followReview(state, afterRepair(review, repairOf(state, review, isDone), rules.limits.review), rules);
}

function approve(state: BuildState): BuildState {
  const { accepted, tree, shelved } = state;
  if (accepted && (tree !== accepted.tree || shelved)) return { ...state, stage: { kind: 'fall-back' } };
  return { ...state, isApproved: true, stage: accepted?.isStale ? checkStage('repair') : { kind: 'built' } };
}

function giveUp(state: BuildState, cause: GaveUp['cause'], reason: string): BuildState {
  return { ...state, stage: { kind: 'gave-up', cause, reason, from: state.stage } };
}
