import { BY_HAND, isByHand, isDeferred, type Plan, type Revision, revisePlan } from '../plan.ts';
import { idKey } from './ids.ts';
import type { SpecItem } from './spec.ts';

/**
 * Applies a revision that follows a change of the spec. Of the requirements that it does not restate, one that the spec has
 * reworded takes the spec's new words, so that its sections cannot be overlooked, and one that has lost its sections goes.
 */
export function amendPlan(
  plan: Plan,
  revision: Revision,
  before: readonly SpecItem[],
  after: readonly SpecItem[],
): Plan {
  const revised = revisePlan(plan, revision);
  const [old, now] = [before, after].map((items) => new Map(items.map((item) => [idKey(item.id), item])));
  const [wasListed, isListed] = [plan, revised].map(
    ({ sections }) => new Set(sections.flatMap(({ requirements }) => requirements)),
  );
  const requirements = revised.requirements.flatMap((requirement) => {
    const { id } = requirement;
    if (revision.requirements.some((restated) => restated.id === id)) return requirement;
    const [was, is] = [old?.get(idKey(id)), now?.get(idKey(id))];
    if (!isListed?.has(id) && (wasListed?.has(id) || (was && !is))) return [];
    if (!was || !is || was.text.normalize() === is.text.normalize()) return requirement;
    // The reason for deferring it went with the old words.
    if (isDeferred(requirement) && !isListed?.has(id)) return [];
    return { id, text: (isByHand(requirement) ? BY_HAND : '') + is.text };
  });
  return { ...revised, requirements };
}
