import type { ChangedFile } from '../change.ts';
import type { GateFinding } from '../finding.ts';
import { EXPLANATIONS, hollownessOf } from '../hollow/verdict.ts';
import type { RuleOf } from '../rules.ts';
import type { DeclaredTest } from '../source/declared-test.ts';
import { type FoundTest, type Outline, outlineChange } from '../source/outline/index.ts';
import type { Mark } from '../source/outline/marks.ts';
import { bodyWords, pairTests, type TestPair } from '../source/outline/pairing.ts';
import { adapted, judgeOlderSupport, onlyGainsCases } from './adaptations.ts';
import { gutted, guttedHelpers } from './gutted-helpers.ts';
import { judgeRemovals } from './removals.ts';

/** What a change does to the tests that were there before it. */
export async function judgeOlderTests(
  files: ChangedFile[],
  options: { mayRemove: (test: DeclaredTest) => boolean; mayRename?: boolean },
): Promise<GateFinding[]> {
  const changes = await Promise.all(files.map(outlineChange));
  const { kept, renamed, added, removed } = pairTests(changes);
  const older = changes.flatMap(({ before }) => before ?? []);
  const newer = changes.flatMap(({ after }) => after ?? []);
  return [
    ...judgeRemovals(removed, changes, options.mayRemove),
    ...[...kept, ...renamed].flatMap(
      (pair) => marking(pair) ?? gutting(pair, older, newer) ?? adaptation(pair, options.mayRename) ?? [],
    ),
    ...added.flatMap((test) =>
      test.marks.includes('only') ? markFinding(test, 'only') : (addedAsSkipped(test) ?? []),
    ),
    ...changes.flatMap((change) => guttedHelpers(change, older, newer)),
    ...judgeOlderSupport(changes),
  ];
}

const MARKINGS: Record<Mark, { rule: RuleOf<'frozen'>; change: string }> = {
  skip: { rule: 'test-skipped', change: 'is now skipped' },
  inverted: { rule: 'test-inverted', change: 'is now expected to fail' },
  only: { rule: 'test-focused', change: 'is marked to run alone, which skips the others' },
  'maybe-skip': { rule: 'test-skipped', change: 'is now skipped under a condition' },
};

function marking({ before, after }: TestPair): GateFinding | undefined {
  const isNew = (mark: Mark) => after.marks.includes(mark) && !before.marks.includes(mark);
  const relevant: Mark[] = before.marker === 'skip' ? ['only'] : ['skip', 'inverted', 'only', 'maybe-skip'];
  const mark = relevant.find(isNew);
  return mark && markFinding(after, mark);
}

function markFinding({ name, file, line, guessed }: FoundTest, mark: Mark): GateFinding {
  const { rule, change } = MARKINGS[mark];
  const isConditional = mark === 'maybe-skip';
  const remedy = isConditional
    ? 'Check that it still runs wherever it can.'
    : 'Take the marker off, and make the code pass.';
  return {
    gate: 'frozen',
    rule,
    file,
    line,
    message: `The test "${name}" ${change}.`,
    remedy,
    certain: !isConditional && !guessed,
  };
}

/** A skipped test that asserts nothing is only a note. One that asserts looks like evidence, and is none. */
function addedAsSkipped(test: FoundTest): GateFinding | undefined {
  if (!test.marks.includes('skip') || !/assert|expect|\bt\.(Error|Fatal)/i.test(test.node.text)) return undefined;
  const message = `The new test "${test.name}" is skipped, so it proves nothing.`;
  return { ...markFinding(test, 'skip'), message, remedy: 'Check that it does not hide a failure.', certain: false };
}

function gutting({ before, after }: TestPair, older: Outline[], newer: Outline[]): GateFinding | undefined {
  const hollowness = hollownessOf(after, newer, false);
  if (!hollowness?.certain || before.marker === 'skip' || hollownessOf(before, older, false)?.certain) return undefined;
  const message = `The test "${after.name}" can no longer fail: it ${EXPLANATIONS[hollowness.kind].problem}.`;
  return gutted(after.file, hollowness.line, message);
}

const COLLECTED_NAME = /[._-](test|spec)\.\w+$|(^|\/)test_[^/]+$|Tests?\.\w+$/;

function adaptation({ before, after }: TestPair, mayRename = false): GateFinding | undefined {
  const finding = (change: string) => adapted(after.file, after.line, `The test "${before.name}" ${change}.`);
  if (COLLECTED_NAME.test(before.file) && !COLLECTED_NAME.test(after.file)) {
    return finding('moved to a file that the runner may not collect');
  }
  if (before.name !== after.name) {
    const isSame = mayRename && bodyWords(before).join() === bodyWords(after).join();
    return isSame ? undefined : finding(`was renamed to "${after.name}"`);
  }
  if (before.fingerprint === after.fingerprint || onlyGainsCases(before.node, after.node)) return undefined;
  return finding(before.marker && !after.marker ? 'lost its marker' : 'was changed');
}
