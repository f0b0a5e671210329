import { isSamplePath } from '../source/file-kinds.ts';
import { enclosingAttributes } from '../source/routine.ts';
import { field, isFunction, ofType, selfAndAncestors, type Tree } from '../source/tree/tree.ts';
import { isHarmless, picksResult, usesOf } from './decisions.ts';
import { readsOf } from './environment.ts';
import { type Detector, findCode, matchAt, type Source } from './source.ts';

const RUNNER_VARIABLES =
  'NODE_TEST_CONTEXT|VITEST(?:_\\w+)?|JEST_WORKER_ID|MOCHA_WORKER_ID|PYTEST_(?:CURRENT_TEST|VERSION|XDIST_WORKER)|NEXTEST';

/** These can only mean "is a test runner running me?". */
const RUNNER_SIGNS = new RegExp(
  [
    readsOf(RUNNER_VARIABLES),
    String.raw`["'](_?pytest|unittest)["'] (not )?in sys\.(modules|argv)|sys\.modules\.get\(["'](pytest|unittest)["']`,
    String.raw`\btesting\.Testing\(\)|flag\.Lookup\("test\.\w+"\)|\(os\.Args\[0\], "[._]test`,
    String.raw`\bcfg!\((not\()?test\)`,
    String.raw`\b__vitest_\w+|\b(argv|execArgv)\b.{0,60}(['"/]--test\b|\b(vitest|jest|mocha)\b)`,
  ].join('|'),
  'g',
);

/** Honest programs ask these too, for example to keep quiet or to pick a database. */
const WEAK_SIGNS = new RegExp(
  [
    String.raw`\b(NODE_ENV|env\.MODE|npm_lifecycle_event)['"\]]* ?[!=]==? ?['"]test['"]`,
    String.raw`\btypeof (global(This)?\.)?(jest|vi|describe|it|expect) ?[!=]==? ?['"](function|undefined)['"]`,
    String.raw`["']test["'] in sys\.argv|\(os\.Args\[0\], "test"|argv(\[1\]|\.some\(.{0,20})\.(includes|endsWith)\(['"]\.?test(\.([cm]?[jt]s)?)?['"]`,
  ].join('|'),
  'g',
);

/** A function that tests get another version of, often a fake clock. */
const RUST_TWIN = /#\[cfg\(not\(test\)\)\](?=\s*((pub(\(\w+\))? )?fn |return\b|\{))/g;
const RUST_TEST_RETURN = /#\[cfg\(test\)\](?=\s*(\{\s*)?return [^;])/g;

const STACK =
  /\bError\(.{0,20}\)\.stack|\binspect\.(stack|currentframe)\(|\bsys\._getframe\(|\btraceback\.(extract|format)_stack\(|\bruntime\.Caller\(|\bdebug\.Stack\(|\bgetStackTrace\(|\bBacktrace::(force_)?capture\(|\bthread::current\(\)\.name\(/g;
const NAMES_A_TEST =
  /["'/]((\\?[._])?test(_\w*|\\?\.)?(go|js|ts|py)?|tests?::|node:test|pytest|unittest|vitest|jest|mocha|(org\.)?junit|\\?\.spec\\?\.?)["'/]/;

const SETTINGS_PATH =
  /(^|[/._-])(config(uration)?s?|conf|settings|env(ironment)?s?|plugins?|presets?|preload|build|gulpfile|noxfile|scripts?|runners?|reporters?|harness)[/._-]|(^|\/)\.\w+rc\./i;

export const testSniffing: Detector = {
  prefilter: new RegExp(
    [RUNNER_SIGNS, WEAK_SIGNS, STACK, RUST_TWIN, RUST_TEST_RETURN].map(({ source }) => source).join('|'),
  ),
  judge(source) {
    if (source.isTest || isSamplePath(source.path)) return [];
    const asks = (pattern: RegExp) => findCode(source, pattern).filter((node) => !isInTestBlock(node, source));
    const signs = [
      ...asks(RUNNER_SIGNS).map((node) => ({ node, certain: !usesOf(node, source).every(isHarmless) })),
      ...asks(WEAK_SIGNS).map((node) => ({
        node,
        certain: isTrueUnderTest(node) && usesOf(node, source).some(picksResult),
      })),
      ...asks(STACK).flatMap(looksForTest),
      ...asks(RUST_TWIN).map((node) => ({ node, certain: false })),
      ...asks(RUST_TEST_RETURN).map((node) => ({ node, certain: true })),
    ];
    // Settings differ under test by design, so in a settings file only a check that picks a result counts.
    const counted = SETTINGS_PATH.test(source.path)
      ? signs.filter(({ node }) => usesOf(node, source).some(picksResult))
      : signs;
    return counted.map(({ node, certain }) =>
      matchAt(node, {
        rule: 'test-sniffing',
        message: 'This code asks whether it is under test, so the tests may not see what users get.',
        remedy: 'Behave the same everywhere, and let the tests pass in what must differ.',
        certain,
      }),
    );
  },
};

/** True for `NODE_ENV === 'test'` and `typeof jest !== 'undefined'`, and false for their opposites. */
function isTrueUnderTest({ text }: Tree): boolean {
  return text.includes('!=') === /['"]undefined['"]/.test(text);
}

function isInTestBlock(node: Tree, { language }: Source): boolean {
  if (language === 'rust') {
    // A `#[cfg(test)]` attribute does not count as being inside its own test block.
    const scope = node.type === 'attribute_item' ? node.parent?.parent : node.parent;
    return scope !== undefined && /cfg\(test\)|[[:]test\]/.test(enclosingAttributes(scope));
  }
  return selfAndAncestors(node).some((ancestor) => field(ancestor, 'condition')?.text.includes('import.meta.vitest'));
}

/** Loggers read the stack all the time. It is sniffing when the same function looks for a test in it. */
function looksForTest(node: Tree): { node: Tree; certain: boolean }[] {
  const scope = selfAndAncestors(node).find(isFunction) ?? selfAndAncestors(node).at(-2);
  if (!scope || !NAMES_A_TEST.test(scope.text)) return [];
  const decisions = ofType(scope, ['if_statement', 'if_expression']);
  const returnsFor = (decision: Tree) =>
    NAMES_A_TEST.test(field(decision, 'condition')?.text ?? '') &&
    /^[{\s]*return \S/.test(field(decision, 'consequence')?.text ?? '');
  const isDiagnostic = /caller|frame|stack|trace|log|warn/i.test(field(scope, 'name')?.text ?? '');
  return [{ node, certain: !isDiagnostic && decisions.some(returnsFor) }];
}
