import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { checkCoverage, checkStructure } from '../../../plan/check.ts';
import { parsePlan } from '../../../plan/parse.ts';
import type { Plan } from '../../../plan/plan.ts';
import { renderPlan } from '../../../plan/render.ts';
import { checkTrace } from '../../../plan/specs/trace.ts';
import { PlanSyntaxError } from '../../../plan/yaml-fields.ts';
import { readTextFile } from '../../../system/decode.ts';
import { exists } from '../../../system/entries.ts';
import { UsageError } from '../../../system/errors.ts';
import { bullets } from '../../../system/markdown.ts';
import { openAmendment } from '../amend/amendment.ts';
import { usePlan } from '../section-states.ts';
import { isPast, type Pipeline, planOf, reopenPhase } from '../state.ts';
import { itemsOf } from './stored-spec.ts';

export const PLAN_FILE = '.planning/angry-ralph-plan.md';
const MAX_PLAN_MEGABYTES = 20;

export function savePlan(pipeline: Pipeline, plan: Plan): void {
  const text = renderPlan(plan);
  pipeline.session.writeDocument(PLAN_FILE, text);
  // Parse it back, so that the plan in memory is exactly what the unedited file gives.
  usePlan(pipeline, parsePlan(text));
}

/** Applies the user's edits to the plan file. Once building has begun, that opens an amendment. */
export function applyPlanEdits(pipeline: Pipeline): void {
  const { session, data } = pipeline;
  const edited = readEditedPlan(pipeline);
  if (!edited) return;
  const { text, plan, isChanged } = edited;
  if (isChanged) {
    session.emit({ type: 'notice', level: 'info', text: `${PLAN_FILE} was edited, and is used as it now stands.` });
    const dropped = checkTrace(plan, itemsOf(pipeline), { isLenient: true });
    for (const gap of [...checkCoverage(plan.requirements, plan.sections), ...dropped]) session.notice('warning', gap);
    if (data.baseTree !== undefined && !data.amendment && isPast(data, 'review')) openAmendment(pipeline, 'plan');
    usePlan(pipeline, plan);
    reopenPhase(data, 'split');
    session.save();
  }
  session.documents.write(PLAN_FILE, text);
}

/** Undefined if the file is untouched. A change of formatting alone does not set `isChanged`. */
export function readEditedPlan(pipeline: Pipeline): { text: string; plan: Plan; isChanged: boolean } | undefined {
  const { session, data } = pipeline;
  const { root } = session.location;
  if (!data.plan || !exists(join(root, PLAN_FILE))) return undefined;
  const text = readPlanText(root);
  if (text === session.documents.master(PLAN_FILE)) return undefined;
  const plan = parsePlanFile(text);
  return { text, plan, isChanged: !isDeepStrictEqual(plan, planOf(pipeline)) };
}

export function readPlanText(root: string): string {
  return readTextFile(join(root, PLAN_FILE), { label: 'plan', maxMegabytes: MAX_PLAN_MEGABYTES });
}

export function parsePlanFile(text: string): Plan {
  const remedy = 'Correct it, or delete the file to get the last good plan back. Then run `angry-ralph resume`.';
  try {
    const plan = parsePlan(text);
    const faults = checkStructure(plan);
    if (faults.length > 0) throw new UsageError(`${PLAN_FILE} cannot be built:\n${bullets(faults)}`, remedy);
    return plan;
  } catch (error) {
    throw error instanceof PlanSyntaxError ? new UsageError(`${PLAN_FILE}, ${error.message}.`, remedy) : error;
  }
}
