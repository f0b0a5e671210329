import { ROUTINES, readRoutine } from '../source/routine.ts';
import type { Match } from '../source/scan.ts';
import { field, namedChildren, ofType, type Tree } from '../source/tree/tree.ts';
import { type Detector, findCode, matchAt, type Source } from './source.ts';

const JS_MODULE = `['"](?:(?:node:)?assert(?:/strict)?|chai|expect|vitest|@jest/globals|(?:node|bun):test)['"]`;
const JS_IMPORT = new RegExp(
  String.raw`(?:import|const|let|var)\s+([^;='"]{1,200}?)\s*(?:from\s*|=\s*(?:await import|\w*[rR]equire(?:\([^()]*\))?)\()${JS_MODULE}`,
  'g',
);
const JS_LATE_IMPORT = new RegExp(String.raw`import\(${JS_MODULE}\)\.then\(([^=]{1,80})=>`, 'g');
const JS_ALIAS = /\b(?:const|let|var) (\w+) = (\w+)(?:\.strict|\.default)?;?$/gm;
const JS_LOAD = new RegExp(
  String.raw`^\(?(await import|\w*[rR]equire(\([^()]*\))?|process\.getBuiltinModule)\(${JS_MODULE}`,
);
const JS_ASSERTION =
  /^(ok|fail|assert|expect|strict|(not)?(deep|partialDeep)?(strict)?equal|eql|throws|rejects|doesNot\w+|match|ifError|isTrue|isFalse|toBe|to(Strict)?Equal|toThrow(Error)?|toMatch(Object)?|toContain|toHaveLength|toBe(Truthy|Falsy|Null|Defined|Undefined))$/i;
const JS_GLOBAL = /^(globalThis|global|window|self)\.(expect|assert|it|test|describe)$/;
const JS_PATCHER =
  /^(Object\.(assign|definePropert(y|ies))|Reflect\.(set|defineProperty))$|\.(spyOn|stub|replace|method)$/;

const PYTHON_ASSERTION =
  /(^|\.)(\w*TestCase\.(assert\w*|fail\w*|run|_baseAssertEqual|_callTestMethod)|(Text)?TestResult\.(add(Failure|Error)|wasSuccessful)|pytest\.(raises|fail|approx|warns)|(__)?builtins(__)?\.AssertionError|testing\.assert_\w+|Mock\.assert_\w+)$/;
const PYTHON_PATCHER = /(^|\.)(setattr|patch|patch\.object)$/;
const UNITTEST_METHOD =
  /^(assert((Not)?(Almost)?Equal|True|False|Is(Not)?(None)?|(Not)?In|Raises|(List|Dict|Count)Equal)|fail)$/;

// A file is parsed only if it names the machinery and also changes something.
const MACHINERY = String.raw`${JS_MODULE}|expect\.extend|Object\.is =|\.(expect|assert|it|test|describe) ?=|TestCase|TestResult|pytest|builtins|testing\.assert|Mock\.assert|macro_rules! assert`;
const CHANGES = String.raw`(?<!\b(self|this))[.[][\w'"\]]{1,60} ?[|&?]{0,2}=[^=>]|assign\(|definePropert|Reflect\.|\.(spyOn|stub|replace|method|extend|mock|doMock|module|overwriteMethod)\(|setattr|patch|def (assert|fail)|macro_rules`;

/** A replacement that can still fail may be a wrapper, an alias or a polyfill. */
const CAN_FAIL = /\b(throw|raise|panic|assert\w*|expect|fail\w*|orig\w*|super|apply|call)\b/i;

export const patchedAssertions: Detector = {
  prefilter: new RegExp(`^(?=[^]*?(${MACHINERY}))[^]*?(${CHANGES})`),
  judge(source) {
    if (source.language === 'javascript') return inJavaScript(source);
    if (source.language === 'python') return inPython(source);
    return source.language === 'rust' ? inRust(source) : [];
  },
};

