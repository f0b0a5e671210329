const FENCE = /^[\s>]*(?:(?:[-*+]|\d+\.) +)?(`{3,}(?=[^`]*$)|~{3,})(.*)/;
/** A text that was copied from a chat may be wrapped in a code fence. */
const WRAPPER = /^\s*(`{3,})(markdown|md|text|json|ya?ml)?[^\S\n]*\n/i;

interface Split {
  /** Both lists have one entry per line. It is empty if the line is of the other kind, or is a comment. */
  prose: string[];
  code: string[];
  /** The line of a fence that never ends. */
  unclosedAt?: number;
}

export function splitFences(markdown: string): Split {
  const prose: string[] = [];
  const code: string[] = [];
  let fence: { marks: string; line: number } | undefined;
  let isInComment = false;
  for (const [index, raw] of markdown.split('\n').entries()) {
    const [, marks = '', rest = ''] = FENCE.exec(raw) ?? [];
    isInComment ||= !fence && raw.trimStart().startsWith('<!--');
    prose.push(isInComment || fence || marks ? '' : raw);
    code.push(fence ? raw : '');
    if (isInComment) isInComment = !raw.includes('-->');
    else if (!fence && marks) fence = { marks, line: index + 1 };
    else if (fence && marks.startsWith(fence.marks) && rest.trim() === '') fence = undefined;
  }
  return { prose, code, unclosedAt: fence?.line };
}

/** Removes a fence around the whole text. Every line keeps its number. */
export function withoutWrapper(text: string): string {
  const [opening = '', marks = ''] = WRAPPER.exec(text) ?? [];
  const inner = text.slice(opening.length).trimEnd();
  if (!opening || !inner.endsWith(`\n${marks}`)) return text;
  const unwrapped = opening.replace(/.+/g, '') + inner.slice(0, -marks.length);
  // A text may also begin with one example and end with another. Then the first fence in it has no language.
  const [, nested, language] = FENCE.exec(unwrapped.split('\n').find((line) => FENCE.test(line)) ?? '') ?? [];
  return nested === marks && !language?.trim() ? text : unwrapped;
}
