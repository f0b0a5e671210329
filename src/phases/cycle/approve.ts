import { blockingFindings, headlineOf, openFindings, renderFindings } from '../../reviewers/findings.ts';
import { grantMoreRounds, type ReviewState, type ReviewTarget, runReviewLoop } from '../../reviewers/loop.ts';
import { plural } from '../../system/text.ts';
import { fallBackToAccepted, probeCycle, repairCycle, reviewMaterial } from './code-review.ts';
import { type Cycle, type CycleState, GaveUp, grantMoreTries } from './cycle.ts';
import { driveCycle } from './drive.ts';

export type CycleReview = Omit<ReviewTarget, 'prompt' | 'tryProbes' | 'mend' | 'section'>;

/** Takes a cycle through its gates and its review, until it may be committed. An open CRITICAL finding forbids that. */
export async function buildAndReview(cycle: Cycle, review: CycleReview): Promise<void> {
  const { run, job, state } = cycle;
  if (state.isApproved) return;
  if (review.state.stage === 'review') await driveCycle(cycle);
  const target: ReviewTarget = {
    ...review,
    section: job.section,
    prompt: async (earlier) => run.prompts.render(review.step, { ...(await reviewMaterial(cycle)), earlier }),
    tryProbes: (panel) => probeCycle(cycle, review.state, panel),
    mend: (id, findings) => repairCycle(cycle, id, findings),
  };
  const changesNothing = review.state.stage === 'review' && state.tree === state.base;
  while (!changesNothing) {
    await runReviewLoop(run, target);
    if (await mayGoOn(cycle, target)) break;
    grantMoreRounds(review.state);
  }

  await fallBackToAccepted(cycle);
  state.isApproved = true;
  run.session.save();
  for (const finding of openFindings(review.state.findings)) {
    run.session.notice('warning', `${job.label} goes on with an open finding: ${headlineOf(finding)}`);
  }
}

/** A person has started the run again after it gave up. */
export function grantMore(cycle: CycleState | undefined, review: ReviewState | undefined): void {
  if (cycle) grantMoreTries(cycle);
  if (review?.stage === 'done' && blockingFindings(review.findings).length > 0) grantMoreRounds(review);
}

async function mayGoOn({ run, job }: Cycle, { state }: ReviewTarget): Promise<boolean> {
  const blocking = blockingFindings(state.findings);
  if (blocking.length === 0) return true;
  const reason = `${plural(blocking.length, 'critical finding')} still open after ${plural(state.round, 'round')} of review`;
  const choice = await run.questions.choose(`critical/${job.label}/${state.round}/${state.mends}`, {
    question: `${job.label}: ${reason}. What now?`,
    detail: renderFindings(blocking),
    options: { more: 'Repair and review more', overrule: 'Overrule the reviewers and commit', skip: 'Skip it' },
    auto: 'skip',
  });
  if (choice === 'skip') throw new GaveUp(`${reason}: ${blocking.map(headlineOf).join('; ')}`, !run.settings.auto);
  if (choice === 'overrule') for (const finding of blocking) finding.status = 'overruled';
  return choice === 'overrule';
}
