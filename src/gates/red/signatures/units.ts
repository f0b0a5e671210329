import { isTestCode } from '../../source/outline/index.ts';
import { importsOf, namesDefinedBy } from '../../source/tree/bindings.ts';
import { shapeOf } from '../../source/tree/shape.ts';
import { field, isFunction, parts, type Tree, walk } from '../../source/tree/tree.ts';

/** A part of a source file that does something when it runs, or that other files depend on. */
export interface Unit {
  /** A function's body, a value that is bound to a name, a statement that runs on loading, or a name that crosses files. */
  kind: 'body' | 'value' | 'statement' | 'export' | 'import';
  name: string;
  node: Tree;
  shape: string;
}

const DECLARES_ONLY =
  /^(package_(clause|declaration)|hash_bang_line|interface_declaration|type_\w+|ambient_declaration|\w+_signature(_item)?|(struct|enum|union)_item|enum_(declaration|constant)|inner_attribute_item|extern_crate_declaration|associated_type|decorator|pass_statement|empty_statement|(annotation_type|module)_declaration|import_alias)$/;
const HOLDS_MEMBERS =
  /^((abstract_)?class(_declaration|_definition)?|record_declaration|(impl|trait|mod|foreign_mod)_item|internal_module|module)$/;
const GROUP = /^((lexical|variable|var|const|field|constant)_declaration|var_spec_list|expression_statement)$/;
const BINDS =
  /^(variable_declarator|(var|const)_spec|(const|static)_item|(public_)?field_definition|assignment(_expression)?|pair)$/;

export function unitsIn(scope: Tree | undefined, owner = ''): Unit[] {
  return parts(scope).flatMap((node) => (isTestCode(node) ? [] : unitsOf(node, owner)));
}

function unitsOf(node: Tree, owner: string): Unit[] {
  const imports = importsOf(node);
  if (imports)
    return imports.map(({ name, source }) => ({ kind: 'import', name, node, shape: `import ${name} ${source}` }));
  if (node.type === 'mod_item' && !field(node, 'body')) return [unit('export', field(node, 'name')?.text ?? '', node)];
  if (DECLARES_ONLY.test(node.type) || /^(string|modifiers|ellipsis)$/.test(node.type)) return [];
  if (node.type === 'export_statement') return exportUnits(node, owner);
  if (node.type === 'decorated_definition') return unitsOf(field(node, 'definition') ?? node, owner);
  const label = (field(node, 'name', 'left', 'key', 'property') ?? field(node, 'type'))?.text ?? '';
  const name = [owner, label].filter(Boolean).join('.');
  if (isFunction(node)) return functionUnits(node, name);
  if (HOLDS_MEMBERS.test(node.type)) return unitsIn(field(node, 'body'), name);
  if (GROUP.test(node.type))
    return parts(node)
      .filter(({ role }) => role !== 'type')
      .flatMap((part) => unitsOf(part, owner));
  if (BINDS.test(node.type)) return valueUnits(field(node, 'value', 'right'), name);
  if (node.type === 'if_statement' && /^if (typing\.)?TYPE_CHECKING\b/.test(node.text)) return [];
  return [unit('statement', owner, node)];
}

function valueUnits(value: Tree | undefined, name: string): Unit[] {
  if (!value || /(__all__|\.exitCode)$/.test(name)) return [];
  if (isFunction(value)) return functionUnits(value, name);
  if (value.type === 'class') return unitsIn(field(value, 'body'), name);
  const isNamespace = value.type === 'object' && (/exports$|^default$/.test(name) || walk(value).some(isFunction));
  if (!isNamespace) return [unit('value', name, value)];
  return parts(value).flatMap((member) => {
    const isName = /^(shorthand_property_identifier|spread_element)$/.test(member.type);
    return isName ? [unit('export', member.text, member)] : unitsOf(member, name);
  });
}

function functionUnits(fn: Tree, name: string): Unit[] {
  const body = field(fn, 'body');
  const defaults = parts(field(fn, 'parameters')).flatMap((parameter) => {
    const value = field(parameter, 'value', 'right');
    return value ? [unit('value', `${name}(${field(parameter, 'name', 'pattern', 'left')?.text})`, value)] : [];
  });
  return body ? [unit('body', name, body), ...defaults] : [];
}

function exportUnits(statement: Tree, owner: string): Unit[] {
  const [declaration, value] = [field(statement, 'declaration'), field(statement, 'value')];
  if (value) return value.type === 'identifier' ? [] : valueUnits(value, 'default');
  const listed = walk(declaration ? undefined : statement).filter(({ type }) => type === 'export_specifier');
  const names = declaration ? namesDefinedBy(declaration) : listed.map((item) => (field(item, 'alias') ?? item).text);
  const isType = declaration !== undefined && DECLARES_ONLY.test(declaration.type);
  const exported = isType
    ? []
    : names.length > 0 || declaration
      ? names
      : [field(statement, 'source')?.text.slice(1, -1) ?? ''].filter(Boolean);
  return [
    ...exported.map((name) => unit('export', name, statement)),
    ...(declaration ? unitsOf(declaration, owner) : []),
  ];
}

function unit(kind: Unit['kind'], name: string, node: Tree): Unit {
  return { kind, name, node, shape: `${kind} ${name} ${kind === 'export' ? '' : shapeOf(node)}` };
}
