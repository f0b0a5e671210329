import type { SourceLanguage } from '../source/parse.ts';
import type { Match } from '../source/scan.ts';
import { BRANCH, contains, lineOf, type Tree } from '../source/tree/tree.ts';

/** A parsed file, as the tampering rules see it. */
export interface Source {
  path: string;
  text: string;
  root: Tree;
  language: SourceLanguage;
  /** A test, or something that supports tests. */
  isTest: boolean;
}

export interface Detector {
  /** If this does not match the text, the rule can find nothing, so the file is not parsed. */
  prefilter: RegExp;
  judge: (source: Source) => Match<'tampering'>[];
}

const NOT_CODE = /comment|^(template_)?string$|string_(fragment|content|literal)|^regex|^jsx_text$/;

/** The smallest node around each match of `pattern` that is code, and not inside a comment or a string. */
export function findCode({ root, text }: Source, pattern: RegExp): Tree[] {
  return [...text.matchAll(pattern)].flatMap(({ 0: hit, index }) => {
    const node = smallestAround(root, { start: index, end: index + hit.length });
    return !NOT_CODE.test(node.type) ? node : [];
  });
}

function smallestAround(node: Tree, span: { start: number; end: number }): Tree {
  const inner = [...(node.comments ?? []), ...node.children].find((child) => contains(child, span));
  if (!inner) return node;
  return /comment/.test(inner.type) ? inner : smallestAround(inner, span);
}

export function isBranch({ type }: Tree): boolean {
  return BRANCH.test(type);
}

export function matchAt(
  node: Tree,
  finding: Pick<Match<'tampering'>, 'rule' | 'message' | 'remedy' | 'certain'>,
): Match<'tampering'> {
  return {
    ...finding,
    line: lineOf(node),
    span: [lineOf(node), lineOf(node, node.end)],
    identity: node.text.slice(0, 200),
  };
}
