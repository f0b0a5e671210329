import { callOf } from '../tree/calls.ts';
import { contains, field, isFunction, isStatementList, selfAndAncestors, type Tree, walk } from '../tree/tree.ts';

const TABLE_NAME = /cases|tests|table|rows|examples|scenarios|samples|^(tt|tcs?|specs)$/i;
const TRANSPARENT_WRAPPER =
  /^(as_expression|satisfies_expression|composite_literal|expression_list|macro_invocation|reference_expression|arguments|argument_list)$/;

/** One more case in a table that drives a test, as opposed to one more item in an expected value. */
export function isTableRow(added: Tree): boolean {
  const list = added.parent;
  if (!list || /block|body|^decorated_definition$/.test(list.type)) return false;
  if (list.type === 'element_value_array_initializer') return true;
  const user = selfAndAncestors(list)
    .slice(1)
    .find(({ type }) => !TRANSPARENT_WRAPPER.test(type));
  if (!user) return false;
  if (takesRows(user)) return true;
  const name = field(user, 'name', 'left', 'pattern');
  const isGoTable = /^(\[.*?\]|map\[.*?\])struct/.test(field(list.parent, 'type')?.text ?? '');
  return name !== undefined && (isGoTable || TABLE_NAME.test(name.text)) && drivesTests(name);
}

function takesRows(node: Tree): boolean {
  return (
    /^(each|for|forEach|parametrize|expand)$/.test(callOf(node)?.name ?? '') || /^(for_|range_clause)/.test(node.type)
  );
}

/**
 * A list named `rows` could also be an expected value. It counts as a table if its file loops over it or never uses it.
 */
function drivesTests(name: Tree): boolean {
  const uses = walk(selfAndAncestors(name).at(-1)).filter(
    (node) =>
      node.type === 'identifier' &&
      node.text === name.text &&
      node.parent?.type !== 'export_specifier' &&
      !contains(name, node),
  );
  return uses.length === 0 || uses.some(feedsLoop);
}

function feedsLoop({ parent, role }: Tree): boolean {
  if (!parent || role === 'body' || isFunction(parent) || isStatementList(parent)) return false;
  return takesRows(parent) || feedsLoop(parent);
}

/** One more method, field or export of a helper. */
export function isNewMember(added: Tree): boolean {
  const list = added.parent;
  if (!list || /^(def __(eq|ne|bool|getattr\w*)__|def set_?up|@)/i.test(added.text)) return false;
  if (list.type === 'block') return list.parent?.type === 'class_definition';
  if (list.type === 'object') return /^(module\.exports|export default)\b/.test(list.parent?.text ?? '');
  return /^(class_body|export_clause|\w*declaration_list|var_spec_list|(const|var)_declaration)$/.test(list.type);
}
