import { comparePlans, diffTexts } from '../../../plan/difference.ts';
import { renderPlan } from '../../../plan/render.ts';
import { readItems } from '../../../plan/specs/items.ts';
import { joinSpec, type SpecFile } from '../../../plan/specs/spec.ts';
import { joinFindings } from '../../../reviewers/findings.ts';
import type { ReviewState } from '../../../reviewers/loop.ts';
import { followBranch } from '../../../runs/project.ts';
import type { Attachment } from '../../../state/attachments.ts';
import { Rejected } from '../../../system/errors.ts';
import { bullets, fenced } from '../../../system/markdown.ts';
import { oneLine } from '../../../system/text.ts';
import { saveSpec } from '../documents/spec-file.ts';
import { storedSpec } from '../documents/stored-spec.ts';
import { MAX_PLAN_TRIES } from '../faults.ts';
import { reviewUntilSettled } from '../review/index.ts';
import { askForRevision, planMaterial } from '../review/revise.ts';
import { type Amendment, type Pipeline, planOf, specOf } from '../state.ts';
import { describeAmendment } from './amendment.ts';
import { applyEditsMidRun, differsFrom } from './changes.ts';

/** Brings the plan in line with what the user has changed: one `revise` for a changed spec, then a review of the difference. */
export async function amend(pipeline: Pipeline): Promise<void> {
  const { data } = pipeline;
  await applyEditsMidRun(pipeline);
  while (data.amendment) {
    const { amendment } = data;
    await followBranch(pipeline);
    if (amendment.plannedFor) await planDifference(pipeline, amendment, amendment.plannedFor);
    const changesNothing = !specDifference(pipeline, amendment.specBefore) && amendment.planBefore === data.plan;
    if (amendment.review && !changesNothing) {
      if (data.lastPhase === 'plan') return;
      await reviewUntilSettled(pipeline, amendment.review, (earlier) => reviewPrompt(pipeline, amendment, earlier));
      mergeIntoPlanReview(pipeline, amendment.review);
    }
    close(pipeline, amendment, changesNothing);
    await applyEditsMidRun(pipeline);
  }
}

async function planDifference(
  pipeline: Pipeline,
  amendment: Amendment,
  plannedFor: Attachment<SpecFile[]>,
): Promise<void> {
  const { session } = pipeline;
  const before = session.attachments.get(plannedFor);
  // The user may have taken the change back.
  if (differsFrom(pipeline, before, storedSpec(pipeline))) {
    const revision = await askForRevision(pipeline, {
      prompt: 'amend',
      turn: 'amendment',
      material: { difference: specDifference(pipeline, plannedFor) },
      itemsBefore: readItems(before).items,
    });
    if ('faults' in revision) {
      throw new Rejected(
        `No usable amendment of the plan after ${MAX_PLAN_TRIES} tries:\n${bullets(revision.faults)}`,
        'Run `angry-ralph resume` to try again. You may first edit the plan, or take the change of the spec back.',
      );
    }
  }
  amendment.plannedFor = undefined;
  session.save();
}

function reviewPrompt(pipeline: Pipeline, { planBefore, specBefore }: Amendment, earlier: string): string {
  const { session, prompts } = pipeline;
  const material = planMaterial(pipeline);
  const before = session.attachments.get(planBefore);
  const plan = planOf(pipeline);
  const { added, changed } = comparePlans(before, plan);
  const affected = plan.sections.filter(({ name }) => added.includes(name) || changed.includes(name));
  const others = plan.sections.filter((section) => !affected.includes(section));
  const shown = fenced(renderPlan({ ...plan, sections: affected }), 'markdown');
  const difference = prompts.render('review-difference', {
    spec: specDifference(pipeline, specBefore),
    plan: fenced(diffTexts(renderPlan(before), renderPlan(plan)), 'diff'),
    others: fenced(bullets(others.map(({ name, scope }) => `${name}: ${oneLine(scope, 300)}`))),
  });
  return `${prompts.render('review-plan', { ...material, plan: shown, earlier })}\n${difference}`;
}

function specDifference(pipeline: Pipeline, since: Attachment<SpecFile[]> | undefined): string {
  return since ? fenced(diffTexts(joinSpec(pipeline.session.attachments.get(since)), specOf(pipeline)), 'diff') : '';
}

/** Its findings join those of the plan's first review, so that what stays open reaches the builders and the summary. */
function mergeIntoPlanReview({ data: { planReview } }: Pipeline, { round, findings }: ReviewState): void {
  planReview.round = round;
  planReview.findings = joinFindings(planReview.findings, findings);
}

function close(pipeline: Pipeline, amendment: Amendment, changesNothing: boolean): void {
  const { session, data } = pipeline;
  const text = describeAmendment(pipeline, amendment);
  if (!changesNothing) data.amendments = [...(data.amendments ?? []), text];
  if (amendment.specBefore && !changesNothing) saveSpec(pipeline);
  data.amendment = undefined;
  session.save();
  if (!changesNothing) session.emit({ type: 'notice', level: 'info', text: `Amended: ${text}` });
}
