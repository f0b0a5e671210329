import type { Step } from '../agents/replies/index.ts';
import type { AgentSettings } from '../agents/team.ts';
import type { RunKind } from '../state/store.ts';

const CYCLE: Step[] = ['red', 'green', 'repair', 'merge', 'judge'];
const REVIEWS: Step[] = ['review-plan', 'review-section', 'review-final'];

/** The kinds of run that make a single commit, for which one reviewer is enough. */
export const SMALL_CHANGES: RunKind[] = ['do', 'undo', 'follow'];

export const STEPS_OF: Record<RunKind, Step[]> = {
  pipeline: ['decompose', 'plan', 'revise', 'examine', ...REVIEWS, ...CYCLE],
  review: REVIEWS,
  do: ['green', 'review-section', 'repair', 'merge', 'judge'],
  undo: ['review-section', 'repair', 'merge', 'judge'],
  follow: ['green', 'review-section', 'repair', 'merge', 'judge'],
  fix: CYCLE,
  diagnose: ['investigate', 'hypothesize', 'experiment', 'review-fix', ...CYCLE],
  loop: ['loop'],
  work: ['work', 'work-review'],
  prompt: ['prompt-plan', 'prompt-draft', 'prompt-critique', 'prompt-final'],
};

/** Keeps only the steps that this kind of run uses, so that agents for other steps need not be installed. */
export function teamSettingsFor(kind: RunKind, settings: AgentSettings): AgentSettings {
  const steps = Object.entries(settings.steps).filter(([step]) => STEPS_OF[kind].includes(step as Step));
  return { ...settings, steps: Object.fromEntries(steps) };
}
