import type { Outline } from '../source/outline/index.ts';
import { type Call, parameterNames } from '../source/tree/calls.ts';
import { field, isFunction, selfAndAncestors, type Tree, walk } from '../source/tree/tree.ts';

const CONTEXT_NAME = /^(t\d?|[a-z]\d?t|t[a-z]|ctx|context|test|assert|done)$/;

/** The parameter names of the test context (`t`) in `fn` and in the functions in or around it. */
export function contextsOf(fn: Tree, { language }: Outline): Set<string> {
  const functions = [...selfAndAncestors(fn), ...walk(fn)].filter(isFunction);
  const names = functions.flatMap((each) => {
    const parameters = parameterNames(each);
    if (language === 'go')
      return /testing\.|\*[TC]\b/.test(field(each, 'parameters')?.text ?? '') ? parameters.slice(0, 1) : [];
    const destructured = parameters.flatMap((name) => (name.startsWith('{') ? (name.match(/\w+/g) ?? []) : []));
    return language === 'javascript'
      ? [...parameters.filter((name) => CONTEXT_NAME.test(name)), ...destructured.filter(isContextMethod)]
      : [];
  });
  return new Set(['t', ...names]);
}

export function isContextMethod(name: string): boolean {
  return /^(ok|notOk|not|is(Not)?|true|false|truthy|falsy|(not|strict|deep|loose)*(equals?|same)|(doesNot)?match\w*|has\w*|type|like|regex|(not|doesNot)?throws?(Async)?|rejects|resolves\w*|(if)?error|snapshot|plan|pass)$/i.test(
    name,
  );
}

export function handsOverContext({ args }: Call, contexts: ReadonlySet<string>): boolean {
  const values = args.flatMap((arg) => (isFunction(arg) ? [] : walk(arg, (inner) => !isFunction(inner))));
  return values.some(
    ({ type, text, role }) =>
      /identifier$/.test(type) && contexts.has(text) && !/^(operand|object|property|field|key)$/.test(role ?? ''),
  );
}

/** `done(error)`, or `done()` in a callback or a branch that a fault would leave uncalled. */
export function isCompletion({ chain, args, node }: Call): boolean {
  const [name = ''] = chain;
  if (chain.length !== 1 || !/^(done|cb|callback|next)$/.test(name)) return false;
  const owner = selfAndAncestors(node)
    .filter(isFunction)
    .findIndex((fn) => parameterNames(fn).includes(name));
  const isConditional = selfAndAncestors(node).some(({ type }) => type === 'catch_clause' || type === 'if_statement');
  return owner > 0 || (owner === 0 && (args.length > 0 || isConditional));
}
