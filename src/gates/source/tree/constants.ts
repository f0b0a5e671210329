import { callOf, groupTokens } from './calls.ts';
import { numberOf, stringOf } from './literals.ts';
import { shapeOf } from './shape.ts';
import { field, isFunction, namedChildren, selfAndAncestors, type Tree, walk, withoutParentheses } from './tree.ts';

type Constant = string | number | boolean | null;

const KEYWORDS = new Map<string, Constant>([
  ...['true', 'True'].map((word) => [word, true] as const),
  ...['false', 'False'].map((word) => [word, false] as const),
  ...['null', 'None', 'nil', 'undefined'].map((word) => [word, null] as const),
]);

const BINARY = /^(binary_expression|binary_operator|boolean_operator|comparison_operator|tokens)$/;
const BY_PRECEDENCE = [/^(\|\||or)$/, /^(&&|and)$/, /^([=!]==?|[<>]=?|is|is not)$/, /^[+-]$/, /^\*$/];
const BINDING = /^(variable_declarator|assignment|let_declaration|short_var_declaration|(var|const)_spec)$/;

/** Whether a condition always holds or never does, where the source alone settles it. */
export function truthOf(node: Tree | undefined): boolean | undefined {
  const value = constantOf(node);
  return value === undefined ? undefined : Boolean(value);
}

export function not(truth: boolean | undefined): boolean | undefined {
  return truth === undefined ? undefined : !truth;
}

export function constantOf(expression: Tree | undefined): Constant | undefined {
  if (!expression) return undefined;
  const node = resolved(expression);
  if (KEYWORDS.has(node.text)) return KEYWORDS.get(node.text);
  const string = stringOf(node);
  if (string !== undefined) return /\{/.test(string) ? undefined : string;
  const number = numberOf(node);
  if (number !== undefined) return Number.isNaN(number) ? undefined : number;
  if (node.children.length === 2 && /^(!|not)$/.test(node.children[0]?.type ?? ''))
    return not(truthOf(node.children[1]));
  const [left, right] = /^(reflect\.Deep|cmp\.|slices\.|bytes\.)Equal\(/.test(node.text)
    ? (callOf(node)?.args ?? [])
    : [];
  if (left && right) return areEqual(left, right);
  const operation = operationOf(node);
  return operation && evaluate(operation);
}

interface Operation {
  left: Tree;
  operator: string;
  right: Tree;
}

export function operationOf(node: Tree): Operation | undefined {
  if (!BINARY.test(node.type) || (node.type !== 'tokens' && node.children.length !== 3)) return undefined;
  for (const operators of BY_PRECEDENCE) {
    const at = node.children.findLastIndex((child) => !child.named && operators.test(child.type));
    if (at === -1) continue;
    const left = groupTokens(node.children.slice(0, at));
    const right = groupTokens(node.children.slice(at + 1));
    return left && right && { left, operator: node.children[at]?.type ?? '', right };
  }
  return undefined;
}

function evaluate({ left, operator, right }: Operation): Constant | undefined {
  const a = constantOf(left);
  const b = constantOf(right);
  if (/^(\|\||or)$/.test(operator)) {
    if (a || b) return true;
    return a === undefined ? undefined : b;
  }
  if (/^(&&|and)$/.test(operator)) {
    if ([a, b].some((side) => side !== undefined && !side)) return false;
    return a === undefined ? undefined : b;
  }
  if (typeof a === 'number' && typeof b === 'number') {
    const result = { '+': a + b, '-': a - b, '*': a * b, '<': a < b, '>': a > b, '<=': a <= b, '>=': a >= b }[operator];
    if (result !== undefined) return result;
  }
  const same = a !== undefined && b !== undefined ? a === b : areAlike(left, right);
  if (same === undefined) return undefined;
  if (/^(===?|is)$/.test(operator)) return same;
  return /^(!==?|is not)$/.test(operator) ? !same : undefined;
}

/** True for equal constants and for an expression compared with itself; false for constants that differ. */
export function areEqual(left: Tree, right: Tree): boolean | undefined {
  const a = constantOf(left);
  const b = constantOf(right);
  return a !== undefined && b !== undefined ? a === b : areAlike(left, right);
}

function areAlike(left: Tree, right: Tree): true | undefined {
  const x = resolved(left);
  const y = resolved(right);
  // Two receives from a Go channel return different values.
  return x.type === y.type && shapeOf(x) === shapeOf(y) && !x.text.startsWith('<-') ? true : undefined;
}

/** Follows a local that is bound once, to a literal or to another such local. */
function resolved(expression: Tree, depth = 0): Tree {
  const node = withoutParentheses(expression);
  const value = node.type === 'identifier' && depth < 4 ? onlyValueOf(node) : undefined;
  if (!value) return node;
  if (value.type === 'identifier' && onlyValueOf(value)) return resolved(value, depth + 1);
  const isLiteral = KEYWORDS.has(value.text) || numberOf(value) !== undefined || stringOf(value) !== undefined;
  return isLiteral ? value : node;
}

const writes = new WeakMap<Tree, Map<string, (Tree | undefined)[]>>();

function onlyValueOf(name: Tree): Tree | undefined {
  const scope = selfAndAncestors(name).find(isFunction);
  if (!scope) return undefined;
  const known = writes.get(scope) ?? findWrites(scope);
  writes.set(scope, known);
  const values = known.get(name.text);
  return values?.length === 1 ? values[0] : undefined;
}

/** For each name, the value of every write to it; undefined where it is not a plain binding. */
function findWrites(scope: Tree): Map<string, (Tree | undefined)[]> {
  const found = new Map<string, (Tree | undefined)[]>();
  for (const name of walk(scope).filter(({ type }) => type === 'identifier')) {
    const target = /_list$|_pattern$/.test(name.parent?.type ?? '') ? name.parent : name;
    const holder = target?.parent;
    if (!target || !holder || !isWrite(target, holder)) continue;
    const value = field(holder, 'value', 'right');
    const isPlain = BINDING.test(holder.type) && namedChildren(target).length <= 1 && !/_pattern$/.test(target.type);
    const isMutable = holder.children.some(({ type }) => type === 'mutable_specifier');
    const single =
      value?.type === 'expression_list' && namedChildren(value).length === 1 ? namedChildren(value)[0] : value;
    found.set(name.text, [...(found.get(name.text) ?? []), isPlain && !isMutable ? single : undefined]);
  }
  return found;
}

function isWrite(target: Tree, holder: Tree): boolean {
  if (/parameter|^(update_expression|(inc|dec|global|nonlocal)_statement|as_pattern_target)$/.test(holder.type)) {
    return true;
  }
  if (holder.type === 'unary_expression') return holder.text.startsWith('&');
  return /^(left|name|pattern)$/.test(target.role ?? '') && !BINARY.test(holder.type);
}

/** The condition under which `branch` runs, with the truth that it needs. */
export function guardOf(branch: Tree): { condition: Tree; needs: boolean } | undefined {
  const condition = field(branch.parent, 'condition');
  if (!condition || /^do_/.test(branch.parent?.type ?? '')) return undefined;
  if (branch.role === 'consequence' || branch.role === 'body') return { condition, needs: true };
  return branch.role === 'alternative' && /^if_/.test(branch.parent?.type ?? '')
    ? { condition, needs: false }
    : undefined;
}
