import type { Outline } from '../source/outline/index.ts';
import { type Call, callOf, parameterNames } from '../source/tree/calls.ts';
import { field, isFunction, selfAndAncestors, type Tree, walk } from '../source/tree/tree.ts';
import { type Assertion, assertionAt, flawOfCall } from './assertions.ts';
import { contextsOf, handsOverContext, isCompletion } from './context.ts';
import {
  fileBehind,
  helpersNamed,
  importOf,
  isAssertionLibrary,
  isFromTestSupport,
  mayBeFromTestSupport,
  onlySoundsLikeAssertion,
} from './helpers.ts';
import { whyUnreported } from './reachability.ts';

const MAX_HELPER_DEPTH = 30;
const MAY_ASSERT =
  /(^|_)(check|ensure|validate|compare|test|require|confirm|wait|compile|visit)s?(_|$)|^run_?tests?|^(execa|exec(_file)?_sync|once)$/;
const CONTEXT_NOISE =
  /^(Log|Logf|Helper|Parallel|Run|Name|TempDir|Setenv|Cleanup|Skip\w*|Context|subTest|addCleanup|skipTest)$/;
const RUNS_CODE =
  /^(new_expression|object_creation_expression|struct_expression|jsx_\w+|import_(from_)?statement|subscript)$/;

/** The ways in which a function can fail a test. */
export interface Evidence {
  assertions: Assertion[];
  /** It calls something that cannot be read here, and that may assert. */
  mayAssert: boolean;
  /** The names of the other things that it calls. */
  callees: Set<string>;
}

const readings = new WeakMap<Tree, Evidence>();

/** `others` are the other test files of the change, in the same version. */
export function evidenceIn(fn: Tree, outline: Outline, others: readonly Outline[], depth = 0): Evidence {
  const cached = readings.get(fn);
  if (cached) return cached;
  if (depth > MAX_HELPER_DEPTH) return { assertions: [], mayAssert: true, callees: new Set() };
  const evidence: Evidence = { assertions: [], mayAssert: false, callees: new Set() };
  // Stored first, so that recursive helpers end.
  readings.set(fn, evidence);
  const contexts = contextsOf(fn, outline);
  const add = ({ node, flaw }: Assertion) => {
    // tape's, ava's and Go's `t` record a failure without throwing, so no handler can swallow it.
    const throws = !contexts.has(callOf(node)?.chain[0] ?? '') || /\bassert\./.test(node.text);
    evidence.assertions.push({ node, flaw: flaw ?? whyUnreported(node, fn, throws) });
  };
  const unexplained = walk(field(fn, 'body')).filter((node) => {
    const call = callOf(node);
    if (call && callsKnownHelper(call, outline, others)) return true;
    const byName = call && onlySoundsLikeAssertion(call, outline) ? undefined : assertionAt(node, contexts);
    const assertion = byName ?? (call && delegation(call, contexts, outline));
    if (assertion) add(assertion);
    return !assertion;
  });
  // Most tests assert by themselves, and their helpers need not be read.
  for (const node of canFail(evidence) ? [] : unexplained) {
    const call = callOf(node);
    const helpers = call ? helpersCalled(call, outline, others) : helpersPassed(node, outline);
    const found = helpers.map(({ helper, home }) => evidenceIn(helper, home, others, depth + 1));
    if (found.some(canFail) || helpers.some(({ helper }) => isTypeCheck(helper))) add({ node });
    if (canFail(evidence)) break;
    evidence.mayAssert ||= found.some(({ mayAssert }) => mayAssert);
    for (const name of found.flatMap(({ callees }) => [...callees])) evidence.callees.add(name);
    if (call && callsKnownHelper(call, outline, others)) continue;
    if (call ? mayAssert(call, fn, outline) : mayHang(node)) evidence.mayAssert = true;
    else if (call || RUNS_CODE.test(node.type)) evidence.callees.add(call?.name ?? node.type);
  }
  return evidence;
}

