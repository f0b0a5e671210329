import { takePairs } from '../../../system/collections.ts';
import { wordsOf } from '../tree/shape.ts';
import { field } from '../tree/tree.ts';
import type { FoundTest, OutlinedChange } from './index.ts';

const NEARLY_THE_SAME = 0.7;
const HALF_THE_SAME = 0.4;
/** Beyond this many comparisons, a renamed test is looked for only near where it was. */
const MAX_COMPARISONS = 250_000;
const NEARBY_LINES = 200;

export interface TestPair {
  before: FoundTest;
  after: FoundTest;
}

interface Pairing {
  /** Under the same name, wherever they are now. */
  kept: TestPair[];
  renamed: TestPair[];
  added: FoundTest[];
  removed: FoundTest[];
}

type Key = (test: FoundTest) => unknown[];

/** From the surest match to the loosest. */
const SAME_TEST: Key[] = [
  ({ file, suites, name, fingerprint }) => [file, suites, name, fingerprint],
  ({ file, name, fingerprint }) => [file, name, fingerprint],
  ({ file, suites, name }) => [file, suites, name],
  ({ name, fingerprint }) => [name, fingerprint],
  ({ file, name }) => [file, name],
  ({ suites, name }) => [suites, name],
  ({ name }) => [name],
];

export function pairTests(changes: Pick<OutlinedChange, 'before' | 'after'>[]): Pairing {
  const older = new Set(changes.flatMap(({ before }) => before?.tests ?? []));
  const newer = new Set(changes.flatMap(({ after }) => after?.tests ?? []));
  const pairBy = (key: Key) => takePairs(older, newer, (test) => JSON.stringify(key(test)));
  const kept = SAME_TEST.flatMap(pairBy);
  const renamed = [...pairBy(bodyWords), ...takeSimilar(older, newer)];
  return { kept, renamed, added: [...newer], removed: [...older] };
}

function takeSimilar(older: Set<FoundTest>, newer: Set<FoundTest>): TestPair[] {
  if (older.size === 0) return [];
  const profileOf = (test: FoundTest) => ({ test, body: phrasesOf(test), title: titleWords(test) });
  const candidates = [...newer].map(profileOf);
  const looksEverywhere = older.size * newer.size <= MAX_COMPARISONS;
  return [...older].map(profileOf).flatMap(({ test: before, body, title }) => {
    let best: { after?: FoundTest; score: number } = { score: NEARLY_THE_SAME };
    const inReach = looksEverywhere ? candidates : candidates.filter(({ test }) => areNeighbours(test, before));
    for (const { test: after, ...other } of inReach) {
      const bodyScore = newer.has(after) ? overlap(body, other.body) : 0;
      // If the titles are nearly the same, the bodies may differ more.
      const titleScore = after.file === before.file && bodyScore > HALF_THE_SAME ? overlap(title, other.title) : 0;
      if (Math.max(bodyScore, titleScore) > best.score) best = { after, score: Math.max(bodyScore, titleScore) };
    }
    const { after } = best;
    if (!after) return [];
    older.delete(before);
    newer.delete(after);
    return [{ before, after }];
  });
}

function areNeighbours(a: FoundTest, b: FoundTest): boolean {
  return Math.abs(a.line - b.line) <= NEARBY_LINES && a.file === b.file;
}

export function bodyWords({ fn, node, outline }: FoundTest): string[] {
  if (outline.language) return wordsOf(field(fn, 'body') ?? node);
  return wordsOf(node)
    .slice(node.children.length > 1 ? 1 : 0)
    .flatMap((line) => line.split(' '));
}

/** Single words and pairs of them, so that both vocabulary and order count. */
function phrasesOf(test: FoundTest): Set<string> {
  return new Set(bodyWords(test).flatMap((word, index, words) => [word, `${word} ${words[index + 1]}`]));
}

function titleWords({ name }: FoundTest): Set<string> {
  return new Set(
    name
      .match(/[A-Z]?[a-z]+|[A-Z]+|\d+/g)
      ?.map((word) => word.toLowerCase())
      .filter((word) => !/^(test|should)$/.test(word)),
  );
}

function overlap(these: Set<string>, those: Set<string>): number {
  let shared = 0;
  for (const phrase of these) if (those.has(phrase)) shared++;
  return (2 * shared) / (these.size + those.size);
}

export function isEdited({ before, after }: TestPair): boolean {
  return before.fingerprint !== after.fingerprint || before.marker !== after.marker;
}
