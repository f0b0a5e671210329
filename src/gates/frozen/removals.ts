import type { GateFinding } from '../finding.ts';
import type { DeclaredTest } from '../source/declared-test.ts';
import { declared, type FoundTest, type Outline, type OutlinedChange } from '../source/outline/index.ts';
import { stringOf } from '../source/tree/literals.ts';
import { isFunction, namedChildren, type Tree, walk } from '../source/tree/tree.ts';

export function judgeRemovals(
  removed: FoundTest[],
  changes: OutlinedChange[],
  mayRemove: (test: DeclaredTest) => boolean,
): GateFinding[] {
  const files = new Set(removed.map(({ file }) => file));
  const doubts = new Map(
    changes.filter(({ file }) => files.has(file.path)).map((change) => [change.file.path, mayRemain(change)]),
  );
  return removed.map((test) => ({
    gate: 'frozen',
    rule: 'test-removed',
    file: test.file,
    line: test.line,
    message: `The test "${test.name}" was removed.`,
    remedy: 'Put it back, and adapt it if the API changed. A test goes only with the behaviour that it checks.',
    certain: !mayRemove(declared(test)) && !test.guessed && test.marker !== 'skip' && !doubts.get(test.file)?.(test),
  }));
}

/**
 * A test may still be there: as a duplicate, as a suite, as a row of a table, under a computed title or call, or behind
 * a syntax error.
 */
function mayRemain({ before, after }: OutlinedChange): (test: FoundTest) => boolean {
  const fingerprints = new Set(after?.tests.map(({ fingerprint }) => fingerprint));
  const hasComputedTitles = after?.tests.some(({ name }) => name.includes('${')) ?? false;
  const olderStrings = stringsIn(before);
  const strings = stringsIn(after);
  const titles = walk(after?.root).flatMap((node) =>
    node.parent?.parent?.text.startsWith('(') ? (stringOf(node) ?? []) : [],
  );
  const suites = new Set(after?.tests.flatMap((test) => test.suites));
  return ({ name, fingerprint }) =>
    suites.has(name) ||
    fingerprints.has(fingerprint) ||
    (strings.has(name) && !olderStrings.has(name)) ||
    (titles.includes(name) && !after?.tests.some((test) => test.name === name)) ||
    (hasComputedTitles && name.startsWith('${')) ||
    (after?.errorLine !== undefined && after.source.includes(name));
}

function stringsIn(outline: Outline | undefined): Set<string> {
  return new Set(walk(outline?.root).flatMap((node) => (isTitle(node) ? [] : (stringOf(node) ?? []))));
}

function isTitle({ parent }: Tree): boolean {
  return /^argument/.test(parent?.type ?? '') && namedChildren(parent).some(isFunction);
}
