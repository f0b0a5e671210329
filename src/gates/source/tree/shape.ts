import { numberOf, plainNumber, stringOf } from './literals.ts';
import { field, isStatementList, namedChildren, type Tree, walk, withoutParentheses } from './tree.ts';

const OPTIONAL_BRACES = /^(if_statement|else_clause|(for|for_in|while)_statement|closure_expression|match_arm)$/;
const IMPORT = /^(use_declaration|import_\w+)\(/;
const IMPORTED_NAMES = /^(use_list|named_imports|import_from_statement|import_spec_list)$/;
const SYNONYMS: Record<string, string> = { expression_list: 'tuple', pattern_list: 'tuple_pattern', let: 'const' };

/** Returns a canonical form of the code. It is equal for two nodes that differ only in formatting. */
export function shapeOf(node: Tree, omitted?: ReadonlySet<Tree>): string {
  if (omitted) return omitted.has(node) ? '…' : describe(node, omitted);
  node.shape ??= describe(node);
  return node.shape;
}

function describe(node: Tree, omitted?: ReadonlySet<Tree>): string {
  const literal = literalShape(node);
  if (literal !== undefined) return literal;
  const shapes = significantChildren(node).map((child) => shapeOf(child, omitted));
  const isImport = (shape: string) => IMPORT.test(shape) || IMPORTED_NAMES.test(node.type);
  const inner = shapes.some(isImport)
    ? [...shapes.filter(isImport).sort(), ...shapes.filter((shape) => !isImport(shape))]
    : shapes;
  const body = [...inner, ...expectedOutput(node)].join(' ');
  return isTransparent(node) ? body : `${SYNONYMS[node.type] ?? node.type}(${body})`;
}

/** Go compares what an example prints with its last comment, so that one is code. */
function expectedOutput({ type, text }: Tree): string[] {
  const output =
    type === 'function_declaration' ? /^func Example.*?\/\/\s*((unordered )?output:.*)/is.exec(text) : null;
  return output?.[1]?.split(/\s+/) ?? [];
}

function literalShape(node: Tree): string | undefined {
  const string = stringOf(node, (placeholder) =>
    `{${significantChildren(placeholder).map((part) => shapeOf(part))}}`.replaceAll('"', "'"),
  );
  if (string !== undefined) {
    if (/^(key|name|property)$/.test(node.role ?? '') && node.parent?.parent?.type !== 'dictionary') return string;
    // Formatters lay out tagged templates: tables, queries and markup.
    return prefixOf(node) + JSON.stringify(node.role === 'arguments' ? string.replace(/\s+/g, '') : string);
  }
  if (numberOf(node) !== undefined) return plainNumber(node.text);
  if (node.type === 'regex_flags') return [...node.text].sort().join('');
  if (node.type === 'jsx_text') return node.text.trim().replace(/\s+/g, ' ');
  return node.children.length === 0 && !isStatementList(node) ? (SYNONYMS[node.type] ?? node.text) : undefined;
}

/** `b` makes bytes of a string, and `r` changes what its backslashes mean. */
function prefixOf({ text }: Tree): string {
  const letters = /^[a-z]*/i.exec(text)?.[0].toLowerCase() ?? '';
  return (letters.includes('b') ? 'b' : '') + (letters.includes('r') && text.includes('\\') ? 'r' : '');
}

function isTransparent(node: Tree): boolean {
  if (/^(parenthesized_\w+|formal_parameters|required_parameter|union_type|expression_statement)$/.test(node.type)) {
    return true;
  }
  return isStatementList(node) && namedChildren(node).length === 1 && OPTIONAL_BRACES.test(node.parent?.type ?? '');
}

/** Leaves out docstrings, tests, and punctuation that the tree's structure already implies. */
export function significantChildren(node: Tree): Tree[] {
  return node.children.filter((child) => {
    if (child.named) return !child.isTest && !isLayout(child);
    if (child.type === ';') return node.type === 'token_tree' || node.type === 'array_expression';
    if (child.type === '|') return node.type !== 'union_type';
    return !/^[,(){}]$/.test(child.type);
  });
}

function isLayout(node: Tree): boolean {
  if (node.type === 'expression_statement')
    return node.children[0]?.type === 'string' && namedChildren(node).length === 1;
  if (node.type === 'jsx_text') return node.text.trim() === '';
  if (node.type === 'jsx_expression') return /^\{(['"]) \1\}$/.test(node.text);
  const isOptionalList = node.parent?.type === 'new_expression' || node.role === 'superclasses';
  return node.type === 'empty_statement' || (isOptionalList && node.text === '()');
}

/** The names and literals in a piece of code, in order. */
export function wordsOf(node: Tree | undefined): string[] {
  return walk(node)
    .filter(({ children }) => children.length === 0)
    .map(({ text }) => text);
}

const GROWING_LIST =
  /^(array|list|tuple|object|dictionary|literal_value|array_expression|array_initializer|element_value_array_initializer|export_clause|switch_body|match_block|expression_switch_statement|decorated_definition|(field_initializer|field_declaration|enum_variant|var_spec)_list|(const|var)_declaration)$/;

/**
 * Returns what `newer` adds to the lists in `older` (statements, rows, members), or undefined if anything else changed.
 */
export function additionsTo(older: Tree, newer: Tree): Tree[] | undefined {
  const before = withoutParentheses(older);
  const after = withoutParentheses(newer);
  if (shapeOf(before) === shapeOf(after)) return [];
  if (before.type !== after.type || literalShape(before) !== undefined) return undefined;
  const kept = significantChildren(before);
  const candidates = significantChildren(after);
  const mayGrow = isStatementList(after) || GROWING_LIST.test(after.type) || isRustTable(after);
  if (!mayGrow && kept.length !== candidates.length) return undefined;
  const added: Tree[] = [];
  let matched = 0;
  for (const candidate of candidates) {
    const original = kept[matched];
    const inner = original && additionsTo(original, candidate);
    if (inner) matched++;
    added.push(...(inner ?? [candidate]));
  }
  return matched === kept.length && added.length > 0 ? added : undefined;
}

function isRustTable(node: Tree): boolean {
  return node.type === 'token_tree' && field(node.parent, 'macro')?.text === 'vec';
}
