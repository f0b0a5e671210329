import { closest, distance } from 'fastest-levenshtein';

/** The known word that `typed` was probably meant to be. */
export function suggest(typed: string, known: readonly string[]): string | undefined {
  const best = known.length > 0 ? closest(typed, known) : undefined;
  // Two short words with no letter in common are only two edits apart.
  const maxEdits = Math.min(Math.max(2, typed.length / 3), Math.max(typed.length, best?.length ?? 0) - 1);
  return best && distance(typed, best) <= maxEdits ? best : undefined;
}

/** A remedy for an unknown word: the likely one, or else all of them. */
export function didYouMean(typed: string, known: readonly string[]): string {
  const best = suggest(typed, known);
  return best ? `Did you mean ${best}?` : `Use one of: ${known.join(', ')}.`;
}
