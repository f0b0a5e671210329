import { type Finding, openFindings, renderFindings } from '../../../reviewers/findings.ts';
import {
  grantMoreRounds,
  type Mended,
  type ReviewState,
  type ReviewTarget,
  runReviewLoop,
} from '../../../reviewers/loop.ts';
import { minutesByReviewer, REVIEWS_FOLDER } from '../../../reviewers/minutes.ts';
import { fenced } from '../../../system/markdown.ts';
import { plural } from '../../../system/text.ts';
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
  const { session, settings, questions } = pipeline;
  const target: ReviewTarget = {
    step: 'review-plan',
    state,
    maxRounds: settings.maxReviewIterations,
    ...minutesByReviewer(session, (round) => `${REVIEWS_FOLDER}/iteration-${round}`),
    prompt: async (earlier) => prompt(earlier),
    mend: (id, findings) => mend(pipeline, `${state.round}/${id}`, findings),
  };
  for (;;) {
    await runReviewLoop(pipeline, target);
    const open = openFindings(state.findings);
    if (open.length === 0) break;
    const choice = await questions.choose(`plan-cap/${state.round}/${state.mends}`, {
      question: `The plan has ${plural(open.length, 'open finding')} after ${plural(state.round, 'round')} of review. What now?`,
      detail: renderFindings(open),
      options: { proceed: 'Go on, and carry them into the sections', more: 'Review more' },
      auto: 'proceed',
    });
    if (choice === 'proceed') break;
    grantMoreRounds(state);
  }
  saveInterview(pipeline);
}

async function mend(pipeline: Pipeline, turn: string, findings: readonly Finding[]): Promise<Mended | undefined> {
  const material = { findings: fenced(renderFindings(findings)) };
  const revision = await askForRevision(pipeline, { prompt: 'revise', turn, material });
  if (!('faults' in revision)) return revision;
  pipeline.session.notice(
    'warning',
    `No usable revision after ${MAX_PLAN_TRIES} tries. The plan stays as it was, and its findings stay open.`,
  );
  return undefined;
}
