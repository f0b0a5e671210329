import { callsAlong } from './calls.ts';
import { stringOf } from './literals.ts';
import { field, namedChildren, type Tree, walk } from './tree.ts';

export interface Import {
  /** The local name; `*` for a wildcard, and empty where only the side effect is wanted. */
  name: string;
  source: string;
  /** Its name in the source. */
  original: string;
}

/** What a statement imports, name by name, or undefined if it is no import. */
export function importsOf(statement: Tree): Import[] | undefined {
  switch (statement.type) {
    case 'import_statement':
      return field(statement, 'source') ? javaScriptImports(statement) : pythonImports(statement);
    case 'import_from_statement':
    case 'future_import_statement':
      return pythonImports(statement);
    case 'import_declaration':
      return statement.text.endsWith(';')
        ? [pathImport(statement.text.replace(/^import\s+(static\s+)?|;$/g, ''))]
        : goImports(statement);
    case 'use_declaration':
      return rustImports(field(statement, 'argument'), '');
    case 'lexical_declaration':
    case 'variable_declaration':
      return requiredNames(statement);
    default:
      return undefined;
  }
}

function javaScriptImports(statement: Tree): Import[] {
  const source = stringOf(field(statement, 'source')) ?? '';
  const names = walk(statement, (node) => node.parent?.type !== 'import_specifier').flatMap((node) => {
    if (node.type === 'identifier') return [{ name: node.text, source, original: node.parent?.type ?? '' }];
    const original = node.type === 'import_specifier' ? field(node, 'name')?.text : undefined;
    return original ? [{ name: field(node, 'alias')?.text ?? original, source, original }] : [];
  });
  return names.length > 0 ? names : [{ name: '', source, original: '' }];
}

function requiredNames(statement: Tree): Import[] | undefined {
  const [declarator, ...others] = namedChildren(statement);
  const value = field(declarator, 'value');
  const [call, ...further] = callsAlong(value);
  const source = /^(require|import)$/.test(call?.name ?? '') ? stringOf(call?.args[0]) : undefined;
  if (source === undefined || others.length + further.length > 0) return undefined;
  const member = field(value, 'property')?.text ?? '';
  return namesIn(field(declarator, 'name')).map((name) => ({
    name: name.text,
    source,
    original: `${member}${field(name.parent, 'key')?.text ?? ''}` || name.text,
  }));
}

function pythonImports(statement: Tree): Import[] {
  const from = field(statement, 'module_name')?.text;
  return namedChildren(statement)
    .filter(({ role, type }) => role === 'name' || type === 'wildcard_import')
    .map((node) => {
      const original = (field(node, 'name') ?? node).text;
      return { name: field(node, 'alias')?.text ?? original.replace(/\..*/, ''), source: from ?? original, original };
    });
}

function goImports(statement: Tree): Import[] {
  return walk(statement)
    .filter(({ type }) => type === 'import_spec')
    .map((spec) => {
      const source = stringOf(field(spec, 'path')) ?? '';
      return { name: field(spec, 'name')?.text ?? source.replace(/^.*\//, ''), source, original: '' };
    });
}

function rustImports(node: Tree | undefined, prefix: string): Import[] {
  if (node?.type === 'use_list') return namedChildren(node).flatMap((part) => rustImports(part, prefix));
  if (node?.type === 'scoped_use_list')
    return rustImports(field(node, 'list'), `${prefix}${field(node, 'path')?.text}::`);
  const alias = field(node, 'alias')?.text;
  const found = pathImport(`${prefix}${(alias ? field(node, 'path') : node)?.text}`);
  return [{ ...found, name: alias ?? found.name }];
}

function pathImport(path: string): Import {
  const segments = path.split(/::|\./);
  const name = segments.pop() ?? '';
  return { name, source: segments.join('.'), original: name };
}

/** The names that a statement defines or assigns in its scope. */
export function namesDefinedBy(statement: Tree): string[] {
  const inner = field(statement, 'declaration', 'definition');
  if (inner) return namesDefinedBy(inner);
  const target =
    field(statement, 'name') ?? (/^assignment/.test(statement.type) ? field(statement, 'left') : undefined);
  if (target) return field(statement, 'receiver') ? [] : namesIn(target).map(({ text }) => text);
  const isGroup = /^((lexical|variable|var|const|type|field)_declaration|expression_statement|var_spec_list)$/;
  return isGroup.test(statement.type) ? namedChildren(statement).filter(isBinder).flatMap(namesDefinedBy) : [];
}

function isBinder({ type }: Tree): boolean {
  return /declarator$|_spec(_list)?$|^assignment/.test(type);
}

function namesIn(pattern: Tree | undefined): Tree[] {
  if (!pattern || /^(member_expression|attribute|subscript\w*)$/.test(pattern.type)) return [];
  return walk(pattern, ({ role }) => role !== 'key' && role !== 'right').filter(({ type }) =>
    /identifier(_pattern)?$/.test(type),
  );
}
