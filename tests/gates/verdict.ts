import { changedFile } from '../../src/gates/change.ts';

export const added = (path, text) => changedFile(path, undefined, text);

/** What a gate makes of a change: the rules that block it, else `review`, else `clean`. */
export function verdictOf(findings) {
  const blocking = new Set(findings.filter(({ certain }) => certain).map(({ rule }) => rule));
  if (blocking.size > 0) return [...blocking].sort().join(' ');
  return findings.length > 0 ? 'review' : 'clean';
}

/** Flattens `{ verdict: [[path, text]] }` into rows for `test.each`. */
export function rowsOf(table) {
  return Object.entries(table).flatMap(([verdict, cases]) => cases.map(([path, text]) => [verdict, path, text]));
}
