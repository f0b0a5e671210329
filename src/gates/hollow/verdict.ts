import type { FoundTest, Outline } from '../source/tests/outline.ts';
import { field, type Tree } from '../source/tests/tree.ts';
import type { Flaw } from './assertions.ts';
import { canFail, evidenceIn } from './evidence.ts';

export interface Hollowness {
  kind: Flaw | 'no-assertion';
  line: number;
  certain: boolean;
}

const SURVIVAL =
  /\b(not|n t|never|no|without|doesnt|dont|non)\b.{0,30}\b(throw|rais|panic|crash|error|fail|reject|hang|block|deadlock|leak|warn|exception|blow|overflow|segfault|loop|explod|die)|\b(smoke|compil\w+|type ?check\w*|regression|issue|bug|gh|ticket|race|races|racy|deadlocks?|segfault\w*|crash\w*|leaks?|no ?op|importable|imports?|stress|fuzz\w*|panic\w*|terminates?|tolerates?|survives?|concurren\w+|safe(ly)?|send|sync)\b/;
const SAMENESS =
  /\b(same|itself|self|equal\w*|eq|ident\w+|determinis\w+|stable|consistent\w*|cach\w+|memo\w*|singleton|reflexiv\w+|idempoten\w+|hash\w*|repeat\w*|nan|intern\w*|pure|reproduc\w+|cmp|compar\w+|ord)\b/;
const TYPE_LEVEL =
  /@ts-expect-error|\bsatisfies\b|\b(expect|assert)Type|\b(Expect|Assert\w*|Equals?)<|^\s*type \w+.*=|\bvar _ |\b(let|const) _\w*\s*:|\breveal_type\(|::<|\b(impl|struct|enum|trait)\b[^\n]*[{;]/m;

/** Why a test cannot fail, or why one of its assertions cannot. */
export function hollownessOf(test: FoundTest, others: readonly Outline[]): Hollowness | undefined {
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
  if (!worst && TYPE_LEVEL.test(fn.text)) return undefined;
  if (lost) return { ...place, certain: !evidence.mayAssert };
  const intent = statedIntent(test);
  const isExcused =
    place.kind === 'self-comparing' ? SAMENESS.test(intent) : evidence.callsCode && SURVIVAL.test(intent);
  return { ...place, certain: !evidence.mayAssert && !isExcused };
}

function hasError(node: Tree): boolean {
  return node.type === 'ERROR' || node.children.some(hasError);
}

/** Tests that fail by what they return, or that are not there to check a result. */
function isExempt({ name, file, node }: FoundTest, fn: Tree): boolean {
  if (/^Fuzz|bench/i.test(name) || /\.test-d\.|(^|\/)(bench\w*|examples?)\//.test(file)) return true;
  if (
    /^@.*(TestFactory|Property|image_comp|check_figures|raises|abstractmethod)|\bbenchmark\b/m.test(
      node.text.slice(0, (field(fn, 'body')?.start ?? 0) - node.start),
    )
  )
    return true;
  return fn.type === 'function_item' && field(fn, 'return_type') !== undefined && !/\bOk\(\(\)\)\s*\}$/.test(fn.text);
}

/** The test's name, comments and docstring, as lower-case words. */
function statedIntent({ name, node, outline }: FoundTest): string {
  const above = /(^[ \t]*(\/\/|#|\*|\/\*).*\n)+[ \t]*$/m.exec(
    outline.source
      .slice(Math.max(0, node.start - 600), node.start)
      .split(/\n\s*\n/)
      .at(-1) ?? '',
  );
  const remarks = node.text.match(/(\/\/|#(?!\[)).*|\/\*[\s\S]*?\*\/|"""[\s\S]*?"""/g) ?? [];
  return [name, above?.[0], ...remarks]
    .join(' . ')
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .replace(/[^A-Za-z.]+/g, ' ')
    .toLowerCase();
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
    remedy: 'Move the assertion out of the handler’s reach, or throw the error again.',
  },
  unreachable: { problem: 'has an assertion that never runs', remedy: 'Remove what keeps the assertion from running.' },
};
