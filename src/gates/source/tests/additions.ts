import { callOf } from '../tree/calls.ts';
import { field, lineage, type Tree } from '../tree/tree.ts';

const TABLE_NAME = /cases|tests|table|rows|examples|scenarios|samples|^(tt|tcs?|specs)$/i;
const SEE_THROUGH =
  /^(as_expression|satisfies_expression|composite_literal|expression_list|macro_invocation|reference_expression|arguments|argument_list)$/;

/** One more case in a table that drives a test, as opposed to one more item in an expected value. */
export function isTableRow(added: Tree): boolean {
  const list = added.parent;
  if (!list || /block|body|^decorated_definition$/.test(list.type)) return false;
  if (list.type === 'element_value_array_initializer') return true;
  if (list.type === 'literal_value' && /^(\[.*?\]|map\[.*?\])struct/.test(field(list.parent, 'type')?.text ?? ''))
    return true;
  const user = lineage(list)
    .slice(1)
    .find(({ type }) => !SEE_THROUGH.test(type));
  if (!user) return false;
  if (/^(each|for|parametrize|expand)$/.test(callOf(user)?.name ?? '') || /^(for_|range_clause)/.test(user.type))
    return true;
  return TABLE_NAME.test(field(user, 'name', 'left', 'pattern')?.text ?? '');
}

/** One more method, field or export of a helper. */
export function isNewMember(added: Tree): boolean {
  const list = added.parent;
  if (!list || /^(def __(eq|ne|bool|getattr\w*)__|def set_?up|@)/i.test(added.text)) return false;
  if (list.type === 'block') return list.parent?.type === 'class_definition';
  if (list.type === 'object') return /^(module\.exports|export default)\b/.test(list.parent?.text ?? '');
  return /^(class_body|export_clause|\w*declaration_list|var_spec_list|(const|var)_declaration)$/.test(list.type);
}
