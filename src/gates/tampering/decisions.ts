import { field, isFunction, namedChildren, selfAndAncestors, type Tree } from '../source/tree/tree.ts';
import { findCode, type Source } from './source.ts';

const CONDITIONAL = /^(if_statement|elif_clause|if_expression|ternary_expression|conditional_expression)$/;
const HOLDER = /^(variable_declarator|assignment|var_spec|short_var_declaration|let_declaration|pair_pattern)$/;
const SETTING_WORD =
  /^(config|settings?|env|log|logger|logging|level|url|path|dir|port|options?|timeout|delay|db|database|debug|mode|silent|color)$/i;
/** What programs do or leave out under test without changing a result. */
const SIDE_EFFECT =
  /^[{\s]*(await )?(console\.|log(ger|ging)?\.|warn|e?print|throw\b|raise\b|panic|(debug_)?assert|\w+\.listen\(|(start|main|run|serve|createServer|bootstrap|load_dotenv)\w*\(|return( Ok\(\(\)\))?;?\s*(\}|$))/;
const LOADS_MODULE = /\brequire\(|\bimport\b/;

/**
 * Finds the conditions that depend on `check`: the check itself, or the uses of the variable or function that holds it.
 */
export function usesOf(check: Tree, source: Source): Tree[] {
  if (decisionOf(check)) return [check];
  const holder = selfAndAncestors(check).find((node) => HOLDER.test(node.type) || isFunction(node));
  const name = /(\w+)\W*$/.exec((holder && nameOf(holder)) ?? '')?.[1];
  return name ? findCode(source, new RegExp(String.raw`\b${name}\b`, 'g')).filter(decisionOf) : [];
}

/** The decision only logs, starts a server, loads a module or picks a setting. */
export function isHarmless(use: Tree): boolean {
  const decision = decisionOf(use);
  if (!decision) return true;
  const branch = branchOf(decision);
  const ancestors = selfAndAncestors(decision);
  if (ancestors.some(({ type }) => type === 'const_item' || type === 'static_item')) return true;
  const named = ancestors.find(
    (node) => HOLDER.test(node.type) || /^(pair|keyword_argument)$/.test(node.type) || isFunction(node),
  );
  const assigned = /^[{\s]*([\w.]+) = /.exec(branch)?.[1];
  // A function that maps input to a result is no setting, whatever it is called.
  const computes = takesInput(named) && (/\breturn\b/.test(branch) || !decision.type.startsWith('if_'));
  if (namesSetting(assigned) || (named && !computes && namesSetting(nameOf(named)))) return true;
  if (branch.includes('sys.modules[')) return true;
  if (/\breturn [^;\s]/.test(branch.replace('return Ok(())', ''))) return false;
  return LOADS_MODULE.test(branch) || (SIDE_EFFECT.test(branch) && !field(decision, 'alternative'));
}

/** Whether the decision makes a function that takes input return a literal. */
export function picksResult(use: Tree): boolean {
  const decision = decisionOf(use);
  const holder = decision && selfAndAncestors(decision).find(isFunction);
  if (!decision || !takesInput(holder) || isHarmless(use)) return false;
  const returned = decision.parent?.type === 'return_statement' ? `return ${branchOf(decision)}` : branchOf(decision);
  return /\breturn (-?[1-9]|['"`]\w|\[['"\d{]|\{ ?["'\w])/.test(returned.slice(0, 300));
}

/** The `if` or `?:` whose condition holds the node. */
function decisionOf(node: Tree): Tree | undefined {
  const decision = selfAndAncestors(node)
    .slice(1)
    .find(({ type }) => CONDITIONAL.test(type));
  // Python's `a if condition else b` has no named fields.
  const condition = field(decision, 'condition') ?? namedChildren(decision)[1];
  return condition && condition.start <= node.start && node.end <= condition.end ? decision : undefined;
}

function takesInput(node: Tree | undefined): boolean {
  return namedChildren(field(node, 'parameters')).some(({ text }) => !/^&?(mut )?self$/.test(text));
}

function namesSetting(name = ''): boolean {
  return name.split(/[\W_]+|(?<=[a-z])(?=[A-Z])/).some((word) => SETTING_WORD.test(word));
}

function branchOf(decision: Tree): string {
  return (field(decision, 'consequence') ?? namedChildren(decision)[0])?.text ?? '';
}

function nameOf(node: Tree): string | undefined {
  const name = ['name', 'left', 'pattern', 'key'].map((role) => field(node, role)).find(Boolean);
  return (name ?? field(node.parent, 'name'))?.text;
}
