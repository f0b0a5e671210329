import { openFindings, renderFindings } from '../../../reviewers/findings.ts';
import { NO_REPAIR, type Repair, type ReviewState, withMoreRounds } from '../../../reviewers/loop.ts';
import { followBranch } from '../../../runs/project.ts';
import { logByReviewer, REVIEWS_FOLDER } from '../../../runs/review-log.ts';
import { type RepairableTarget, runReviewLoop } from '../../../runs/review-loop.ts';
import { fenced } from '../../../system/markdown.ts';
import { plural } from '../../../system/text.ts';
import { update } from '../../../system/update.ts';
import { saveInterview } from '../decompose.ts';
import { applyPlanEdits } from '../documents/plan-file.ts';
import { MAX_PLAN_TRIES } from '../faults.ts';
import type { Pipeline } from '../state.ts';
import { findEarlySection, writeRedEarly } from './early-red.ts';
import { askForRevision, planMaterial } from './revise.ts';

export async function reviewPlan(pipeline: Pipeline): Promise<void> {
  const { prompts, caller, workspaces, branch, data } = pipeline;
  const prompt = (earlier: string) => prompts.render('review-plan', { ...planMaterial(pipeline), earlier });
  applyPlanEdits(pipeline);
  const section = findEarlySection(pipeline);
  if (!section && !data.sections.some(({ build }) => build))
    return reviewUntilSettled(pipeline, data.planReview, prompt);

  // The first workspace has the early tests, so the review takes the second.
  const workspace = await workspaces.at(pipeline.workspace.isCheckout ? 1 : 2);
  await followBranch({ workspace, branch });
  const red = section && writeRedEarly(pipeline, section);
  const review = reviewUntilSettled({ ...pipeline, caller: caller.at(workspace) }, data.planReview, prompt, red);
  for (const result of await Promise.allSettled([review, red])) if (result.status === 'rejected') throw result.reason;
}

/** Reviews and revises the plan until no finding is open or the round limit is reached. Revisions wait for `red`. */
export async function reviewUntilSettled(
  pipeline: Pipeline,
  state: ReviewState,
  prompt: (earlier: string) => string,
  red?: Promise<void>,
): Promise<void> {
  const { settings, questions } = pipeline;
  const target: RepairableTarget = {
    step: 'review-plan',
    review: state,
    passesOnWarnings: !settings.thorough,
    log: logByReviewer(pipeline, (round) => `${REVIEWS_FOLDER}/iteration-${round}`),
    prompt: async (earlier) => prompt(earlier),
    async repair() {
      await red;
      return revise(pipeline, state);
    },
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
