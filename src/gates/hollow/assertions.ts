import { type Call, callOf, callsAlong, chainOf } from '../source/tree/calls.ts';
import { areEqual, constantOf, operationOf, truthOf } from '../source/tree/constants.ts';
import { field, namedChildren, type Tree, withoutParentheses } from '../source/tree/tree.ts';
import { isContextMethod } from './context.ts';

export type Flaw = 'constant' | 'self-comparing' | 'no-matcher' | 'swallowed' | 'unreachable';

/** Something that is there to fail a test. */
export interface Assertion {
  node: Tree;
  /** Why it never will. */
  flaw?: Flaw;
}

const ASSERTING_NAME =
  /^_*(assert|expect(?!ed)|should|must|verify|refute|fail(?!ed|ure)|invariant)|[a-z_](Assert|Expect)|_(assert|expect)/i;
const PYTHON_CHECK =
  /^(raises|warns|deprecated_call|raises_group|RaisesGroup|fnmatch_lines|raise_for_status|check_(call|output|returncode))$/;
const GO_FAILURE = /^(Error|Errorf|Fatal|Fatalf|Fatalln|Fail|FailNow|Panicf?)$/;
const QUIET_MACRO = /^(e?print(ln)?|write(ln)?|format|dbg|vec|matches|concat|stringify|json|info|debug|warn|trace)!$/;
const EQUALITY =
  /^(assert_?)?(is|same|(deep|strict|almost|array|list|dict)*_?(equals?|eq)(Values)?)!?$|^(to(Be|Equal|StrictEqual)|eql|is(EqualTo|SameAs))$/i;
const TRUTH =
  /^(assert!?|debug_assert!|ok|true|truthy|assert_?True|toBeTruthy|isTrue|toBeDefined|assert(Is)?Not(None|Null))$/i;
const FALSITY = /^(notOk|false|falsy|assert_?False|toBeFalsy|isFalse|toBe(Null|Undefined)|assert(Is)?(None|Null))$/i;

/** `contexts` are the parameter names of the test context, such as `t`. */
export function assertionAt(node: Tree, contexts: ReadonlySet<string>): Assertion | undefined {
  if (node.type === 'assert_statement') return { node, flaw: flawOfCondition(namedChildren(node)[0], true) };
  if (/^(throw_statement|raise_statement|try_expression)$/.test(node.type)) return { node };
  if (node.type === 'member_expression' && isOutermost(node)) return propertyAssertion(node);
  const call = callOf(node);
  if (!call || !isAssertion(call, contexts)) return undefined;
  const isLink = !isOutermost(node) && /^(expect|assertThat)$/.test(call.name) && call.chain.length === 1;
  return isLink ? undefined : { node, flaw: flawOfCall(call, contexts) };
}

function isOutermost({ role }: Tree): boolean {
  return role !== 'object' && role !== 'function';
}

/** chai's `expect(x).to.be.true` asserts; jest's `expect(x).toBeTruthy` only names a matcher. */
function propertyAssertion(node: Tree): Assertion | undefined {
  const chain = chainOf(node);
  const isExpectation = (chain[0] === 'expect' && callsAlong(node).length > 0) || chain.slice(1, -1).includes('should');
  if (!isExpectation) return undefined;
  const last = chain.at(-1) ?? '';
  if (/^(to([A-Z].*)?|not|be|resolves|rejects|equal|eql)$/.test(last)) return { node, flaw: 'no-matcher' };
  const isConstant = last === 'true' && !chain.includes('not') && truthOf(callsAlong(node)[0]?.args[0]);
  return { node, flaw: isConstant ? 'constant' : undefined };
}

function isAssertion({ chain, name, node, args }: Call, contexts: ReadonlySet<string>): boolean {
  const root = chain[0] ?? '';
  if (root === 'console') return false;
  if (name.endsWith('!') && chain.length === 1) return !QUIET_MACRO.test(name);
  if (chain.some((link) => ASSERTING_NAME.test(link)) || (root === 'require' && chain.length > 1 && args.length > 0))
    return true;
  if (node.type === 'call') return PYTHON_CHECK.test(name) || (name === 'run' && /\bcheck ?= ?True\b/.test(node.text));
  if (GO_FAILURE.test(name)) return chain.length > 1 && root !== 'fmt' && args.length + Number(name !== 'Error') > 0;
  if (contexts.has(root) && chain.length <= 2 && isContextMethod(name)) return true;
  return /^(panic|unwrap(_err)?|reject|doesNot(Throw|Reject)|(get|find)(All)?By[A-Z]\w+|waitFor\w*)$/.test(name);
}

export function flawOfCall({ chain, name, args, node }: Call, contexts: ReadonlySet<string>): Flaw | undefined {
  if (chain.length === 1 && /^(expect|assertThat)$/.test(name) && args.length === 1) {
    return node.parent?.type === 'expression_statement' || node.parent?.parent?.type === 'expression_statement'
      ? 'no-matcher'
      : undefined;
  }
  if (name === 'pass') return 'constant';
  if (chain.includes('not') || chain.includes('rejects')) return undefined;
  const subject = callsAlong(node).find((link) => link.node !== node && /^(expect|assertThat)$/.test(link.name));
  const isGoStyle = /^[A-Z]/.test(name) && contexts.has(args[0]?.text ?? '');
  const [first, second] = [...(subject?.args.slice(0, 1) ?? []), ...args.slice(isGoStyle ? 1 : 0)];
  if (EQUALITY.test(name)) return first && second && areEqual(first, second) ? kindOfSameness(first) : undefined;
  // JUnit 4 puts its message first.
  const condition = node.type === 'method_invocation' && second && first?.type === 'string_literal' ? second : first;
  if (TRUTH.test(name)) return flawOfCondition(condition, true);
  return FALSITY.test(name) ? flawOfCondition(condition, false) : undefined;
}

/** A condition that is always wrong is a deliberate failure, and fine. */
export function flawOfCondition(condition: Tree | undefined, passesWhen: boolean): Flaw | undefined {
  if (!condition) return undefined;
  const isAlwaysTrue = /^(tuple|arrow_function|lambda)$/.test(condition.type) && namedChildren(condition).length > 0;
  if ((isAlwaysTrue || truthOf(condition)) !== passesWhen) return undefined;
  if (/^!?[\w.]+Equal\(/.test(condition.text)) return 'self-comparing';
  const operation = operationOf(withoutParentheses(condition));
  return operation && /=|^is/.test(operation.operator) ? kindOfSameness(operation.left) : 'constant';
}

function kindOfSameness(side: Tree): Flaw {
  const isLiteral = constantOf(side) !== undefined || (/^[[{]/.test(side.text) && !field(side, 'function', 'object'));
  return isLiteral ? 'constant' : 'self-comparing';
}
