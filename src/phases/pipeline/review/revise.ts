import type { FindingDecision } from '../../../agents/replies/index.ts';
import { agentFor } from '../../../agents/team.ts';
import { checkPlan } from '../../../plan/check.ts';
import { type Plan, type Revision, revisePlan } from '../../../plan/plan.ts';
import { renderPlan } from '../../../plan/render.ts';
import { amendPlan } from '../../../plan/specs/amend-plan.ts';
import type { SpecItem } from '../../../plan/specs/spec.ts';
import { checkTrace, completePlan } from '../../../plan/specs/trace.ts';
import { renderDecisions } from '../../../state/decisions.ts';
import { bullets, fenced, type TemplateValues } from '../../../system/markdown.ts';
import { applyPlanEdits, savePlan } from '../documents/plan-file.ts';
import { withAssumptionsMarked } from '../documents/spec-file.ts';
import { describeItems, itemsOf } from '../documents/stored-spec.ts';
import { MAX_PLAN_TRIES, sendBack } from '../faults.ts';
import { hasLanded } from '../section-states.ts';
import { type Pipeline, planOf, specOf } from '../state.ts';

interface RevisionRequest {
  prompt: 'revise' | 'amend' | 'split';
  turn: string;
  material: TemplateValues;
  /** The items of the spec that the plan was made for, if the spec has changed since. */
  itemsBefore?: SpecItem[];
  /** A custom merge, for when only part of the reply is used. */
  merge?(plan: Plan, revision: Revision): Plan;
}

export function planMaterial(pipeline: Pipeline) {
  applyPlanEdits(pipeline);
  return {
    spec: fenced(specOf(pipeline), 'markdown'),
    decisions: fenced(renderDecisions(pipeline.session.record.decisions)),
    plan: fenced(renderPlan(planOf(pipeline)), 'markdown'),
  };
}

/** The `revise` step. Saves a revision that passes the plan's checks, or returns the last try's faults. */
export async function askForRevision(
  pipeline: Pipeline,
  { prompt: name, turn, itemsBefore = itemsOf(pipeline), ...request }: RevisionRequest,
): Promise<{ changed: boolean; decisions: FindingDecision[] } | { faults: string[] }> {
  const { caller, prompts, team, data } = pipeline;
  const items = itemsOf(pipeline);
  const landed = data.sections.filter(hasLanded);
  const material = {
    ...planMaterial(pipeline),
    ...request.material,
    items: describeItems(pipeline),
    landed: fenced(bullets(landed.map((section) => section.name))),
  };
  let faults = '';
  for (let tries = 0; ; tries++) {
    const prompt = prompts.render(name, { ...material, faults });
    const agent = agentFor(team, 'revise');
    const { reply } = await caller.ask({ step: 'revise', agent, turn: `${turn}/${tries}`, prompt });
    // The user may have edited the plan meanwhile.
    applyPlanEdits(pipeline);
    const before = planOf(pipeline);
    const revision = withAssumptionsMarked(pipeline, reply);
    const merged = data.amendment
      ? amendPlan(before, revision, itemsBefore, items)
      : (request.merge ?? revisePlan)(before, revision);
    const revised = completePlan(merged, items);
    // A person may have dropped a section on purpose; that gap is not this revision's fault.
    const known = faultsOf(before, itemsBefore, false);
    const found = faultsOf(revised, items, tries > 0).filter((fault) => !known.includes(fault));
    if (found.length === 0) {
      const changed = renderPlan(revised) !== renderPlan(before);
      if (changed) savePlan(pipeline, revised);
      return { changed, decisions: reply.decisions };
    }
    if (tries + 1 === MAX_PLAN_TRIES) return { faults: found };
    faults = sendBack(pipeline, 'revision', reply, found);
  }
}

function faultsOf(plan: Plan, items: readonly SpecItem[], isLenient: boolean): string[] {
  return [...checkPlan(plan), ...checkTrace(plan, items, { isLenient })];
}
