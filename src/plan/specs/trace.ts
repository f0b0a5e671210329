import { oneLine } from '../../system/text.ts';
import { BY_HAND, coveredIds, isByHand, isDeferred, type Plan, type Requirement, withoutMark } from '../plan.ts';
import { byIdKey, idKey, saysManual } from './ids.ts';
import { isOpen, type SpecItem } from './spec.ts';

/** Traces a spec's items to the plan's requirements. */

const MAX_NAMED = 50;

/**
 * Returns a function that finds the plan's id for an item: the item's own id, that of a requirement with the same text,
 * or its parent's id if the plan lists none of the parent's parts.
 */
export function tracer(plan: Plan, items: readonly SpecItem[]): (item: SpecItem) => string | undefined {
  const ids = [...plan.requirements.map(({ id }) => id), ...plan.sections.flatMap(({ requirements }) => requirements)];
  const byKey = new Map(ids.map((id) => [idKey(id), id]));
  const byWords = new Map(plan.requirements.map(({ id, text }) => [idKey(text), id]));
  const own = ({ id, text, weight }: SpecItem) =>
    byKey.get(idKey(id)) ?? (weight === 'required' ? undefined : byWords.get(idKey(text.split('\n')[0] ?? '')));
  const itemised = new Set(items.filter(own).map(({ parent }) => parent));
  const byId = new Map(items.map((item) => [item.id, item]));
  const trace = (item: SpecItem): string | undefined => {
    const parent = item.parent && !itemised.has(item.parent) && byId.get(item.parent);
    return own(item) ?? (parent ? trace(parent) : undefined);
  };
  return trace;
}

/** Finds the open items that the plan omits. For a task with open parts, only the parts are checked. */
export function findUntraced(plan: Plan, items: readonly SpecItem[]): SpecItem[] {
  const trace = tracer(plan, items);
  const open = items.filter(isOpen);
  const parents = new Set(open.filter(({ weight }) => weight !== 'check').map(({ parent }) => parent));
  return open.filter((item) => !parents.has(item.id) && !trace(item));
}

/** Finds what is not wanted now: `exempt` items are marked so in the spec, and `deferred` ones by the planner. */
export function findDeferred(plan: Plan, items: readonly SpecItem[]): Record<'exempt' | 'deferred', Requirement[]> {
  const trace = tracer(plan, items);
  const listed = coveredIds(plan);
  const exempt = items.filter((item) => !item.isDone && item.exemption && !trace(item));
  return {
    exempt: exempt.map(({ id, text, exemption }) => ({ id, text: `(${exemption}) ${text}` })),
    deferred: plan.requirements
      .filter((requirement) => isDeferred(requirement) && !listed.has(requirement.id))
      .map(withoutMark),
  };
}

/**
 * Reports the spec's items that the plan drops. With `isLenient`, a plan that uses no `tracked` id may drop them all.
 */
export function checkTrace(plan: Plan, items: readonly SpecItem[], { isLenient }: { isLenient: boolean }): string[] {
  const named = new Set(plan.requirements.map(({ id }) => idKey(id)));
  const usesTracked = items.some(({ id, weight }) => weight === 'tracked' && named.has(idKey(id)));
  const dropped = findUntraced(plan, items).filter(
    ({ weight }) => weight === 'required' || (weight === 'tracked' && (usesTracked || !isLenient)),
  );
  const describe = ({ id, text }: SpecItem) =>
    `The spec's ${id} (${oneLine(text, 80)}) is open, and the plan drops it. List that id in the section that delivers it.`;
  const more = dropped.slice(MAX_NAMED).map(({ id }) => id);
  return [
    ...dropped.slice(0, MAX_NAMED).map(describe),
    ...(more.length > 0 ? [`Also dropped: ${more.join(', ')}.`] : []),
  ];
}

/**
 * Completes a model's plan from the spec. An id that a section lists gets the spec's text if it has none. A requirement
 * that no section builds is dropped if it is done or not asked for, and left to a person if it is a manual check.
 */
export function completePlan(plan: Plan, items: readonly SpecItem[]): Plan {
  const byKey = byIdKey(items);
  const listed = coveredIds(plan);
  const stated = new Set(plan.requirements.map(({ id }) => id));
  const byHand = ({ id, text }: Requirement) => ({ id, text: BY_HAND + text });
  const own = plan.requirements.flatMap((requirement) => {
    const item = byKey.get(idKey(requirement.id));
    if (listed.has(requirement.id) || isByHand(requirement)) return requirement;
    if (item && !isOpen(item)) return [];
    if (isDeferred(requirement)) return requirement;
    return item?.weight === 'check' || saysManual(requirement.text) ? byHand(requirement) : requirement;
  });
  const unstated = [...listed].flatMap((id) => {
    const item = !stated.has(id) && byKey.get(idKey(id));
    return item ? { id, text: item.text } : [];
  });
  const checks = findUntraced(plan, items).filter(({ weight }) => weight === 'check');
  return { ...plan, requirements: [...own, ...unstated, ...checks.map(byHand)] };
}
