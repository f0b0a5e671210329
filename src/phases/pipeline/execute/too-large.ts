import { type Section, splitSection } from '../../../plan/plan.ts';
import { renderSection } from '../../../plan/render.ts';
import { followBranch } from '../../../runs/project.ts';
import type { NotLanded } from '../../../runs/task.ts';
import { fenced } from '../../../system/markdown.ts';
import { listed } from '../../../system/text.ts';
import { askForRevision } from '../review/revise.ts';
import { type Pipeline, planOf, reopenPhase, type SectionState } from '../state.ts';

/** Below this many lines, size is not why a builder runs out of time or tries. */
const LARGE = 500;
const MAX_SPLITS = 5;

export function provesTooLarge(pipeline: Pipeline, section: SectionState, notLanded: NotLanded): boolean {
  const { data, settings } = pipeline;
  const isUnbuilt = !section.isRebuild && !section.build?.accepted;
  if (notLanded.kind !== 'gave-up' || !isUnbuilt || (data.splits ?? 0) >= MAX_SPLITS) return false;
  // Without --auto, it was a person who chose to give no more tries.
  const isUnfinished = settings.auto && section.build?.lastFailure?.signature.includes(' green/failing@') === true;
  const ranOut =
    notLanded.cause === 'agent' ? notLanded.hasTimedOut === true : notLanded.cause === 'tries' && isUnfinished;
  return notLanded.cause === 'too-large' || (ranOut && (entryOf(pipeline, section).size ?? 0) >= LARGE);
}

/** Has the planner divide each section that proved too large. Returns whether the plan has changed. */
export async function splitTooLarge(pipeline: Pipeline): Promise<boolean> {
  const { session, data } = pipeline;
  for (const section of data.sections.filter(({ isTooLarge }) => isTooLarge)) {
    const before = data.sections.map(({ name }) => name).filter((name) => name !== section.name);
    await followBranch(pipeline);
    const revision = await askForRevision(pipeline, {
      prompt: 'split',
      turn: `split/${section.id}/${data.splits ?? 0}`,
      material: {
        section: fenced(renderSection(entryOf(pipeline, section), 'N'), 'markdown'),
        reason: fenced(section.reason),
      },
      merge: (plan, { sections }) => splitSection(plan, section.name, sections),
    });
    section.isTooLarge = undefined;
    data.splits = (data.splits ?? 0) + 1;
    const parts = data.sections.filter(({ name }) => !before.includes(name)).map(({ id }) => id);
    if ('changed' in revision && revision.changed) {
      reopenPhase(data, 'split');
      session.notice('info', `${section.id} proved too large, and is now ${listed(parts)}.`);
    }
    session.save();
  }
  return data.phase !== 'execute';
}

function entryOf(pipeline: Pipeline, { name }: SectionState): Section {
  return planOf(pipeline).sections.find((section) => section.name === name) as Section;
}
