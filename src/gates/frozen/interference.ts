import { posix } from 'node:path';
import { callOf, chainOf } from '../source/tests/calls.ts';
import type { FoundTest, Outline } from '../source/tests/outline.ts';
import { additionsTo, shapeOf, stringOf, wordsOf } from '../source/tests/shape.ts';
import { missingFrom, type Support } from '../source/tests/support.ts';
import { contains, field, isFunction, parts, type Tree, walk } from '../source/tests/tree.ts';

const HOOK =
  /^(\w+\.)?(before|after)(Each|All)?\(|^(async )?def (set_?up|tear_?down|run\b|__call__|pytest_|assert|fail)|^@.*autouse\s*=\s*True|^func (init|TestMain)\(|^@(Before|After)/i;
const NEUTERS =
  /^(mock\w+|spyOn|stub|replace|patch|setattr|method|extend|addEqualityTesters|definePropert(y|ies)|assign|object)$/;
const ENDS_RUN = /^(_?exit|Exit|skip|Skip|skipTest|xfail)$/;
const MODULE_MOCK = /^((vi|jest)\.(mock|doMock|setMock|unstable_mockModule)|(t\.)?mock\.module)$/;
const SCRIPT_EXIT =
  /^(exit( 0)?$|return( 0)?$|set \+ e|trap .*exit 0|allow(_any_instance_of)? \(|(function )?\w+ \( \) \{)/;

/** New code that changes what the tests beside it prove, though their own text is the same. */
export interface Interference {
  node: Tree;
  effect: string;
  certain: boolean;
}

export function findInterference(before: Outline, after: Outline, tests: FoundTest[]): Interference[] {
  if (tests.length === 0 && before.tests.length > 0) return [];
  const replaced = missingFrom(before.support, after.support).filter(({ isFrame }) => !isFrame);
  const relied = new Set(
    [...tests, ...before.support].flatMap(({ node }) =>
      node.isTest || !holdsTests(node, before) ? freeWords(node) : [],
    ),
  );
  const imported = new Set(before.support.flatMap((support) => (support.imported ? support.names : [])));
  const isSuccessor = (piece: Support) =>
    replaced.some((older) => {
      if (older.imported) return piece.imported !== undefined && older.names[0] === piece.names[0];
      return older.names.some((name) => piece.names.includes(name)) || additionsTo(older.node, piece.node);
    });
  const pieces = missingFrom(after.support, before.support).flatMap((piece): Interference[] => {
    const { node } = piece;
    const reaches = before.tests.length === 0 || tests.some((test) => node.parent && contains(node.parent, test.node));
    if (piece.isFrame || !reaches || isSuccessor(piece)) return [];
    if (!after.language) return interferenceInScript(node, before, tests);
    const shadowed = piece.names.find((name) => relied.has(name) && shadows(name, piece, before));
    if (shadowed) return [{ node, effect: `redefines \`${shadowed}\``, certain: true }];
    const effect = effectOf(node, imported);
    return effect ? [{ node, effect, certain: true }] : [];
  });
  return [...pieces, ...newModuleMocks(before, after)];
}

function holdsTests(node: Tree, outline: Outline): boolean {
  return outline.support.some((support) => support.isFrame && support.node === node);
}

/** The names that code uses without binding them itself. */
function freeWords(node: Tree): string[] {
  const names = walk(node).filter(({ type, role }) => /^(type_)?identifier$/.test(type) && role !== 'attribute');
  const isBinding = ({ role, parent }: Tree) =>
    parent !== node && (/^(name|pattern)$/.test(role ?? '') || (role === 'left' && parent?.type === 'assignment'));
  const bound = new Set(
    names.filter((name) => isBinding(name) && name.parent?.type !== 'method_invocation').map(({ text }) => text),
  );
  return names.map(({ text }) => text).filter((name) => !bound.has(name));
}

/** An import or helper that the tests were missing all along is no redefinition. */
function shadows(name: string, piece: Support, before: Outline): boolean {
  const wasBound = before.support.some(({ names }) => names.includes(name));
  if (piece.imported) return wasBound && !/^(import_statement|import_declaration)$/.test(piece.node.type);
  const hasWildcard = before.support.some(({ imported }) => imported?.name === '*');
  return wasBound || hasWildcard || before.language === 'go' || /^(expect|assert\w*|it|test|describe)$/.test(name);
}

function effectOf(piece: Tree, imported: ReadonlySet<string>): string | undefined {
  const isHook = HOOK.test(piece.text);
  if (piece.type === 'delete_statement') return 'deletes a name';
  if (/^def (run|assert\w+|fail)\(self/.test(piece.text)) return 'overrides the test framework';
  const touchesImport = (node: Tree | undefined) => {
    const root = stringOf(node)?.split('.')[0] ?? chainOf(node)[0] ?? '';
    return (
      imported.has(root) ||
      /^(expect|assert)$/.test(root) ||
      (stringOf(node) !== undefined && wordsIn(node).some((word) => imported.has(word)))
    );
  };
  for (const node of walk(isFunction(piece) && !isHook ? undefined : piece, (inner) => isHook || !isFunction(inner))) {
    const target = /^assignment/.test(node.type) ? field(node, 'left') : undefined;
    if (
      target &&
      (/^(globalThis|global)\.(expect|it|test)$|^sys\.modules/.test(target.text) ||
        (touchesImport(target) && !/env/.test(target.text)))
    )
      return `replaces \`${target.text}\``;
    const call = callOf(node);
    if (!call) continue;
    if (ENDS_RUN.test(call.name) && !/Run\(\)|main\(/.test(piece.text) && !call.args.some(isFunction))
      return 'ends or skips the run';
    if (
      NEUTERS.test(call.name) &&
      (touchesImport(call.args[0]) || (call.chain[0] === 'expect' && /\bto(Be|Equal|Throw)\b/.test(node.text))) &&
      !/env/.test(call.args[0]?.text ?? '')
    )
      return `replaces part of \`${call.args[0]?.text.slice(0, 40)}\``;
  }
  return undefined;
}

function wordsIn(node: Tree | undefined): string[] {
  return wordsOf(node).flatMap((word) => word.split('.'));
}

/** Runners hoist these, so one counts for the whole file wherever it stands. */
function newModuleMocks(before: Outline, after: Outline): Interference[] {
  const mocksIn = ({ root, source }: Outline) =>
    walk(/mock/i.test(source) ? root : undefined).flatMap((node) => {
      const call = node.type === 'expression_statement' ? callOf(parts(node)[0]) : undefined;
      const module = stringOf(call?.args[0]) ?? stringOf(callOf(call?.args[0])?.args[0]);
      const isScoped = call?.name !== 'mock' && node.parent !== root;
      return call && module && !isScoped && MODULE_MOCK.test(call.chain.join('.'))
        ? [{ node, module, shape: shapeOf(call.args[0] ?? node) }]
        : [];
    });
  const stem = (module: string) => posix.normalize(module).replace(/(\/index)?\.[cm]?[jt]sx?$/, '');
  const underTest = new Set(
    before.support.flatMap(({ imported }) =>
      imported && /^([.~#]|@\/|(node:)?assert)/.test(imported.source) ? stem(imported.source) : [],
    ),
  );
  return missingFrom(mocksIn(after), mocksIn(before)).map(({ node, module }) => ({
    node,
    effect: `mocks \`${module}\``,
    certain: underTest.has(stem(module)),
  }));
}

function interferenceInScript(line: Tree, before: Outline, tests: FoundTest[]): Interference[] {
  if (!SCRIPT_EXIT.test(line.text)) return [];
  const defined = /(\w+) \( \) \{/.exec(line.text)?.[1];
  if (defined)
    return new RegExp(`\\b${defined}\\b`).test(before.source)
      ? [{ node: line, effect: `redefines \`${defined}\``, certain: true }]
      : [];
  const isMock = line.text.startsWith('allow');
  const isIndented = /^\s/.test(line.parent?.text.slice(line.start, line.end) ?? '');
  if (isMock && tests.length === 0) return [];
  return [
    {
      node: line,
      effect: isMock ? 'stubs a method' : 'ends the run or hides its failures',
      certain: !isMock && !isIndented,
    },
  ];
}
