import { openFindings, renderFindings } from '../reviewers/findings.ts';
import type { Repair, ReviewState } from '../reviewers/loop.ts';
import { startStep, withMoreTries } from './failure.ts';
import type { BuildState } from './state.ts';

/** Hands a review's open findings to the builder. */
export function startRepair(before: BuildState, review: ReviewState): BuildState {
  const findings = openFindings(review.findings);
  const repair = {
    id: review.repairs + 1,
    ids: findings.map(({ id }) => id),
    findings: renderFindings(findings),
    from: before.accepted?.tree ?? before.base,
    decisions: [],
  };
  const state = { ...before, repair, isApproved: false };
  // A test that was being rewritten when the tries ran out still has to be.
  return state.shelved
    ? withMoreTries({ ...state, stage: { kind: 'write', step: 'red' } })
    : startStep(state, 'repair');
}

/**
 * The repair's result. A finding is dismissed when a judge has rejected all its probes, unless other tests in them
 * failed.
 */
export function repairOf({ repair, tree, probes, disputes }: BuildState, review: ReviewState, isDone: boolean): Repair {
  const rulings = openFindings(review.findings).flatMap(({ id, probe }) => {
    const ruling = disputes.findLast((dispute) => dispute.probe?.findings.includes(id));
    return probe && ruling && !probes.some(({ finding }) => finding === id) ? { id, ...ruling } : [];
  });
  const dismissals = rulings.map(({ id, judge, test, reason }) => ({
    finding: id,
    action: 'dismissed' as const,
    reason: `Its probe was dropped, since ${judge} found "${test}" wrong: ${reason}`,
  }));
  return {
    isDone,
    changed: tree !== repair?.from,
    decisions: [...(repair?.decisions ?? []), ...dismissals],
    unproven: rulings.map(({ id, probe }) => ({ finding: id, isSettled: !probe?.hadOtherFailures })),
  };
}
