import { ASSUMED, isAssumed, isByHand, isDeferred, type Plan, type Requirement, type RequirementIds } from './plan.ts';
import { idKey } from './specs/ids.ts';
import type { SpecItem } from './specs/spec.ts';

/**
 * Marks each of a model's requirements whose `source` is not among the user's words. One that has the id of an item of the
 * spec is the spec's however it is quoted, and one without `source` makes no claim that could be checked.
 */
export function markAssumptions(requirements: readonly Requirement[], words: string, items: readonly SpecItem[]) {
  const said = lettersOf(words);
  const itemIds = new Set(items.map(({ id }) => idKey(id)));
  return requirements.map((requirement): Requirement => {
    const { id, text, source } = requirement;
    if (typeof source !== 'string') return requirement;
    // A quote may leave words out, or join sentences from several places.
    const pieces = source
      .split(/…|\.{3}|\n|(?<=[.;!?])\s/)
      .map(lettersOf)
      .filter(Boolean);
    if (pieces.length > 0 && pieces.every((piece) => said.includes(piece))) return { id, text: text || source, source };
    const isMarked = isByHand(requirement) || isAssumed(requirement) || isDeferred(requirement);
    return { id, text: isMarked || itemIds.has(idKey(id)) ? text : ASSUMED + (text || source) };
  });
}

export function requirementIdsOf({ requirements }: Plan): RequirementIds {
  const ids = (assumed: boolean) =>
    requirements.flatMap((one) => ((isAssumed(one) || isDeferred(one)) === assumed ? one.id : []));
  return { promised: ids(false), assumed: ids(true) };
}

/** Models quote without the markup, and wrap lines anew. */
function lettersOf(text: string): string {
  return text
    .normalize('NFKC')
    .toLowerCase()
    .replace(/\]\(\S*\)|[^\p{L}\p{N}]/gu, '');
}
