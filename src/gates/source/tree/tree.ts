import type { Node, TreeCursor } from 'web-tree-sitter';
import { lineFinder } from '../lines.ts';
import { type SourceLanguage, withSyntax } from '../parse.ts';

export const BRANCH =
  /^(if|elif|else|for|while|(expression_|type_)?switch|match|catch|except|ternary|conditional|binary|boolean)_|_case$/;
const FUNCTION =
  /^((generator_)?function(_declaration|_expression|_definition|_item)?|arrow_function|method_de(finition|claration)|lambda(_expression)?|func_literal|closure_expression|(compact_)?constructor_declaration)$/;
/** Deeper code is kept as text, so that no walk overflows the stack. */
const MAX_DEPTH = 400;

/** A syntax node as plain data. It outlives the parser, so two versions can be compared. */
export interface Tree {
  type: string;
  /** Its role in its parent, such as `body`. */
  role?: string;
  named: boolean;
  text: string;
  start: number;
  end: number;
  parent?: Tree;
  children: Tree[];
  /** Kept apart from its children, so that they are no part of its shape. */
  comments?: Tree[];
  /** A test is no part of the shape of what encloses it. */
  isTest?: boolean;
  /** The cached result of `shapeOf`. */
  shape?: string;
}

interface ParsedFile {
  root: Tree;
  language: SourceLanguage;
  errorLine?: number;
}

export function parseTree(path: string, text: string): Promise<ParsedFile | undefined> {
  return withSyntax(path, text, (root, language) => {
    const cursor = root.walk();
    try {
      const whole = Object.assign(copy(cursor, text, 0), { text, start: 0, end: text.length });
      return { root: whole, language, errorLine: root.hasError ? firstError(root).startPosition.row + 1 : undefined };
    } finally {
      cursor.delete();
    }
  });
}

function firstError(node: Node): Node {
  const broken = node.children.find((child) => child?.hasError || child?.isMissing);
  return broken ? firstError(broken) : node;
}

function copy(cursor: TreeCursor, source: string, depth: number): Tree {
  const { nodeType: type, nodeIsNamed: named, startIndex: start, endIndex: end } = cursor;
  const role = cursor.currentFieldName ?? undefined;
  const node: Tree = { type, role, named, text: source.slice(start, end), start, end, parent: undefined, children: [] };
  if (!named || depth > MAX_DEPTH || !cursor.gotoFirstChild()) return node;
  const comments: Tree[] = [];
  let attributes: Tree[] = [];
  do {
    const child = copy(cursor, source, depth + 1);
    if (child.type === 'line_continuation') continue;
    if (/^(line_|block_)?comment$/.test(child.type)) comments.push(child);
    else if (child.type === 'attribute_item') attributes.push(child);
    else if (child.type === 'statement_list') {
      node.children = node.children.concat(child.children);
      comments.push(...(child.comments ?? []));
    } else {
      node.children.push(withAttributes(child, attributes, source));
      attributes = [];
    }
  } while (cursor.gotoNextSibling());
  cursor.gotoParent();
  if (comments.length > 0) node.comments = comments;
  for (const child of [...node.children, ...comments]) child.parent = node;
  return node;
}

/** Rust's grammar puts attributes beside their item. Inside it, they move and vanish with it. */
function withAttributes(item: Tree, attributes: Tree[], source: string): Tree {
  if (!attributes[0]) return item;
  for (const attribute of attributes) attribute.parent = item;
  item.children.unshift(...attributes);
  item.start = attributes[0].start;
  item.text = source.slice(item.start, item.end);
  return item;
}

export function field(node: Tree | undefined, ...roles: string[]): Tree | undefined {
  return node?.children.find(({ role }) => role !== undefined && roles.includes(role));
}

export function namedChildren(node: Tree | undefined): Tree[] {
  return node?.children.filter(({ named }) => named) ?? [];
}

/** The named nodes from `node` down, in source order. A subtree is skipped if `enter` returns false for its root. */
export function walk(node: Tree | undefined, enter?: (node: Tree) => boolean): Tree[] {
  const found: Tree[] = [];
  const visit = (current: Tree) => {
    found.push(current);
    for (const child of current.children) if (child.named && (enter?.(child) ?? true)) visit(child);
  };
  if (node) visit(node);
  return found;
}

/** `node` and what encloses it, innermost first, up to but without `limit`. */
export function selfAndAncestors(node: Tree, limit?: Tree): Tree[] {
  const found: Tree[] = [];
  for (let current: Tree | undefined = node; current && current !== limit; current = current.parent) {
    found.push(current);
  }
  return found;
}

const lineFinders = new WeakMap<Tree, (offset: number) => number>();

export function lineOf(node: Tree, offset = node.start): number {
  const root = selfAndAncestors(node).at(-1) ?? node;
  const lineAt = lineFinders.get(root) ?? lineFinder(root.text);
  lineFinders.set(root, lineAt);
  return lineAt(offset);
}

export function ofType(node: Tree, types: string[]): Tree[] {
  return walk(node).filter(({ type }) => types.includes(type));
}

export function contains(outer: Tree, inner: { start: number; end: number }): boolean {
  return outer.start <= inner.start && inner.end <= outer.end;
}

export function isOnlyMention(name: Tree, scope: Tree): boolean {
  return scope.text.indexOf(name.text) === scope.text.lastIndexOf(name.text);
}

export function isFunction(node: Tree | undefined): boolean {
  return node?.named === true && FUNCTION.test(node.type);
}

const STATEMENT_LIST =
  /^(program|module|source_file|statement_block|block|declaration_list|(class|constructor|interface)_body)$/;

export function isStatementList(node: Tree | undefined): boolean {
  return node !== undefined && STATEMENT_LIST.test(node.type);
}

export function withoutParentheses(node: Tree): Tree {
  const inner = /^parenthesized_(expression|type)$/.test(node.type) ? namedChildren(node)[0] : undefined;
  return inner ? withoutParentheses(inner) : node;
}
