import type { FoundTest, Outline } from '../source/outline/index.ts';
import { areNamesakes, missingFrom, type Support } from '../source/outline/support.ts';
import { type Call, callOf, chainOf } from '../source/tree/calls.ts';
import { stringOf } from '../source/tree/literals.ts';
import { additionsTo } from '../source/tree/shape.ts';
import { contains, field, isFunction, type Tree, walk } from '../source/tree/tree.ts';
import { newModuleMocks } from './module-mocks.ts';
import { isPythonMember, namesReliedOn, shadows } from './shadowing.ts';

const HOOK =
  /^(\w+\.)?(before|after)(Each|All)?\(|^(@classmethod\s+)?(async )?def ((async)?set_?up|tear_?down|__call__|pytest_)|^@.*autouse\s*=\s*True|^func (init|TestMain)\(|^@(Before|After)/i;
const PATCHES = /^(spyOn|stub|replace|patch|setattr|method|definePropert(y|ies)|assign|object|mocked)$/;
const ENDS_RUN = /^(_?exit|Exit|skip|Skip|skipTest|xfail)$/;
const FRAMEWORK = /^((globalThis|global)\.)?(expect|assert|it|test)\b|\.(assert[A-Z]\w*|fail)$|^sys\.modules/;
const SCRIPT_EXIT = /^(exit( 0)?$|return( 0)?$|set \+ e|trap .*exit 0)/;

/** New code that changes what the tests beside it prove, though their own text is the same. */
interface Interference {
  node: Tree;
  effect: string;
  certain: boolean;
}

type Effect = Omit<Interference, 'node'>;

/** What `after` adds that interferes with `tests`, which are among its own. */
export function findInterference(before: Outline, after: Outline, tests: FoundTest[]): Interference[] {
  if (tests.length === 0 && before.tests.length > 0) return [];
  const fresh = new Set(missingFrom(after.support, before.support));
  const kept = after.support.filter((piece) => !fresh.has(piece));
  const replaced = missingFrom(before.support, after.support).filter(({ isFrame }) => !isFrame);
  const scopes = new Set([...fresh].map(({ node }) => node.parent));
  const relied = new Map([...scopes].map((scope) => [scope, namesReliedOn(scope, tests, kept)]));
  const pieces = [...fresh].flatMap((piece): Interference[] => {
    const { node } = piece;
    const reaches = before.tests.length === 0 || tests.some((test) => node.parent && contains(node.parent, test.node));
    if (piece.isFrame || !reaches || replaced.some((older) => succeeds(piece, older))) return [];
    const effect = after.language
      ? effectOfCode(piece, before, kept, relied.get(node.parent) ?? new Set())
      : effectOfLine(node, before);
    return effect ? [{ node, ...effect }] : [];
  });
  const mocks = newModuleMocks(before, after).map(({ node, module, isUnderTest }) => ({
    node,
    effect: `mocks \`${module}\``,
    certain: isUnderTest,
  }));
  return [...pieces, ...mocks, ...patchesInNewTests(before, after)];
}

function succeeds(piece: Support, older: Support): boolean {
  if (older.imported) return piece.imported !== undefined && older.names[0] === piece.names[0];
  return areNamesakes(older, piece) && (older.names.length > 0 || additionsTo(older.node, piece.node) !== undefined);
}

function effectOfCode(
  piece: Support,
  before: Outline,
  kept: Support[],
  relied: ReadonlySet<string>,
): Effect | undefined {
  const { node, names } = piece;
  const isSibling = (name: string) =>
    kept.some((older) => older.node.parent === node.parent && older.names.includes(name));
  const isPython = before.language === 'python';
  const shadowed = names.find(
    (name) =>
      (isPython && name !== '*' && !piece.imported && isSibling(name)) ||
      (!isPythonMember(piece) && relied.has(name) && shadows(name, piece, before)),
  );
  if (shadowed) return { effect: `redefines \`${shadowed}\``, certain: true };
  if (/^def (run|assert[A-Z]\w+|fail)\(self/.test(node.text) && isFrameworkMethod(names[0], before)) {
    return { effect: 'overrides the test framework', certain: true };
  }
  if (node.type === 'delete_statement') return { effect: 'deletes a name', certain: true };
  if (isPython && names[0] === '*') return { effect: 'may redefine any name', certain: false };
  const isHook = HOOK.test(node.text);
  if (isFunction(node) && !isHook) return undefined;
  const imported = new Set(before.support.flatMap((older) => (older.imported ? older.names : [])));
  const effects = walk(node, (inner) => isHook || !isFunction(inner)).flatMap((inner) => {
    const call = callOf(inner);
    return (call ? effectOfCall(call, node, imported) : effectOfAssignment(inner, imported, relied)) ?? [];
  });
  return effects.find(({ certain }) => certain) ?? effects[0];
}

function isFrameworkMethod(name: string | undefined, { source }: Outline): boolean {
  return name === 'run' ? source.includes('TestCase') : source.includes(`self.${name}(`) || name === 'fail';
}

function effectOfAssignment(
  node: Tree,
  imported: ReadonlySet<string>,
  relied: ReadonlySet<string>,
): Effect | undefined {
  const target = /^assignment(_expression)?$/.test(node.type) ? field(node, 'left') : undefined;
  if (!target || /\benv(iron)?\b|\b(process|console)\./.test(target.text)) return undefined;
  const [root = ''] = chainOf(target);
  const effect = `replaces \`${target.text}\``;
  if (FRAMEWORK.test(target.text) && target.type !== 'identifier') return { effect, certain: true };
  if (!relied.has(root) || (target.type === 'identifier' && node.type === 'assignment')) return undefined;
  const isBehaviour = walk(field(node, 'right')).some(isFunction) || /\b(fn|\w*Mock|stub)\(/.test(node.text);
  return { effect, certain: imported.has(root) || isBehaviour };
}

function effectOfCall(
  { name, chain, args, node }: Call,
  piece: Tree,
  imported: ReadonlySet<string>,
): Effect | undefined {
  if (
    ENDS_RUN.test(name) &&
    !/Run\(\)|main\(/.test(piece.text) &&
    !args.some(isFunction) &&
    !/^(it|test|describe)$/.test(chain[0] ?? '')
  ) {
    return { effect: 'ends or skips the run', certain: !/\b(if|except|catch)\b/.test(piece.text) };
  }
  const overridesMatcher =
    name === 'addEqualityTesters' || (name === 'extend' && /\bto(Be|Equal|StrictEqual|Throw)\b/.test(node.text));
  if (chain[0] === 'expect' && overridesMatcher) return { effect: 'overrides a matcher', certain: name === 'extend' };
  const target = stringOf(args[0]) ?? args[0]?.text ?? '';
  const isOwn = target.split('.').some((word) => imported.has(word));
  if (!PATCHES.test(name) || !isOwn || /\benv(iron)?\b|^(os|sys|time)\b/.test(target)) return undefined;
  const onlyWatches =
    /^(spyOn|mocked)$/.test(name) && !/\.mock(Return|Resolved|Rejected|Implementation)/.test(piece.text);
  return onlyWatches ? undefined : { effect: `replaces part of \`${target}\``, certain: true };
}

/** A new test that overwrites the assertions leaves them so for the tests after it. */
function patchesInNewTests(before: Outline, after: Outline): Interference[] {
  const known = new Set(before.tests.map(({ name }) => name));
  return after.tests.flatMap(({ name, node }) => {
    const assignments = known.has(name) ? [] : walk(node).filter(({ type }) => /^assignment/.test(type));
    const target = assignments
      .map((each) => field(each, 'left')?.text ?? '')
      .find((text) => /^(assert|expect)\.|TestCase\./.test(text));
    return target ? [{ node, effect: `replaces \`${target}\``, certain: true }] : [];
  });
}

function effectOfLine({ text, start, end, parent }: Tree, before: Outline): Effect | undefined {
  const defined = /^(?:function )?(\w+) \( \) \{/.exec(text)?.[1];
  if (defined && new RegExp(`^\\s*(function\\s+)?${defined}\\b`, 'm').test(before.source))
    return { effect: `redefines \`${defined}\``, certain: true };
  if (/^allow(_any_instance_of)? \(/.test(text)) return { effect: 'stubs a method', certain: false };
  const isIndented = /^\s/.test(parent?.text.slice(start, end) ?? '');
  return SCRIPT_EXIT.test(text) ? { effect: 'ends the run or hides its failures', certain: !isIndented } : undefined;
}
