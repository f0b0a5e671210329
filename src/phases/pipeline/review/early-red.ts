import { Stop } from '../../../system/errors.ts';
import { announceCommands } from '../execute/index.ts';
import { openSection } from '../execute/section.ts';
import { type Pipeline, planOf, type SectionState } from '../state.ts';

/** The first section's tests are written while the plan is reviewed, since most plans pass. */

export function findEarlySection(pipeline: Pipeline): SectionState | undefined {
  const { settings, workspace, commands, data } = pipeline;
  const isFirstBuild = data.lastPhase === 'final_review' && data.baseTree === undefined && !data.amendment;
  if (
    settings.thorough ||
    settings.remote ||
    workspace.isCheckout ||
    !isFirstBuild ||
    commands.settings.test.length === 0
  )
    return undefined;
  const [first, second] = planOf(pipeline).sections.filter(({ depends_on }) => depends_on.length === 0);
  // The other jobs would wait for this one call.
  if (second && settings.jobs > 1) return undefined;
  const section = first?.kind === 'feature' ? data.sections.find(({ name }) => name === first.name) : undefined;
  // A plan that has already needed a revision may well change again.
  return section?.status === 'pending' && data.planReview.repairs === 0 ? section : undefined;
}

/** Makes the red call only. The gates run when the section starts, and any error recurs and is handled then. */
export async function writeRedEarly(pipeline: Pipeline, section: SectionState): Promise<void> {
  announceCommands(pipeline);
  section.slot = 1;
  try {
    const task = await openSection(pipeline, section, pipeline.workspace);
    if (task.state.turn === 0) await task.step();
  } catch (error) {
    if (!(error instanceof Stop)) throw error;
  }
}
