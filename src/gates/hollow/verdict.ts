import type { FoundTest, Outline } from '../source/outline/index.ts';
import { contains, field, selfAndAncestors, type Tree, walk } from '../source/tree/tree.ts';
import type { Assertion, Flaw } from './assertions.ts';
import { canFail, evidenceIn } from './evidence.ts';
import { isAboutSameness, looksLikeItOnlyRuns, saysItOnlyRuns } from './intent.ts';

interface Hollowness {
  kind: Flaw | 'no-assertion';
  line: number;
  certain: boolean;
}

const TYPE_LEVEL =
  /@ts-expect-error|\b(expect|assert)Type|\b(Expect|Assert\w*|Equals?)<|^\s*type \w+.*=|\bvar _ |\b(let|const) _\w*\s*:|\breveal_type\(|::<|^\s*(impl|struct|enum|trait|interface)\b[^\n]*[{;]|\blet \w+!:|= <[A-Z]\w*>\(/m;

/** Tests of types, benchmarks and examples. `com/example` is only a Java package. */
const CHECKS_NO_RESULT = /\.(test-d|tst|types?\.test)\.|(^|\/)(?<!(com|org|net)\/)(bench(es|marks?)?|examples?)\//;
const JUDGED_FROM_OUTSIDE =
  /^@.*(TestFactory|Property|image_comp|check_figures|raises|abstractmethod)|[(,]\s*benchmark\s*[,):]/m;

/**
 * Why a test cannot fail, or why one of its assertions cannot. An older test is judged more strictly, since it used to
 * assert.
 */
export function hollownessOf(test: FoundTest, others: readonly Outline[], isNew: boolean): Hollowness | undefined {
  const { fn, outline, marker } = test;
  if (marker === 'skip' || test.marks.includes('inverted') || test.guessed) return undefined;
  if (!outline.language) return hollownessOfText(test);
  if (!fn || !field(fn, 'body') || isExempt(test, fn) || (outline.errorLine !== undefined && hasError(fn)))
    return undefined;
  const evidence = evidenceIn(fn, outline, others);
  const flawed = evidence.assertions.filter(({ flaw }) => flaw);
  const lost = flawed.find(({ flaw }) => flaw !== 'constant' && flaw !== 'self-comparing');
  const worst = lost ?? flawed.find(({ flaw }) => flaw === 'self-comparing') ?? flawed[0];
  const place = {
    kind: worst?.flaw ?? 'no-assertion',
    line: worst ? outline.lineAt(worst.node.start) : test.line,
  } as const;
  if (canFail(evidence)) return lost && lost.flaw !== 'unreachable' ? { ...place, certain: false } : undefined;
  if (!worst && (TYPE_LEVEL.test(fn.text) || walk(fn).some(({ type }) => type === 'satisfies_expression')))
    return undefined;
  if (lost) return { ...place, certain: !evidence.mayAssert && !/\.unwrap\(\)$/.test(lost.node.text) };
  if (evidence.mayAssert || isStepOfAssertingTest(test, others)) return { ...place, certain: false };
  if (place.kind === 'self-comparing') return { ...place, certain: !isAboutSameness(test) };
  const isExcused = saysItOnlyRuns(test) || (isNew && looksLikeItOnlyRuns(test, evidence.callees));
  return { ...place, certain: evidence.callees.size === 0 || !isExcused };
}

/** A subtest may be only setup for an assertion in its parent. */
function isStepOfAssertingTest({ node, outline }: FoundTest, others: readonly Outline[]): boolean {
  if (!node.parent || !selfAndAncestors(node.parent).some(({ isTest }) => isTest)) return false;
  return outline.tests.some(({ fn }) => {
    if (!fn || !contains(fn, node) || contains(node, fn)) return false;
    const isOwn = (assertion: Assertion) => !selfAndAncestors(assertion.node, fn).some(({ isTest }) => isTest);
    return evidenceIn(fn, outline, others).assertions.some((assertion) => !assertion.flaw && isOwn(assertion));
  });
}

function hasError(node: Tree): boolean {
  return node.type === 'ERROR' || node.children.some(hasError);
}

/** Tests that fail by what they return, or that are not there to check a result. */
function isExempt({ name, file, node }: FoundTest, fn: Tree): boolean {
  const head = node.text.slice(0, (field(fn, 'body')?.start ?? 0) - node.start);
  if (/^Fuzz(?![a-z])/.test(name) || CHECKS_NO_RESULT.test(file) || JUDGED_FROM_OUTSIDE.test(head)) return true;
  return fn.type === 'function_item' && field(fn, 'return_type') !== undefined && !/\bOk\(\(\)\)\s*\}$/.test(fn.text);
}

/** Without a grammar, only a body with nothing in it is worth a reviewer's look. */
function hollownessOfText({ node, line }: FoundTest): Hollowness | undefined {
  const body = node.children.slice(1).map(({ text }) => text);
  const isEmpty =
    body.length > 0 &&
    body.every((text) =>
      /^([{}:]|end|true|expect \( true \) \. to \w+ \(? ?true ?\)?|Assert \. (Is)?True \( true \))$/.test(text),
    );
  return isEmpty ? { kind: 'no-assertion', line, certain: false } : undefined;
}

export const EXPLANATIONS: Record<Hollowness['kind'], { problem: string; remedy: string }> = {
  'no-assertion': {
    problem: 'asserts nothing',
    remedy: 'Assert on the result. If it only has to run without an error, say so in its name.',
  },
  constant: {
    problem: 'asserts something that is always true',
    remedy: 'Assert on what the code under test returns or does.',
  },
  'self-comparing': {
    problem: 'compares a value with itself',
    remedy: 'Compare the result with an expected value that is written out.',
  },
  'no-matcher': {
    problem: 'has an expectation whose matcher is missing or never called',
    remedy: 'Call a matcher on it.',
  },
  swallowed: {
    problem: 'catches the failure of its own assertion',
    remedy: "Move the assertion out of the handler's reach, or throw the error again.",
  },
  unreachable: { problem: 'has an assertion that never runs', remedy: 'Remove what keeps the assertion from running.' },
};
