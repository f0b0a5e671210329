import { stringOf } from './literals.ts';
import { field, namedChildren, type Tree } from './tree.ts';

const CALL = /^(call_expression|call|method_invocation|macro_invocation)$/;
const NAME = /^(\w*identifier|this|self|super|crate|import)$/;
const TRANSPARENT_WRAPPER = /^(parenthesized_expression|await_expression|await|non_null_expression|try_expression)$/;

export interface Call {
  node: Tree;
  /** `expect(x).not.toBe(1)` has `expect`, `not` and `toBe`. A macro's name ends in `!`. */
  chain: string[];
  /** The last of the chain. */
  name: string;
  args: Tree[];
}

export function callOf(node: Tree | undefined): Call | undefined {
  if (!node || !CALL.test(node.type)) return undefined;
  const chain = chainOf(node);
  const list = field(node, 'arguments');
  const args = node.type === 'macro_invocation' ? macroArguments(node) : argumentsIn(list);
  return { node, chain, name: chain.at(-1) ?? '', args };
}

function argumentsIn(list: Tree | undefined): Tree[] {
  return list && !list.type.startsWith('argument') ? [list] : namedChildren(list);
}

/** The names along a chain of members and calls. A link that has no name is empty. */
export function chainOf(node: Tree | undefined): string[] {
  if (!node) return [];
  if (NAME.test(node.type) && node.children.length === 0) return [node.text];
  if (TRANSPARENT_WRAPPER.test(node.type)) return chainOf(namedChildren(node)[0]);
  if (node.type === 'macro_invocation') return [`${chainOf(field(node, 'macro')).at(-1)}!`];
  const callee = field(node, 'function');
  if (callee) return chainOf(callee);
  if (node.type === 'subscript_expression') return [...chainOf(receiverOf(node)), stringOf(field(node, 'index')) ?? ''];
  const isMember = /^(method_invocation|scoped_identifier)$/.test(node.type);
  const member = field(node, 'property', 'attribute', 'field') ?? (isMember ? field(node, 'name') : undefined);
  return member ? [...chainOf(receiverOf(node)), member.text] : [''];
}

function receiverOf(node: Tree): Tree | undefined {
  return field(node, 'object', 'operand', 'value', 'path');
}

/** The calls along a chain, innermost first: `a(1).b.c(2)` returns `a(1)`, then the whole call. */
export function callsAlong(node: Tree | undefined): Call[] {
  if (!node) return [];
  const inner = TRANSPARENT_WRAPPER.test(node.type)
    ? namedChildren(node)[0]
    : (field(node, 'function') ?? receiverOf(node));
  const call = callOf(node);
  return call ? [...callsAlong(inner), call] : callsAlong(inner);
}

/** The grammar leaves a macro's arguments as tokens. */
function macroArguments(macro: Tree): Tree[] {
  const groups: Tree[][] = [[]];
  for (const token of macro.children.at(-1)?.children.slice(1, -1) ?? []) {
    if (token.type === ',') groups.push([]);
    else groups.at(-1)?.push(token);
  }
  return groups.flatMap((tokens) => groupTokens(tokens) ?? []);
}

export function groupTokens(tokens: Tree[]): Tree | undefined {
  const first = tokens[0];
  const last = tokens.at(-1);
  if (!first || !last || first === last) return first;
  const text = tokens.map((token) => token.text).join('');
  return {
    type: 'tokens',
    named: true,
    text,
    start: first.start,
    end: last.end,
    parent: first.parent,
    children: tokens,
  };
}

export function parameterNames(fn: Tree | undefined): string[] {
  const list = field(fn, 'parameters', 'parameter');
  const parameters = list?.type === 'identifier' ? [list] : namedChildren(list);
  return parameters.flatMap((parameter) => {
    const names = parameter.children.filter(({ role }) => role === 'name' || role === 'pattern' || role === 'left');
    return names.length > 0 ? names.map(({ text }) => text) : [/^\{.*|\w+/s.exec(parameter.text)?.[0] ?? ''];
  });
}