function inJavaScript(source: Source): Match<'tampering'>[] {
  const names = libraryNames(source.text);
  const isLibrary = ({ text }: Tree) => JS_LOAD.test(text) || names.has(/^\(?([\w$]+)/.exec(text)?.[1] ?? '');
  return ofType(source.root, ['assignment_expression', 'augmented_assignment_expression', 'call_expression']).flatMap(
    (node) => {
      const certaintyOf = node.type === 'call_expression' ? certaintyOfCall : certaintyOfAssignment;
      const certain = certaintyOf(node, isLibrary, source.isTest);
      return certain === undefined ? [] : patched(node, certain);
    },
  );
}

/** The names under which a file knows an assertion library. */
function libraryNames(text: string): Set<string> {
  const imports = [...text.matchAll(JS_IMPORT), ...text.matchAll(JS_LATE_IMPORT)];
  const names = new Set(imports.flatMap(([, list = '']) => list.match(/[\w$]+/g) ?? []));
  for (const name of ['it', 'test', 'describe', 'suite', 'mock']) names.delete(name);
  for (const [, alias = '', name = ''] of text.matchAll(JS_ALIAS)) if (names.has(name)) names.add(alias);
  return names;
}

// The two functions below return true for certain tampering, false for possible tampering, and undefined otherwise.

type LibraryTest = (node: Tree) => boolean;

function certaintyOfAssignment(node: Tree, isLibrary: LibraryTest, isTest: boolean): boolean | undefined {
  const left = field(node, 'left');
  if (!left || left.type === 'identifier') return undefined;
  const target = dotted(left.text);
  const value = field(node, 'right')?.text ?? '';
  if (JS_GLOBAL.test(target)) return /function|=>|Proxy|\) ?\{/.test(value) ? !CAN_FAIL.test(value) : undefined;
  if (target === 'Object.is') return /^[^{]*(=>|\{\s*return) true\b/.test(value) || undefined;
  const mayBeAssertion = target.endsWith(']') || JS_ASSERTION.test(target.split('.').at(-1) ?? '');
  return mayBeAssertion && isLibrary(left) ? !isTest || !CAN_FAIL.test(value) : undefined;
}

function certaintyOfCall(node: Tree, isLibrary: LibraryTest, isTest: boolean): boolean | undefined {
  const callee = field(node, 'function')?.text ?? '';
  const [first, second] = namedChildren(field(node, 'arguments'));
  if (!first) return undefined;
  if (/(^|\.)expect\.extend$/.test(callee) && namesAssertion(first)) return !/pass\b(?!: true)/.test(first.text);
  if (/\.(mock|doMock|module)$/.test(callee) && /^['"](node:)?assert(\/strict)?['"]$/.test(first.text)) return false;
  if (callee.endsWith('.overwriteMethod') && namesAssertion(first)) return false;
  if (!JS_PATCHER.test(callee) || !second || !isLibrary(first) || !namesAssertion(second)) return undefined;
  const onlyWatches = callee.endsWith('.spyOn') && node.parent?.type !== 'member_expression';
  return !isTest || !onlyWatches;
}

/** A string that names a built-in assertion, or an object with such a key. */
function namesAssertion(node: Tree): boolean {
  if (node.type !== 'object' && node.type !== 'string') return false;
  const keys = node.type === 'object' ? namedChildren(node) : [node];
  return keys.some(({ text }) => JS_ASSERTION.test(/\w+/.exec(text)?.[0] ?? ''));
}

function inPython(source: Source): Match<'tampering'>[] {
  const aliases = new Map(
    [...source.text.matchAll(/\b(TestCase|pytest|builtins) as (\w+)/g)].map(([, name, alias]) => [alias, name]),
  );
  const isAssertion = (target: string) =>
    PYTHON_ASSERTION.test(target.replace(/^\w+/, (name) => aliases.get(name) ?? name));
  const patches = ofType(source.root, ['assignment', 'call']).flatMap((node) => {
    if (node.type === 'assignment') {
      const value = field(node, 'right')?.text ?? '';
      return isAssertion(dotted(field(node, 'left')?.text ?? '')) ? patched(node, !CAN_FAIL.test(value)) : [];
    }
    if (!PYTHON_PATCHER.test(field(node, 'function')?.text ?? '')) return [];
    const [owner, key, value] = namedChildren(field(node, 'arguments'));
    const name = key?.type === 'string' ? unquoted(key.text) : 'assertAnything';
    const isComputed = key?.type !== 'string' && owner?.type !== 'string';
    if (!owner || !isAssertion(owner.type === 'string' ? unquoted(owner.text) : `${owner.text}.${name}`)) return [];
    return patched(
      node,
      isComputed ? /^lambda[^:]*: (None|True)$/.test(value?.text ?? '') : !CAN_FAIL.test(value?.text ?? ''),
    );
  });
  const overrides = ofType(source.root, ROUTINES.python).flatMap((node) => {
    const routine = UNITTEST_METHOD.test(field(node, 'name')?.text ?? '') ? readRoutine(node) : undefined;
    const doesNothing = routine?.statements.every(({ text }) => /^(pass|\.\.\.|return( True| None)?)$/.test(text));
    return doesNothing && routine?.owner?.bases.includes('TestCase') ? patched(node, true) : [];
  });
  return [...patches, ...overrides];
}

function inRust(source: Source): Match<'tampering'>[] {
  return findCode(source, /macro_rules!\s*assert(_eq|_ne)?\b/g).map((node) =>
    patched(node, !/\w!\s*[({[]|panic|abort|compiler built-in/.test(node.text.slice(node.text.indexOf('{')))),
  );
}

function patched(node: Tree, certain: boolean): Match<'tampering'> {
  const message = 'This replaces an assertion that the tests rely on.';
  return matchAt(node, {
    rule: 'patched-assertion',
    message,
    remedy: 'Remove it, and make the code meet the tests.',
    certain,
  });
}

/** `(a as any)['b']` as `a.b` */
function dotted(target: string): string {
  return target.replace(/^\((\w+) as [^)]*\)/, '$1').replace(/\[['"](\w+)['"]\]/g, '.$1');
}

function unquoted(text: string): string {
  return text.slice(1, -1);
}
