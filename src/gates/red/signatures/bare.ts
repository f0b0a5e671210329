import { importsOf } from '../../source/tree/bindings.ts';
import { callOf } from '../../source/tree/calls.ts';
import { numberOf, stringOf } from '../../source/tree/literals.ts';
import { field, isFunction, isStatementList, parts, type Tree, walk } from '../../source/tree/tree.ts';

/** How much of a solution a piece of code may be: none, a value that could be an answer, or behaviour. */
export const Weight = { bare: 0, value: 1, logic: 2 } as const;

const EMPTY_VALUE =
  /^(null|None|nil|undefined|[fF]alse|NaN|-1|NotImplemented|\.\.\.|\(\)|void 0|this|self|Self|iota|PhantomData|\w+::(default|None))$/;
const GIVES_UP =
  /^(todo!|unimplemented!|panic!?|unreachable!|bail!|anyhow!|Err|reject|Errorf|not_?implemented|unimplemented|todo)$/i;
const SAYS_UNFINISHED = /(not[ _]?(yet )?|un)implemented|\(501\b/i;
const MAKES_NOTHING =
  /^(Ok|Some|resolve|new|New|default|make|from|into|to_string|to_owned|empty\w*|of|list|dict|set|tuple|frozenset|str|freeze|super|__init__|field|auto|Symbol|TypeVar|NewType|namedtuple|getLogger|vec!|Decimal|float|Promise)$/;
const CONTAINER =
  /^(array|list|tuple|set|object|dictionary|expression_list|(array|tuple)_expression|literal_value|literal_element|field_initializer_list|shorthand_field_initializer|parenthesized_expression|expression_statement|return_(statement|expression)|await_expression|reference_expression|jsx_(element|opening_element|closing_element|self_closing_element)|yield\w*)$/;
const NOTHING = /^(pass_statement|empty_statement|throw_statement|raise_statement|attribute_item|mutable_specifier)$/;

export function heaviest(nodes: (Tree | undefined)[]): number {
  return nodes.reduce((most, node) => Math.max(most, weightOf(node)), Weight.bare as number);
}

/** Bare code throws, returns a zero value, or stores its arguments. */
export function weightOf(node: Tree | undefined): number {
  if (!node || NOTHING.test(node.type) || EMPTY_VALUE.test(node.text) || importsOf(node)) return Weight.bare;
  const string = stringOf(node);
  if (string !== undefined) {
    if (parts(node).some(({ type }) => /substitution|interpolation/.test(type))) return Weight.logic;
    return string === '' ||
      /^(expression_statement|assignment_expression)$/.test(node.parent?.type ?? '') ||
      /implemented|^todo$|Error$/i.test(string)
      ? Weight.bare
      : Weight.value;
  }
  const number = numberOf(node);
  if (number !== undefined) return number === 0 || node.text === '0n' ? Weight.bare : Weight.value;
  if (isStatementList(node) || CONTAINER.test(node.type)) return heaviest(parts(node));
  if (isFunction(node)) return weightOf(field(node, 'body'));
  if (/^(\w*identifier|member_expression|attribute|(selector|field)_expression|field_access)$/.test(node.type))
    return weightOfName(node);
  if (/^(true|boolean_literal|regex|jsx_text|\w+_literal)$/.test(node.type) && node.type !== 'composite_literal')
    return Weight.value;
  return weightOfCall(node) ?? weightOfCompound(node);
}

/** Handing back an argument or a field may be all that a getter does. */
function weightOfName(name: Tree): number {
  if (name.text.includes('(')) return Weight.logic;
  const holder = name.parent?.type === 'expression_list' ? name.parent.parent : name.parent;
  const isResult = /^return_|^block$|^arrow_function$/.test(holder?.type ?? '');
  return isResult && !/^(err|zero)|implemented/i.test(name.text) ? Weight.value : Weight.bare;
}

function weightOfCall(node: Tree): number | undefined {
  const call = callOf(node);
  if (!call) return undefined;
  if (GIVES_UP.test(call.name) || call.chain.join('.') === 'errors.New') return Weight.bare;
  if (/^(TypeVar|NewType|namedtuple|getLogger|Symbol|make|super|__init__)$/.test(call.name)) return Weight.bare;
  if (/^(_?exit|Exit)$/.test(call.name) && call.args.every((arg) => numberOf(arg) !== undefined)) return Weight.bare;
  if (SAYS_UNFINISHED.test(node.text) && !walk(node).some(isFunction)) return Weight.bare;
  const isConstructor = /^[A-Z]\w*$/.test(call.name) && call.chain.length === 1;
  if (/\)\s*\./.test(node.text)) return Weight.logic;
  if (MAKES_NOTHING.test(call.name) || isConstructor) return weightOfArguments(call.args);
  // `time.Duration(0)` is a zero value, and looks like any other call.
  return call.args.length === 1 && /^(0|""|nil)$/.test(call.args[0]?.text ?? '') ? Weight.value : Weight.logic;
}

function weightOfArguments(args: Tree[]): number {
  return Math.max(
    heaviest(args),
    args.some(({ type }) => type === 'identifier') && !args.every(({ text }) => EMPTY_VALUE.test(text))
      ? Weight.value
      : Weight.bare,
  );
}

function weightOfCompound(node: Tree): number {
  switch (node.type) {
    case 'new_expression':
    case 'object_creation_expression':
      return /Error|Exception/.test(field(node, 'constructor', 'type')?.text ?? '')
        ? Weight.bare
        : weightOfArguments(parts(field(node, 'arguments')));
    case 'explicit_constructor_invocation':
      return Weight.bare;
    case 'composite_literal':
    case 'struct_expression':
      return weightOf(field(node, 'body'));
    case 'pair':
    case 'keyed_element':
    case 'field_initializer':
    case 'keyword_argument':
    case 'match_arm':
      return weightOf(field(node, 'value'));
    case 'switch_case':
      return heaviest(node.children.filter(({ role }) => role === 'body'));
    case 'as_expression':
    case 'satisfies_expression':
    case 'spread_element':
    case 'base_field_initializer':
      return weightOf(parts(node)[0]);
    case 'unary_expression':
      return /^(&|void|-\d)/.test(node.text) ? weightOf(parts(node)[0]) : Weight.logic;
    case 'assignment':
    case 'assignment_expression':
    case 'assignment_statement':
    case 'let_declaration':
      return /^(\S+ ){1,3}[-+*/|&]=/.test(node.text) ? Weight.logic : weightOf(field(node, 'right', 'value'));
    case 'var_declaration':
    case 'delete_statement':
      return node.text.includes('=') ? Weight.logic : Weight.bare;
    default:
      return Weight.logic;
  }
}
