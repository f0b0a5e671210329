import type { FoundTest, Outline } from '../source/outline/index.ts';
import type { Support } from '../source/outline/support.ts';
import { contains, field, lineage, type Tree, walk } from '../source/tree/tree.ts';

const PATTERN = /^(expression_list|pattern_list|\w*_pattern|\w*parameters?|as_pattern_target)$/;
const BINDER = /declarat|^(assignment|range_clause|for_\w+|\w+_spec|function_\w+|\w*_?parameter|arrow_function)$/;

/** What some tests, and the older support beside them, take from `scope` or from beyond it. */
export function namesReliedOn(scope: Tree | undefined, tests: FoundTest[], olderSupport: Support[]): Set<string> {
  const users = [...tests, ...olderSupport.filter(({ isFrame, imported }) => !isFrame && !imported)];
  return new Set(users.flatMap(({ node }) => (scope && contains(scope, node) ? freeNames(node) : [])));
}

const free = new WeakMap<Tree, string[]>();

function freeNames(code: Tree): string[] {
  const known = free.get(code);
  if (known) return known;
  const names = walk(code).filter((node) => /^(type_)?identifier$/.test(node.type) && !isMember(node));
  const bound = new Set(names.filter(isBinding).map(({ text }) => text));
  const found = [...new Set(names.map(({ text }) => text))].filter((name) => !bound.has(name));
  free.set(code, found);
  return found;
}

function isMember(name: Tree): boolean {
  const { role, parent } = name;
  if (parent?.type === 'token_tree')
    return /^(\.|::)$/.test(parent.children[parent.children.indexOf(name) - 1]?.type ?? '');
  if (parent?.type === 'method_invocation') return role === 'name' && field(parent, 'object') !== undefined;
  return (
    role === 'attribute' || role === 'field' || (role === 'name' && /^(scoped_|keyword_)/.test(parent?.type ?? ''))
  );
}

function isBinding(name: Tree): boolean {
  const target = lineage(name).find(({ parent }) => !PATTERN.test(parent?.type ?? ''));
  return /^(name|left|pattern|parameters?)$/.test(target?.role ?? '') && BINDER.test(target?.parent?.type ?? '');
}

/** Whether `piece` takes over a name that meant something else. One that was missing all along is no redefinition. */
export function shadows(name: string, piece: Support, before: Outline): boolean {
  const earlier = before.support.filter(({ names }) => names.includes(name));
  // `import a.b` beside `import a` binds the same package again.
  const isSamePackage = ({ imported }: Support) =>
    imported?.source.split('.')[0] === name && piece.imported?.source.split('.')[0] === name;
  if (piece.imported) return before.language !== 'go' && earlier.some((older) => !isSamePackage(older));
  if (before.language === 'java' && earlier.some(({ imported }) => !imported)) return false;
  const hasWildcard = before.support.some(({ imported }) => imported?.name === '*');
  return (
    earlier.length > 0 || hasWildcard || before.language === 'go' || /^(expect|assert\w*|it|test|describe)$/.test(name)
  );
}

/** A Python method hides only an earlier one of its own class. */
export function isPythonMember({ node }: Support): boolean {
  return node.parent?.parent?.type === 'class_definition';
}
