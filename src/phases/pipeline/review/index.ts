import { openFindings, renderFindings } from '../../../reviewers/findings.ts';
import { NO_REPAIR, type Repair, type ReviewState, withMoreRounds } from '../../../reviewers/loop.ts';
import { logByReviewer, REVIEWS_FOLDER } from '../../../runs/review-log.ts';
import { type RepairableTarget, runReviewLoop } from '../../../runs/review-loop.ts';
import { fenced } from '../../../system/markdown.ts';
import { plural } from '../../../system/text.ts';
import { update } from '../../../system/update.ts';
import { saveInterview } from '../decompose.ts';
import { MAX_PLAN_TRIES } from '../faults.ts';
import type { Pipeline } from '../state.ts';
import { askForRevision, planMaterial } from './revise.ts';

export function reviewPlan(pipeline: Pipeline): Promise<void> {
  return reviewUntilSettled(pipeline, pipeline.data.planReview, (earlier) =>
    pipeline.prompts.render('review-plan', { ...planMaterial(pipeline), earlier }),
  );
}

/** Reviewers attack the plan and the builder revises it, until it is clean or the cap is reached. */
export async function reviewUntilSettled(
  pipeline: Pipeline,
  state: ReviewState,
  prompt: (earlier: string) => string,
): Promise<void> {
  const { settings, questions } = pipeline;
  const target: RepairableTarget = {
    step: 'review-plan',
    review: state,
    maxRounds: settings.maxReviewIterations,
    log: logByReviewer(pipeline, (round) => `${REVIEWS_FOLDER}/iteration-${round}`),
    prompt: async (earlier) => prompt(earlier),
    repair: () => revise(pipeline, state),
  };
  for (;;) {
    await runReviewLoop(pipeline, target);
    const open = openFindings(state.findings);
    if (open.length === 0) break;
    const choice = await questions.choose(`plan-cap/${state.round}/${state.repairs}`, {
      question: `The plan has ${plural(open.length, 'open finding')} after ${plural(state.round, 'round')} of review. What now?`,
      detail: renderFindings(open),
      options: { proceed: 'Go on, and carry them into the sections', more: 'Review more' },
      auto: 'proceed',
    });
    if (choice === 'proceed') break;
    update(state, withMoreRounds(state));
  }
  saveInterview(pipeline);
}

async function revise(pipeline: Pipeline, { round, repairs, findings }: ReviewState): Promise<Repair> {
  const material = { findings: fenced(renderFindings(openFindings(findings))) };
  const turn = `${round}/${repairs + 1}`;
  const revision = await askForRevision(pipeline, { prompt: 'revise', turn, material });
  if (!('faults' in revision)) return { ...revision, isDone: true };
  pipeline.session.notice(
    'warning',
    `No usable revision after ${MAX_PLAN_TRIES} tries. The plan stays as it was, and its findings stay open.`,
  );
  return NO_REPAIR;
}
