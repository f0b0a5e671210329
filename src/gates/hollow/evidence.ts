import { type Call, callOf, parameterNames } from '../source/tests/calls.ts';
import type { Outline } from '../source/tests/outline.ts';
import { field, isFunction, lineage, type Tree, walk } from '../source/tests/tree.ts';
import { type Assertion, assertionAt, flawOfCall } from './assertions.ts';
import { fileBehind, helpersNamed, importOf, isAssertionLibrary, isFromTestSupport } from './helpers.ts';
import { obstacleTo } from './reach.ts';

const MAY_ASSERT =
  /^_*(check|ensure|validate|compare|test|require|confirm|run_?test)|_(check|test)s?(_|$)|[a-z](Check|Test)s?([A-Z]|$)/i;
const CONTEXT_NOISE =
  /^(Log|Logf|Helper|Parallel|Run|Name|TempDir|Setenv|Cleanup|Skip\w*|Context|subTest|addCleanup|skipTest)$/;

/** The ways in which a function can fail a test. */
export interface Evidence {
  assertions: Assertion[];
  /** It calls something that cannot be read here, and that may assert. */
  mayAssert: boolean;
  callsCode: boolean;
}

const readings = new WeakMap<Tree, Evidence>();

/** `others` are the other test files of the change, in the same version. */
export function evidenceIn(fn: Tree, outline: Outline, others: readonly Outline[]): Evidence {
  const cached = readings.get(fn);
  if (cached) return cached;
  const evidence: Evidence = { assertions: [], mayAssert: false, callsCode: false };
  // Stored first, so that recursive helpers end.
  readings.set(fn, evidence);
  const contexts = new Set([
    't',
    ...lineage(fn)
      .filter(isFunction)
      .flatMap((outer) => contextNames(outer, outline)),
  ]);
  const add = ({ node, flaw }: Assertion) => {
    const throws = !contexts.has(callOf(node)?.chain[0] ?? '') || node.text.includes('.assert.');
    evidence.assertions.push({ node, flaw: flaw ?? obstacleTo(node, fn, throws) });
  };
  for (const node of walk(field(fn, 'body'))) {
    const call = callOf(node);
    const helpers = call ? helpersCalled(call, outline, others) : [];
    const found = helpers.map(({ helper, home }) => evidenceIn(helper, home, others));
    const isSettled = found.length > 0 && call?.chain.length === 1;
    if (found.some(canFail) || (!call && isAssertingCallback(node, outline, others))) add({ node });
    else if (isSettled) evidence.mayAssert ||= found.some(({ mayAssert }) => mayAssert);
    else {
      const assertion = assertionAt(node, contexts) ?? (call && delegation(call, contexts, outline));
      if (assertion) add(assertion);
      else if (call && mayAssert(call, fn, outline)) evidence.mayAssert = true;
      if (!assertion && (call || /^(new|object_creation|struct|jsx\w*)_(expression|element)$/.test(node.type)))
        evidence.callsCode = true;
    }
    evidence.callsCode ||= found.some(({ callsCode }) => callsCode);
  }
  return evidence;
}

export function canFail({ assertions }: Evidence): boolean {
  return assertions.some(({ flaw }) => !flaw);
}

function contextNames(fn: Tree, { language }: Outline): string[] {
  const names = parameterNames(fn);
  if (language === 'go') return /testing\.|\*[TC]\b/.test(field(fn, 'parameters')?.text ?? '') ? names.slice(0, 1) : [];
  return language === 'javascript'
    ? names.filter((name) => /^(t\d?|[a-z]t|t[a-z]|ctx|context|test|assert|done)$/.test(name))
    : [];
}

function helpersCalled(call: Call, outline: Outline, others: readonly Outline[]): { helper: Tree; home: Outline }[] {
  const imported = importOf(call, outline);
  const name = call.chain.length === 1 && imported ? imported.original : call.name;
  const homes = imported ? [fileBehind(imported, outline, others) ?? []].flat() : [outline];
  return homes.flatMap((home) => helpersNamed(name, home).map((helper) => ({ helper, home })));
}

/** `rows.forEach(checkRow)` */
function isAssertingCallback(node: Tree, outline: Outline, others: readonly Outline[]): boolean {
  if (node.type !== 'identifier' || node.role === 'name' || node.role === 'function' || node.role === 'left')
    return false;
  return helpersNamed(node.text, outline).some((helper) => canFail(evidenceIn(helper, outline, others)));
}

/** A call that is taken for an assertion because of where it comes from, or because it gets the test's context. */
function delegation(call: Call, contexts: ReadonlySet<string>, outline: Outline): Assertion | undefined {
  const { node, args, chain } = call;
  const imported = importOf(call, outline);
  if (imported && isAssertionLibrary(imported) && imported.source !== 'testing')
    return { node, flaw: flawOfCall(call, contexts) };
  if (
    chain[0] === 'done' &&
    (args.length > 0 ||
      lineage(node)
        .filter(isFunction)
        .findIndex((fn) => parameterNames(fn).includes('done')) > 0)
  )
    return { node };
  const handsOver = args.some(
    (arg) =>
      !isFunction(arg) && walk(arg, (inner) => !isFunction(inner)).some((inner) => isContextValue(inner, contexts)),
  );
  return handsOver || (imported && isFromTestSupport(imported, outline)) ? { node } : undefined;
}

function isContextValue({ type, text, role }: Tree, contexts: ReadonlySet<string>): boolean {
  return type === 'identifier' && contexts.has(text) && role !== 'operand' && role !== 'object';
}

function mayAssert({ chain, name, args }: Call, fn: Tree, outline: Outline): boolean {
  const root = chain[0] ?? '';
  if (CONTEXT_NOISE.test(name)) return name === 'Run' && !args.some(isFunction);
  if (MAY_ASSERT.test(name) || /^(cy|browser|page|super)$/.test(root) || args.some(({ text }) => text === 'self'))
    return true;
  const isInherited =
    outline.language === 'java' ? chain.length === 1 : /^(self|cls|this)$/.test(root) && chain.length === 2;
  const receiver = /\w+/.exec(field(fn, 'receiver')?.text ?? '')?.[0];
  return (
    isInherited || root === receiver || (chain.length === 1 && parameterNames(fn).includes(root) && root !== 'done')
  );
}
