import { agentFor } from '../../agents/team.ts';
import { checkPlan } from '../../plan/check.ts';
import { revisePlan } from '../../plan/plan.ts';
import { renderPlan } from '../../plan/render.ts';
import { type Finding, openFindings, renderFindings } from '../../reviewers/findings.ts';
import { grantMoreRounds, type Mended, type ReviewTarget, runReviewLoop } from '../../reviewers/loop.ts';
import { minutesByReviewer, REVIEWS_FOLDER } from '../../reviewers/minutes.ts';
import { bullets, fenced } from '../../system/markdown.ts';
import { oneLine, plural } from '../../system/text.ts';
import { renderDecisions } from '../decisions.ts';
import { saveInterview } from './decompose.ts';
import { MAX_PLAN_TRIES } from './plan.ts';
import { adoptPlanFile, savePlan } from './plan-file.ts';
import { type Pipeline, planOf, specOf } from './state.ts';

/** Reviewers attack the plan and the builder revises it, until it is clean or the cap is reached. */
export async function reviewPlan(pipeline: Pipeline): Promise<void> {
  const { session, settings, prompts, questions, data } = pipeline;
  const state = data.planReview;
  const target: ReviewTarget = {
    step: 'review-plan',
    state,
    maxRounds: settings.maxReviewIterations,
    ...minutesByReviewer(session, (round) => `${REVIEWS_FOLDER}/iteration-${round}`),
    prompt: async (earlier) => prompts.render('review-plan', { ...planMaterial(pipeline), earlier }),
    mend: (id, findings) => revise(pipeline, id, findings),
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

function planMaterial(pipeline: Pipeline) {
  adoptPlanFile(pipeline);
  return {
    spec: fenced(specOf(pipeline), 'markdown'),
    decisions: fenced(renderDecisions(pipeline.session.record.decisions)),
    plan: fenced(renderPlan(planOf(pipeline)), 'markdown'),
  };
}

async function revise(pipeline: Pipeline, id: number, findings: readonly Finding[]): Promise<Mended | undefined> {
  const { session, caller, prompts, team, data } = pipeline;
  const material = { ...planMaterial(pipeline), findings: fenced(renderFindings(findings)) };
  const before = planOf(pipeline);
  // A person may have dropped a section on purpose; that gap is not this revision's fault.
  const knownFaults = checkPlan(before);
  let faults = '';
  for (let tries = 0; tries < MAX_PLAN_TRIES; tries++) {
    const prompt = prompts.render('revise', { ...material, faults });
    const turn = `${data.planReview.round}/${id}/${tries}`;
    const { reply } = await caller.ask({ step: 'revise', agent: agentFor(team, 'revise'), turn, prompt });
    const revised = revisePlan(before, reply);
    const found = checkPlan(revised).filter((fault) => !knownFaults.includes(fault));
    if (found.length === 0) {
      const changed = renderPlan(revised) !== renderPlan(before);
      if (changed) savePlan(pipeline, revised);
      return { changed, decisions: reply.decisions };
    }
    session.notice(
      'info',
      `The revision goes back with ${plural(found.length, 'fault')}: ${oneLine(found.join(' '), 300)}`,
    );
    faults = prompts.render('plan-faults', {
      faults: fenced(bullets(found)),
      reply: fenced(JSON.stringify(reply), 'json'),
    });
  }
  session.notice(
    'warning',
    `No usable revision after ${MAX_PLAN_TRIES} tries. The plan stays as it was, and its findings stay open.`,
  );
  return undefined;
}
