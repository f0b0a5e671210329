import { additionsTo } from '../../source/tree/shape.ts';
import { parts, type Tree } from '../../source/tree/tree.ts';
import { heaviest, Weight, weightOf } from './bare.ts';
import { type Unit, unitsIn } from './units.ts';

const STARTS_MAIN =
  /^(if (__name__ == .__main__.:|\([^{]{0,120}\)) \{? ?)?(raise SystemExit\(|(sys|process)\.exit(\(|Code = ))?(await )?main\([\w.,()[\]: ]*\)\)?;? ?\}?$/;

export function weightOfNew({ kind, node, name }: Unit): number {
  if (kind === 'export' || name === '_' || STARTS_MAIN.test(node.text.replace(/\s+/g, ' '))) return Weight.bare;
  if (kind === 'body' && isBoilerplate(name, node)) return Math.min(weightOf(node), Weight.value);
  if (kind === 'statement' && /^(throw|raise)_/.test(node.type)) return isScriptStub(node) ? Weight.bare : Weight.logic;
  if (kind !== 'value') return weightOf(node);
  // A constant or a default is part of a signature. A table or a computed value may be one, or the solution.
  const isScalar = !/[[({]|^\//.test(node.text) || name.endsWith(')') || /^[A-Z]\w*\[|^\w+\[[A-Za-z]/.test(node.text);
  if (isScalar) return Weight.bare;
  return /=>|\bfunction\b|\blambda\b|\bfunc\(/.test(node.text)
    ? weightOf(node)
    : Math.min(weightOf(node), Weight.value);
}

/** A new field or variant makes older code name it, with a zero value or a body that gives up. */
export function weightOfChange(before: Unit, after: Unit): number {
  if (after.kind === 'import') return Weight.value;
  if (after.kind === 'body' && weightOf(before.node) === Weight.bare) return weightOf(after.node);
  const additions = additionsTo(before.node, after.node);
  const isFilling = ({ type, text }: Tree) =>
    /^(pair|keyed_element|\w*field_initializer|match_arm|switch_case|shorthand_property_identifier)$/.test(type) ||
    /^(this|self)\.\w+ = /.test(text);
  return additions?.every(isFilling) ? heaviest(additions) : Weight.logic;
}

/** A module that throws on loading fails every test that imports it. A script has no other body to give up in. */
function isScriptStub(statement: Tree): boolean {
  return (
    /implemented/i.test(statement.text) &&
    unitsIn(statement.parent).every(({ kind, node }) => node === statement || kind === 'import')
  );
}

/** A one-line description of an error, or a constructor that only fills its fields. */
function isBoilerplate(name: string, body: Tree): boolean {
  const statements = parts(body);
  if (/(^|\.)(fmt|Error|String|toString|__(str|repr)__)$/.test(name)) return statements.length === 1;
  return (
    /\.(constructor|__init__)$/.test(name) &&
    statements.every(({ text }) => /^((this|self)\.#?\w+[^=\n]*= |super\b|""")/.test(text))
  );
}
