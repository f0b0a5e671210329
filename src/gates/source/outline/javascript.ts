import { type Call, callOf, callsAlong, parameterNames } from '../tree/calls.ts';
import { not, truthOf } from '../tree/constants.ts';
import { stringOf } from '../tree/literals.ts';
import { field, isFunction, namedChildren, type Tree, walk } from '../tree/tree.ts';
import { type DetectedTest, type Mark, skipsAround, skipsCalledIn, skipWhen } from './marks.ts';

const TEST = /^[xf]?(it|test|specify)$/;
const SUITE = /^[xf]?(describe|context|suite)$/;
const NAMESPACE = /^(t|tap|Deno|QUnit|lab|vitest)$/;
const MODIFIER =
  /^(skip|only|todo|fixme|each|for|concurrent|sequential|serial|parallel|shuffle|fails|failing|skipIf|runIf|todoIf|if|prop)$/;

interface Scope {
  suites: string[];
  marks: Mark[];
  /** Parameters of the enclosing tests, whose `.test()` declares a subtest. */
  contexts: string[];
}

export function findJavaScriptTests(root: Tree): DetectedTest[] {
  const aliases = findAliases(root);
  const found: DetectedTest[] = [];
  const visit = (node: Tree, scope: Scope): void => {
    const call = callOf(node);
    const kind = call && kindOf(call, scope, aliases);
    if (!call || !kind) {
      for (const child of node.children) if (child.named) visit(child, scope);
      return;
    }
    const fn = call.args.findLast(isFunction);
    const name = titleOf(call);
    const marks = [...scope.marks, ...marksOn(call), ...(kind === 'suite' ? skipsInHooks(fn) : [])];
    const contexts = [...scope.contexts, ...parameterNames(fn).slice(0, 1)];
    const detected = { name, suites: scope.suites, node: statementOf(node), fn, marks };
    const ownIndex = found.length;
    if (kind === 'test') found.push(detected);
    if (fn) visit(fn, { suites: [...scope.suites, name], marks: [...marks], contexts });
    if (kind === 'suite') return;
    detected.node.isTest = true;
    const skips = skipsCalledIn(fn, ['this', 'test', 'pending', ...contexts, ...destructuredSkip(fn)]);
    for (const test of found.slice(ownIndex)) test.marks.push(...skips);
    marks.push(...skipsAround(node));
  };
  visit(root, { suites: [], marks: [], contexts: [] });
  return found;
}

/** `import { test as check }`, and `const check = test.extend(…)`. */
function findAliases(root: Tree): Set<string> {
  const names = namedChildren(root).flatMap(({ text }) => {
    const head = text.slice(0, 400);
    const renamed = head.startsWith('import') ? /\b(?:it|test) as (\w+)/.exec(head) : undefined;
    return (renamed ?? /^(?:export )?const (\w+) = (?:it|test|base)\.extend\b/.exec(head))?.[1] ?? [];
  });
  return new Set(names);
}

function kindOf({ chain, args, node }: Call, scope: Scope, aliases: Set<string>): 'test' | 'suite' | undefined {
  if (node.role === 'function' || !args[0]) return undefined;
  const [first = '', second = ''] = chain;
  const isOwned = (NAMESPACE.test(first) || scope.contexts.includes(first)) && TEST.test(second);
  const [head = '', ...modifiers] = isOwned || (first === 'test' && SUITE.test(second)) ? chain.slice(1) : chain;
  if (!modifiers.every((modifier) => MODIFIER.test(modifier))) return undefined;
  const hasFunction = args.some(isFunction);
  if (SUITE.test(head)) return hasFunction ? 'suite' : undefined;
  if (!TEST.test(head) && !aliases.has(head)) return undefined;
  if (hasFunction) return 'test';
  const isInsideTest = scope.contexts.length > 0 && modifiers.length > 0;
  const isLocalHelper =
    args.length > 1 && !/^(identifier|call_expression|member_expression)$/.test(args[1]?.type ?? '');
  return stringOf(args[0]) !== undefined && !isOwned && !isInsideTest && !isLocalHelper ? 'test' : undefined;
}

