import { COMMENTS, type SourceLanguage, type SyntaxNode } from './parse.ts';

/** A function or method, in the same terms for every language. */
export interface Routine {
  node: SyntaxNode;
  /** Empty for a callback. */
  name: string;
  /** Without `self` and its like. */
  parameters: string[];
  /** Without comments and the docstring. */
  statements: SyntaxNode[];
  /** The comments within the body. */
  remarks: string;
  /** The comments above it, or its docstring. */
  doc: string;
  /** Decorators, annotations and attributes. */
  marks: string[];
  /** Stands at the top of its module, under no condition. */
  isTopLevel: boolean;
  owner?: Owner;
}

/** The class, trait or receiver of a method. */
export interface Owner {
  node: SyntaxNode;
  name: string;
  /** What it extends or implements, as written. */
  bases: string;
  /** Its doc comment, decorators and modifiers. */
  preface: string;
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
const MARKS = /^(decorator|attribute_item|(marker_)?annotation)$/;

export function readRoutine(node: SyntaxNode): Routine | undefined {
  const body = node.childForFieldName('body');
  if (!body) return undefined;
  const declaration = declarationOf(node);
  const isBlock = /block$/.test(body.type);
  const children = isBlock
    ? body.namedChildren.flatMap((child) => (child.type === 'statement_list' ? child.namedChildren : child))
    : [body];
  const docstring = docstringOf(node);
  const parameters = node.childForFieldName('parameters') ?? node.childForFieldName('parameter');
  const trailing = declaration.nextSibling?.startPosition.row === node.endPosition.row ? [declaration.nextSibling] : [];
  return {
    node,
    name: nameOf(node),
    parameters: (parameters?.type === 'identifier' ? [parameters] : (parameters?.namedChildren ?? []))
      .filter((parameter) => !isComment(parameter))
      .map(({ text }) => text)
      .filter((text) => !/^(&?(mut )?self|cls)\b/.test(text)),
    statements: children.filter((child) => !isComment(child) && child.id !== docstring?.id),
    remarks: textOf([...node.children, ...children, ...trailing].filter(isComment)),
    doc: docstring?.text ?? textOf(leadOf(declaration).filter(isComment)),
    marks: marksOf(node).map(({ text }) => text),
    isTopLevel: isModule(declaration.parent),
    owner: ownerOf(node, declaration),
  };
}

export function docstringOf(node: SyntaxNode): SyntaxNode | undefined {
  if (!/^(function|class)_definition$/.test(node.type)) return undefined;
  const first = node.childForFieldName('body')?.namedChildren.find((child) => !isComment(child));
  return first?.type === 'expression_statement' && first.firstChild?.type === 'string' ? first : undefined;
}

/** The attributes of everything around a node, such as `#[cfg(test)]` on its module. */
export function enclosingMarks(node: SyntaxNode): string {
  return textOf(leadOf(node).filter(({ type }) => MARKS.test(type))) + (node.parent ? enclosingMarks(node.parent) : '');
}

function nameOf(node: SyntaxNode): string {
  const holder =
    node.parent && /declarator|field_definition|assignment_expression|^pair$/.test(node.parent.type)
      ? node.parent
      : node;
  const name = ['name', 'property', 'left', 'key'].map((field) => holder.childForFieldName(field)).find(Boolean);
  if (/^(module\.)?exports$/.test(name?.text ?? '')) return node.childForFieldName('name')?.text ?? 'exports';
  return name?.text.replace(/^(module\.)?exports\./, '') ?? '';
}

function ownerOf(node: SyntaxNode, declaration: SyntaxNode): Owner | undefined {
  const receiver = node.childForFieldName('receiver');
  if (receiver)
    return {
      node: receiver,
      name: receiver.descendantsOfType('type_identifier')[0]?.text ?? '',
      bases: '',
      preface: '',
    };
  const owner = declaration.parent?.parent;
  if (!owner || !OWNERS.test(owner.type)) return undefined;
  const name = owner.childForFieldName('name') ?? owner.childForFieldName('type');
  const bases = [
    ...['superclasses', 'superclass', 'interfaces', 'trait'].flatMap((field) => owner.childForFieldName(field) ?? []),
    ...owner.namedChildren.filter(({ type }) => type === 'class_heritage'),
  ];
  const head = owner.text.slice(0, (name ?? owner).startIndex - owner.startIndex);
  return {
    node: owner,
    name: name?.text ?? '',
    bases: textOf(bases).replace(/^\((object)?\)$/, ''),
    preface: [textOf(leadOf(declarationOf(owner))), docstringOf(owner)?.text, head].join('\n'),
  };
}

function declarationOf(node: SyntaxNode): SyntaxNode {
  return node.parent && WRAPPERS.test(node.parent.type) ? declarationOf(node.parent) : node;
}

function marksOf(node: SyntaxNode): SyntaxNode[] {
  const modifiers = node.children.filter(({ type }) => type === 'modifiers').flatMap(({ children }) => children);
  return [...leadOf(node), ...node.children, ...modifiers].filter(({ type }) => MARKS.test(type));
}

/** The comments and marks that stand right above a node. */
function leadOf(node: SyntaxNode): SyntaxNode[] {
  const lead: SyntaxNode[] = [];
  for (let at = node.previousNamedSibling; at && (isComment(at) || MARKS.test(at.type)); at = at.previousNamedSibling) {
    if (isComment(at) && at.endPosition.row < (lead[0] ?? node).startPosition.row - 1) break;
    lead.unshift(at);
  }
  return lead;
}

function isModule(node: SyntaxNode | null): boolean {
  return node !== null && (node.parent === null || node.parent.type === 'mod_item');
}

function isComment({ type }: SyntaxNode): boolean {
  return COMMENTS.includes(type);
}

function textOf(nodes: SyntaxNode[]): string {
  return nodes.map(({ text }) => text).join('\n');
}
