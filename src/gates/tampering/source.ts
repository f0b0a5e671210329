import { BRANCH, FUNCTION, lastLineOf, lineOf, type SourceLanguage, type SyntaxNode } from '../source/parse.ts';
import type { Match } from '../source/scan.ts';

/** A parsed file, as the tampering rules see it. */
export interface Source {
  path: string;
  text: string;
  root: SyntaxNode;
  language: SourceLanguage;
  /** A test, or something that supports tests. */
  isTest: boolean;
}

export interface Detector {
  /** A cheap test of the text: without a hit, the rule finds nothing and the file need not be parsed. */
  clue: RegExp;
  judge: (source: Source) => Match<'tampering'>[];
}

const NOT_CODE = /comment|^(template_)?string$|string_(fragment|content|literal)|^regex|^jsx_text$/;

/** The smallest node around each match of `pattern` that is code, and not inside a comment or a string. */
export function findCode({ root, text }: Source, pattern: RegExp): SyntaxNode[] {
  return [...text.matchAll(pattern)].flatMap(({ 0: hit, index }) => {
    const node = root.descendantForIndex(index, index + hit.length);
    return node && !NOT_CODE.test(node.type) ? node : [];
  });
}

export function isFunction({ type }: SyntaxNode): boolean {
  return FUNCTION.test(type);
}

export function isBranch({ type }: SyntaxNode): boolean {
  return BRANCH.test(type);
}

export function matchAt(
  node: SyntaxNode,
  finding: Pick<Match<'tampering'>, 'rule' | 'message' | 'remedy' | 'certain'>,
): Match<'tampering'> {
  return {
    ...finding,
    line: lineOf(node),
    span: [lineOf(node), lastLineOf(node)],
    identity: node.text.slice(0, 200),
  };
}
