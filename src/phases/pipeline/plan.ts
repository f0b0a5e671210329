import { agentFor } from '../../agents/team.ts';
import { checkCoverage, checkStructure } from '../../plan/check.ts';
import { isAssumed, joinPlans, joinTexts } from '../../plan/plan.ts';
import { checkTrace, completePlan } from '../../plan/specs/trace.ts';
import { askForApproval } from '../../runs/approval.ts';
import { renderDecisions } from '../../state/decisions.ts';
import { NeedsPerson, Rejected } from '../../system/errors.ts';
import { bullets, fenced } from '../../system/markdown.ts';
import { oneLine } from '../../system/text.ts';
import { describeRepository, renderUnits } from './decompose.ts';
import { applyPlanEdits, PLAN_FILE, savePlan } from './documents/plan-file.ts';
import { saveSpec, withAssumptionsMarked } from './documents/spec-file.ts';
import { describeItems, itemsOf } from './documents/stored-spec.ts';
import { reportParallelSaving } from './execute/queue.ts';
import { MAX_PLAN_TRIES, sendBack } from './faults.ts';
import { type Pipeline, planOf, specOf, type Unit, type UnitPlan } from './state.ts';

/** Plans unit by unit, so that a large spec needs no huge reply, and sends each fault back to the unit that made it. */
export async function plan(pipeline: Pipeline): Promise<void> {
  const { session, data } = pipeline;
  if (!data.plan) {
    for (let next = findUnfinished(pipeline); next; next = findUnfinished(pipeline))
      await planUnit(pipeline, next.index, next.faults);
    const parts = unitPlansOf(pipeline);
    saveSpec(pipeline, joinTexts(parts.map(({ spec }) => spec)));
    savePlan(pipeline, completePlan(joinPlans(parts), itemsOf(pipeline)));
    session.save();
  }
  reportParallelSaving(pipeline);
  if (data.lastPhase === 'final_review') await seekApproval(pipeline);
}

function findUnfinished(pipeline: Pipeline): { index: number; faults: string[] } | undefined {
  const parts = unitPlansOf(pipeline);
  const isWhole = parts.length === pipeline.data.interview.units.length;
  const items = itemsOf(pipeline);
  const whole = completePlan(joinPlans(parts), items);
  for (const [index, part] of parts.entries()) {
    const soFar = joinPlans(parts.slice(0, index + 1));
    // A later unit may deliver an earlier one's requirement, so coverage waits for the whole plan.
    const own = whole.requirements.filter(({ id }) => part.requirements.some((other) => other.id === id));
    const faults = [...checkStructure(soFar), ...(isWhole ? checkCoverage(own, whole.sections) : [])];
    if (isWhole && index === parts.length - 1) {
      const isLenient = (pipeline.data.unitPlans[index]?.tries ?? 0) > 1;
      faults.push(...checkTrace(whole, items, { isLenient }));
    }
    if (isWhole && index === 0 && !whole.test_command && pipeline.commands.settings.test.length === 0) {
      faults.push('No test command is known for this project. Give one in test_command.');
    }
    if (faults.length > 0) return { index, faults };
  }
  return isWhole ? undefined : { index: parts.length, faults: [] };
}

async function planUnit(pipeline: Pipeline, index: number, faults: string[]): Promise<void> {
  const { session, caller, prompts, team, commands, data } = pipeline;
  const unit = data.interview.units[index] as Unit;
  const entry = data.unitPlans[index] ?? { tries: 0 };
  if (entry.tries >= MAX_PLAN_TRIES) {
    entry.tries = 0;
    throw new Rejected(
      `No usable plan for "${oneLine(unit.name, 80)}" after ${MAX_PLAN_TRIES} tries:\n${bullets(faults)}`,
      'Run `angry-ralph resume` to try again, or make the spec clearer and run it with --fresh.',
    );
  }

  const parts = unitPlansOf(pipeline);
  const others = joinPlans(parts.filter((_, other) => other !== index));
  const prompt = prompts.render('plan', {
    spec: fenced(specOf(pipeline), 'markdown'),
    items: describeItems(pipeline),
    files: await describeRepository(pipeline),
    decisions: fenced(renderDecisions(session.record.decisions)),
    test_command: fenced(commands.description, 'sh'),
    units: data.interview.units.length > 1 ? fenced(renderUnits(data.interview.units)) : '',
    unit: fenced(renderUnits([unit])),
    earlier_overview: fenced(others.overview, 'markdown'),
    earlier_sections: fenced(bullets(others.sections.map(({ name, scope }) => `${name}: ${oneLine(scope, 160)}`))),
    earlier_requirements: fenced(bullets(others.requirements.map(({ id, text }) => `${id}: ${oneLine(text, 100)}`))),
    faults: faults.length > 0 ? sendBack(pipeline, 'plan', parts[index], faults) : '',
  });
  const { reply } = await caller.ask({
    step: 'plan',
    agent: agentFor(team, 'plan'),
    unit: unit.name,
    turn: entry.tries,
    prompt,
  });
  data.unitPlans[index] = {
    tries: entry.tries + 1,
    reply: session.attachments.put(withAssumptionsMarked(pipeline, reply)),
  };
  session.save();
}

function unitPlansOf({ session, data }: Pipeline): UnitPlan[] {
  return data.unitPlans.flatMap(({ reply }) => (reply ? session.attachments.get(reply) : []));
}

function seekApproval(pipeline: Pipeline): Promise<void> {
  const { commands } = pipeline;
  const detail = () => {
    const sections = planOf(pipeline).sections.map(({ name, kind, scope }, index) =>
      oneLine(`${index + 1}. ${name} (${kind}): ${scope}`, 100),
    );
    return [
      ...sections,
      ...planOf(pipeline)
        .requirements.filter(isAssumed)
        .map(({ text }) => oneLine(text, 200)),
      '',
      `Tests: ${commands.description}`,
      ...(commands.settings.setup ? [`Setup: ${commands.settings.setup}`] : []),
      ...commands.settings.checks.map((check) => `Check: ${check}`),
      ...(commands.settings.start ? [`Start: ${commands.settings.start.command}`] : []),
    ].join('\n');
  };
  return askForApproval(pipeline, {
    file: PLAN_FILE,
    question: `Build this plan? All of it is in ${PLAN_FILE}.`,
    detail,
    labels: { approve: 'Approve it', edit: 'Edit it first' },
    adopt: () => applyPlanEdits(pipeline),
    waiting: new NeedsPerson(
      `The plan waits for your approval in ${PLAN_FILE}.`,
      'Edit it if you like, then run `angry-ralph resume`.',
    ),
  });
}