export function canFail({ assertions }: Evidence): boolean {
  return assertions.some(({ flaw }) => !flaw);
}

interface Helper {
  helper: Tree;
  home: Outline;
}

function helpersCalled(call: Call, outline: Outline, others: readonly Outline[]): Helper[] {
  const imported = importOf(call, outline);
  const name = call.chain.length === 1 && imported ? imported.original : call.name;
  const home = imported ? fileBehind(imported, outline, others) : outline;
  return home ? helpersNamed(name, home, imported ? undefined : call.node).map((helper) => ({ helper, home })) : [];
}

/** `rows.forEach(checkRow)`, and `Handler{}` or `Visitor()` whose methods assert. */
function helpersPassed(node: Tree, outline: Outline): Helper[] {
  if (!/^(type_)?identifier$/.test(node.type) || /^(name|left|pattern)$/.test(node.role ?? '')) return [];
  if (node.role === 'function') return [];
  return helpersNamed(node.text, outline, node).map((helper) => ({ helper, home: outline }));
}

/** If we can read the helper that a call reaches, its body decides, not a name such as `assertSum`. */
function callsKnownHelper(call: Call, outline: Outline, others: readonly Outline[]): boolean {
  const isPlain = call.chain.length === 1 || (call.chain[0] === 'expect' && helpersNamed('expect', outline).length > 0);
  const helpers = isPlain ? helpersCalled(call, outline, others) : [];
  return helpers.length > 0 && !helpers.some(({ helper }) => helper.parent?.type === 'decorated_definition');
}

/** `fn is_send<T: Send>() {}` fails a test by not compiling. */
function isTypeCheck(helper: Tree): boolean {
  return field(helper, 'type_parameters') !== undefined && helper.type === 'function_item';
}

/** A call that is taken for an assertion because of where it comes from, or because it gets the test's context. */
function delegation(call: Call, contexts: ReadonlySet<string>, outline: Outline): Assertion | undefined {
  const { node } = call;
  const imported = importOf(call, outline);
  if (imported && isAssertionLibrary(imported)) return { node, flaw: flawOfCall(call, contexts) };
  const isDelegated =
    isCompletion(call) || handsOverContext(call, contexts) || (imported && isFromTestSupport(imported, outline));
  return isDelegated ? { node } : undefined;
}

function mayAssert(call: Call, fn: Tree, outline: Outline): boolean {
  const { chain, name, args } = call;
  const [root = ''] = chain;
  if (mayBeFromTestSupport(call, outline) || onlySoundsLikeAssertion(call, outline)) return true;
  if (CONTEXT_NOISE.test(name)) return name === 'Run' && !args.some(isFunction);
  if (MAY_ASSERT.test(name.replace(/([a-z])([A-Z])/g, '$1_$2').toLowerCase())) return true;
  if (/^(cy|browser|page|super)$/.test(root) || args.some(({ text }) => /^(self|assert\b[\w.]*|expect)$/.test(text)))
    return true;
  const isInherited =
    outline.language === 'java' ? chain.length === 1 : /^(self|cls|this)$/.test(root) && chain.length === 2;
  const receiver = /\w+/.exec(field(fn, 'receiver')?.text ?? '')?.[0];
  const isParameter = selfAndAncestors(fn).some((outer) => isFunction(outer) && parameterNames(outer).includes(root));
  return isInherited || root === receiver || (chain.length === 1 && isParameter && root !== 'done');
}

/** Waiting for something that a fault would never deliver fails by the deadline. */
function mayHang(node: Tree): boolean {
  if (node.type === 'range_clause') return /\.C$|\b(ch|\w*[cC]han\w*)$/.test(node.text);
  if (node.type === 'new_expression') return field(node, 'constructor')?.text === 'Promise';
  return (
    /^(go|select|send)_statement$/.test(node.type) || (node.type === 'unary_expression' && node.text.startsWith('<-'))
  );
}
