/** Anything that a reviewer says about a place in the code: a finding, or a cause of a bug. */
export interface Claim {
  title: string;
  file: string | null;
  line: number | null;
}

/** The candidate that says the same as `claim`, if any does. */
export function findSame<T extends Claim>(claim: Claim, candidates: readonly T[]): T | undefined {
  const scored = candidates.map((candidate) => ({ candidate, score: similarity(claim, candidate) }));
  return scored.filter(({ score }) => score >= 1).sort((a, b) => b.score - a.score)[0]?.candidate;
}

export function isSameTitle(a: string, b: string): boolean {
  return wordsOf(a).join(' ') === wordsOf(b).join(' ');
}

/** Whether `text` only repeats `source`: it adds hardly any words, and no negation or number. */
export function restates(text: string, source: string): boolean {
  const known = new Set(wordsOf(source));
  const words = [...new Set(wordsOf(text))];
  const added = words.filter((word) => !known.has(word));
  return added.length <= words.length / 10 && !added.some((word) => /^(no|not|never|only|t|\d+)$/.test(word));
}

/** A score of 1 or more means "the same". The closer the locations, the fewer words the titles need to share. */
function similarity(a: Claim, b: Claim): number {
  const first = new Set(wordsOf(a.title));
  const second = new Set(wordsOf(b.title));
  const shared = [...first].filter((word) => second.has(word)).length / new Set([...first, ...second]).size;
  if (!a.file || !b.file) return shared / 0.8;
  if (!isSamePath(a.file, b.file)) return 0;
  return a.line && b.line && Math.abs(a.line - b.line) <= 1 ? shared / 0.3 : shared / 0.7;
}

/** Models write paths as relative, with `./`, or as absolute. */
function isSamePath(a: string, b: string): boolean {
  return a === b || a.endsWith(`/${b}`) || b.endsWith(`/${a}`);
}

function wordsOf(title: string): string[] {
  const withoutId = title.toLowerCase().replace(/^\W*f\d+\b/, '');
  return withoutId.match(/[\p{L}\p{N}]+/gu) ?? [title];
}
