import { BY_HAND, coveredIds, isByHand, isDeferred, type Plan, type Revision, revisePlan } from '../plan.ts';
import { byIdKey, idKey } from './ids.ts';
import type { SpecItem } from './spec.ts';

/**
 * Applies a revision after the spec has changed. Of the requirements that the revision does not restate, a reworded one
 * takes the spec's new text, so that its sections are not overlooked, and one that has lost its sections is dropped.
 */
export function amendPlan(
  plan: Plan,
  revision: Revision,
  before: readonly SpecItem[],
  after: readonly SpecItem[],
): Plan {
  const revised = revisePlan(plan, revision);
  const oldItems = byIdKey(before);
  const newItems = byIdKey(after);
  const coveredBefore = coveredIds(plan);
  const covered = coveredIds(revised);
  const requirements = revised.requirements.flatMap((requirement) => {
    const { id } = requirement;
    if (revision.requirements.some((restated) => restated.id === id)) return requirement;
    const oldItem = oldItems.get(idKey(id));
    const newItem = newItems.get(idKey(id));
    if (!covered.has(id) && (coveredBefore.has(id) || (oldItem && !newItem))) return [];
    if (!oldItem || !newItem || oldItem.text.normalize() === newItem.text.normalize()) return requirement;
    // The reason for deferring it applied to the old text.
    if (isDeferred(requirement) && !covered.has(id)) return [];
    return { id, text: (isByHand(requirement) ? BY_HAND : '') + newItem.text };
  });
  return { ...revised, requirements };
}
