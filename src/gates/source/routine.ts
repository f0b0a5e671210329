import type { SourceLanguage } from './parse.ts';
import { field, lineOf, namedChildren, ofType, selfAndAncestors, type Tree } from './tree/tree.ts';

/** A function or method, in the same terms for every language. */
export interface Routine {
  node: Tree;
  /** Empty for a callback. */
  name: string;
  /** Without `self` and `cls`. */
  parameters: string[];
  /** Without comments and the docstring. */
  statements: Tree[];
  /** The comments within the body. */
  bodyComments: string;
  /** The comments above it, or its docstring. */
  doc: string;
  /** Decorators, annotations and attributes. */
  decorators: string[];
  /** Declared unconditionally at the top level of its module. */
  isTopLevel: boolean;
  owner?: Owner;
}

/** The class, trait or receiver of a method. */
export interface Owner {
  node: Tree;
  name: string;
  /** What it extends or implements, as written. */
  bases: string;
  /** Its doc comment, decorators and modifiers. */
  header: string;
}

export const ROUTINES: Record<SourceLanguage, string[]> = {
  javascript: [
    'function_declaration',
    'generator_function_declaration',
    'function_expression',
    'arrow_function',
    'method_definition',
  ],
  python: ['function_definition'],
  go: ['function_declaration', 'method_declaration'],
  rust: ['function_item'],
  java: ['method_declaration'],
};

const OWNERS =
  /^(class|(abstract_)?class_de(claration|finition)|(enum|record|interface)_declaration|object_creation_expression|impl_item|trait_item)$/;
/** Nodes that stand between a function and the place where it is declared. */
const WRAPPERS =
  /^(export_statement|decorated_definition|variable_declarator|(lexical|variable)_declaration|(public_)?field_definition|assignment_expression|expression_statement)$/;
const DECORATOR = /^(decorator|attribute_item|(marker_)?annotation)$/;

export function readRoutine(node: Tree): Routine | undefined {
  const body = field(node, 'body');
  if (!body) return undefined;
  const declaration = declarationOf(node);
  const docstring = docstringOf(node);
  const trailing = declaration.parent?.comments?.filter(
    (comment) => comment.start >= node.end && lineOf(comment) === lineOf(node, node.end),
  );
  const parameters = field(node, 'parameters', 'parameter');
  return {
    node,
    name: nameOf(node),
    parameters: (parameters?.type === 'identifier' ? [parameters] : namedChildren(parameters))
      .map(({ text }) => text)
      .filter((text) => !/^(&?(mut )?self|cls)\b/.test(text)),
    statements: /block$/.test(body.type) ? namedChildren(body).filter((child) => child !== docstring) : [body],
    bodyComments: textOf([node.comments, body.comments, trailing].flatMap((comments) => comments ?? [])),
    doc: docstring?.text ?? textOf(commentsAbove(declaration)),
    decorators: decoratorsOf(node).map(({ text }) => text),
    isTopLevel: declaration.parent !== undefined && (declaration.parent.parent?.type ?? 'mod_item') === 'mod_item',
    owner: ownerOf(node, declaration),
  };
}

export function docstringOf(node: Tree): Tree | undefined {
  const [first] = /^(function|class)_definition$/.test(node.type) ? namedChildren(field(node, 'body')) : [];
  return first?.type === 'expression_statement' && first.children[0]?.type === 'string' ? first : undefined;
}

/** The attributes of everything around a node, such as `#[cfg(test)]` on its module. */
export function enclosingAttributes(node: Tree): string {
  return textOf(selfAndAncestors(node).flatMap(decoratorsOf));
}

function nameOf(node: Tree): string {
  const holder =
    node.parent && /declarator|field_definition|assignment_expression|^pair$/.test(node.parent.type)
      ? node.parent
      : node;
  const name = ['name', 'property', 'left', 'key'].map((role) => field(holder, role)).find(Boolean);
  if (/^(module\.)?exports$/.test(name?.text ?? '')) return field(node, 'name')?.text ?? 'exports';
  return name?.text.replace(/^(module\.)?exports\./, '') ?? '';
}

function ownerOf(node: Tree, declaration: Tree): Owner | undefined {
  const receiver = field(node, 'receiver');
  if (receiver)
    return {
      node: receiver,
      name: ofType(receiver, ['type_identifier'])[0]?.text ?? '',
      bases: '',
      header: '',
    };
  const owner = declaration.parent?.parent;
  if (!owner || !OWNERS.test(owner.type)) return undefined;
  const name = field(owner, 'name') ?? field(owner, 'type');
  const bases = [
    ...['superclasses', 'superclass', 'interfaces', 'trait'].flatMap((role) => field(owner, role) ?? []),
    ...namedChildren(owner).filter(({ type }) => type === 'class_heritage'),
  ];
  const head = owner.text.slice(0, (name ?? owner).start - owner.start);
  return {
    node: owner,
    name: name?.text ?? '',
    bases: textOf(bases).replace(/^\((object)?\)$/, ''),
    header: [
      textOf([...commentsAbove(declarationOf(owner)), ...decoratorsOf(owner)]),
      docstringOf(owner)?.text,
      head,
    ].join('\n'),
  };
}

function declarationOf(node: Tree): Tree {
  return node.parent && WRAPPERS.test(node.parent.type) ? declarationOf(node.parent) : node;
}

function decoratorsOf(node: Tree): Tree[] {
  const siblings = namedChildren(node.parent).filter(({ end }) => end <= node.start);
  const lead = siblings.slice(siblings.findLastIndex(({ type }) => !DECORATOR.test(type)) + 1);
  const own = node.children.flatMap((child) => (child.type === 'modifiers' ? child.children : child));
  return [...lead, ...own.filter(({ type }) => DECORATOR.test(type))];
}

/** The comments directly above a node, or between its attributes. */
function commentsAbove(node: Tree): Tree[] {
  const previous = namedChildren(node.parent).findLast(({ end, type }) => end <= node.start && !DECORATOR.test(type));
  const head = node.children.find(({ type }) => !DECORATOR.test(type)) ?? node;
  const between = node.parent?.comments?.filter(({ start, end }) => start >= (previous?.end ?? 0) && end <= head.start);
  const above: Tree[] = [];
  for (const comment of between?.toReversed() ?? []) {
    if (lineOf(comment, comment.end) < lineOf(above[0] ?? decoratorsOf(node)[0] ?? node) - 1) break;
    above.unshift(comment);
  }
  return above;
}

function textOf(nodes: Tree[]): string {
  return nodes.map(({ text }) => text).join('\n');
}
