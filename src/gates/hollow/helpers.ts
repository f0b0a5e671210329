import { posix } from 'node:path';
import { belongsToTests } from '../source/file-kinds.ts';
import { isTestCode, type Outline } from '../source/outline/index.ts';
import { type Import, importsOf } from '../source/tree/bindings.ts';
import type { Call } from '../source/tree/calls.ts';
import { contains, field, isFunction, selfAndAncestors, type Tree, walk } from '../source/tree/tree.ts';

const ASSERTION_LIBRARY =
  /^(node:)?assert|^(chai|expect|should|uvu\/assert|tsd|expect-type|hamcrest)|assert|testing|^@testing-library/;
const TEST_MODULE = /(^|[./_-])(_?tests?|testing|conftest)($|[./_-])/i;
const HELPER_MODULE = /(^|[./_-])(helpers?|support|harness|fixtures?|common)($|[./_-])/i;

interface Definitions {
  functions: Map<string, Tree[]>;
  imports: Map<string, Import>;
}

const known = new WeakMap<Outline, Definitions>();

function definitionsIn(outline: Outline): Definitions {
  const cached = known.get(outline);
  if (cached) return cached;
  const definitions: Definitions = { functions: new Map(), imports: new Map() };
  for (const node of walk(outline.root)) {
    for (const imported of importsOf(node) ?? []) definitions.imports.set(imported.name, imported);
    for (const name of isFunction(node) ? [nameOf(node), ownerOf(node)] : []) {
      if (!name) continue;
      const sameName = definitions.functions.get(name) ?? [];
      sameName.push(node);
      definitions.functions.set(name, sameName);
    }
  }
  known.set(outline, definitions);
  return definitions;
}

function nameOf(fn: Tree): string | undefined {
  const holder = fn.parent?.type === 'expression_list' ? fn.parent.parent : fn.parent;
  const isBound = /declarat|assignment|^pair$|_spec$/.test(holder?.type ?? '') && holder?.type !== 'declaration_list';
  return ((isBound ? field(holder, 'name', 'left', 'pattern', 'key') : undefined) ?? field(fn, 'name'))?.text;
}

/** The class or type that a method belongs to. A test that creates an instance may cause the method to be called. */
function ownerOf(fn: Tree): string | undefined {
  const holder = fn.parent?.parent;
  if (holder?.type === 'impl_item') return /\w+/.exec(field(holder, 'type')?.text ?? '')?.[0];
  if (/^class_de/.test(holder?.type ?? '')) return field(holder, 'name')?.text;
  return /(\w+)\)$/.exec(field(fn, 'receiver')?.text ?? '')?.[1];
}

/**
 * Finds this file's test helpers named `name`, or the methods of that class. Those inside another test than `user`'s
 * are left out.
 */
export function helpersNamed(name: string, outline: Outline, user?: Tree): Tree[] {
  const functions = definitionsIn(outline).functions.get(name) ?? [];
  const isInReach = (fn: Tree) =>
    !user ||
    selfAndAncestors(fn)
      .slice(1)
      .every((scope) => !scope.isTest || contains(scope, user));
  return functions.filter((fn) => field(fn, 'body') && isInReach(fn) && (outline.isTestFile || isTestCode(fn)));
}

export function importOf({ chain }: Call, outline: Outline): Import | undefined {
  return definitionsIn(outline).imports.get(chain[0] ?? '');
}

export function isAssertionLibrary({ source }: Import): boolean {
  return source !== 'testing' && ASSERTION_LIBRARY.test(source);
}

/** Whether a name comes from test support, as opposed to the code under test or a library. */
export function isFromTestSupport({ source, original }: Import, outline: Outline): boolean {
  if (/^(node:test|bun:test|vitest|pytest|unittest(\..*)?)$/.test(source)) return false;
  if (outline.language === 'javascript' && source.startsWith('.')) {
    return belongsToTests(posix.join(posix.dirname(outline.path), source, /\.\w+$/.test(source) ? '' : 'index.js'));
  }
  // In Rust's own `tests/`, the crate is the test itself.
  const isSibling =
    outline.language === 'rust'
      ? /^crate\b/.test(source) && /^((?!src\/)[^/]+\/)*tests\//.test(outline.path)
      : outline.language === 'python' && /^\.(?!\.)/.test(source) && /(^|\/)tests?\//.test(outline.path);
  return isSibling || TEST_MODULE.test(`${source}.${original}`) || HELPER_MODULE.test(source.replace(/[./].*/, ''));
}

/** `shop.helpers` may be the code under test as well as its support, and a wildcard does not say what it brings. */
export function mayBeFromTestSupport(call: Call, outline: Outline): boolean {
  const named = importOf(call, outline);
  const wildcards = outline.support.flatMap(({ imported }) => (imported?.name === '*' ? imported : []));
  if (!named && call.chain.length !== 1) return false;
  return (named ? [named] : wildcards).some(
    (imported) => HELPER_MODULE.test(`${imported.source}.${imported.original}`) || isFromTestSupport(imported, outline),
  );
}

/** `shouldRetry` and `verify_token` sound like assertions, and may be the code under test. */
export function onlySoundsLikeAssertion(call: Call, outline: Outline): boolean {
  const imported = /^(should|must|verify)[_A-Z]\w+$/.test(call.chain.join('.')) ? importOf(call, outline) : undefined;
  return imported !== undefined && outline.language !== 'java' && !isFromTestSupport(imported, outline);
}

/** The changed file that an import of test support names, so that its helpers can be read. */
export function fileBehind({ source }: Import, outline: Outline, others: readonly Outline[]): Outline | undefined {
  const stem = (path: string) => path.replace(/\.[cm]?[jt]sx?$|\.py$/, '');
  const folder = posix.dirname(outline.path);
  const relative = outline.language === 'python' ? source.replace(/^\./, '').replaceAll('.', '/') : source;
  const wanted = [stem(posix.join(folder, relative)), relative];
  return others.find(({ path }) => wanted.includes(stem(path)));
}
