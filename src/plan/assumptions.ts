import { ASSUMED, isAssumed, isByHand, isDeferred, type Plan, type Requirement, type RequirementIds } from './plan.ts';
import { idKey } from './specs/ids.ts';
import type { SpecItem } from './specs/spec.ts';

/**
 * Marks a model's requirement as assumed if its `source` is not a quote of the user's words. Two kinds are left alone:
 * one that has the id of a spec item, however it is quoted, and one that has no `source` to check.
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
  const isPromised = (requirement: Requirement) => !isAssumed(requirement) && !isDeferred(requirement);
  return {
    promised: requirements.filter(isPromised).map(({ id }) => id),
    assumed: requirements.filter((requirement) => !isPromised(requirement)).map(({ id }) => id),
  };
}

/** Models quote without the markup, and wrap lines anew. */
function lettersOf(text: string): string {
  return text
    .normalize('NFKC')
    .toLowerCase()
    .replace(/\]\(\S*\)|[^\p{L}\p{N}]/gu, '');
}