function titleOf({ args: [title] }: Call): string {
  if (isFunction(title)) return field(title, 'name')?.text ?? '<anonymous>';
  return titleFrom(optionOf(title, 'name') ?? title);
}

function titleFrom(node: Tree | undefined): string {
  if (field(node, 'operator')?.type === '+') return namedChildren(node).map(titleFrom).join('');
  return stringOf(node) ?? `\${${node?.text.replace(/\s+/g, '')}}`;
}

function optionOf(options: Tree | undefined, name: string): Tree | undefined {
  if (options?.type !== 'object') return undefined;
  const entry = namedChildren(options).find((part) => (field(part, 'key') ?? part).text.replace(/['"]/g, '') === name);
  return field(entry, 'value') ?? entry;
}

function marksOn({ chain, args, node }: Call): Mark[] {
  const marks: Mark[] = [];
  const has = (pattern: RegExp) => chain.some((name) => pattern.test(name));
  const option = (name: string) => args.map((arg) => optionOf(arg, name)).find(Boolean);
  if (has(/^(skip|todo|fixme|x(it|test|specify|describe|context))$/) || args.every((arg) => stringOf(arg))) {
    marks.push('skip');
  }
  if (has(/^(only|f(it|describe))$/) || truthOf(option('only'))) marks.push('only');
  if (has(/^fail(s|ing)$/) || truthOf(option('fails') ?? option('expectFailure'))) marks.push('inverted');
  for (const value of [option('skip'), option('todo'), option('ignore')]) {
    if (value) marks.push(...skipWhen(truthOf(value)));
  }
  for (const modifier of callsAlong(field(node, 'function'))) {
    const { name } = modifier;
    const [argument] = modifier.args;
    if (/^(skipIf|todoIf)$/.test(name)) marks.push(...skipWhen(truthOf(argument)));
    if (/^(runIf|if)$/.test(name)) marks.push(...skipWhen(not(truthOf(argument))));
    if (/^(each|for)$/.test(name) && /^\[\s*\]$/.test(argument?.text ?? '')) marks.push('skip');
  }
  return marks;
}

function skipsInHooks(suite: Tree | undefined): Mark[] {
  return namedChildren(field(suite, 'body')).flatMap((statement) => {
    const call = callOf(namedChildren(statement)[0]);
    const hook = call?.name.startsWith('before') ? call.args.find(isFunction) : undefined;
    return skipsCalledIn(hook, ['this', ...parameterNames(hook)]);
  });
}

function destructuredSkip(fn: Tree | undefined): string[] {
  return /\bskip\b/.test(field(fn, 'parameters')?.text ?? '') ? ['skip'] : [];
}

function statementOf(call: Tree): Tree {
  const outer = call.parent?.type === 'await_expression' ? call.parent : call;
  return outer.parent?.type === 'expression_statement' ? outer.parent : call;
}

/** A script with a harness of its own: `function testAdds()`, or `check('adds', () => …)`. */
export function guessScriptTests(root: Tree): DetectedTest[] {
  return walk(root, (node) => !isFunction(node.parent)).flatMap((node): DetectedTest[] => {
    const common = { suites: [], marks: [], guessed: true };
    const declared = node.type === 'function_declaration' ? field(node, 'name')?.text : undefined;
    if (declared && /^test[A-Z_]/.test(declared) && parameterNames(node).length === 0) {
      return [{ ...common, name: declared, node, fn: node }];
    }
    const call = node.parent?.parent === root || node.parent?.type === 'await_expression' ? callOf(node) : undefined;
    const name = stringOf(call?.args[0]);
    if (
      !call ||
      !name ||
      !/^(check|run|case|scenario|spec|should|verify|t|testCase|runTest)$/.test(call.chain.join('.'))
    ) {
      return [];
    }
    return [{ ...common, name, node: statementOf(node), fn: call.args.findLast(isFunction) }];
  });
}
