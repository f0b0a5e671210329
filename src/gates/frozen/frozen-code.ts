import { assertionAt } from '../hollow/assertions.ts';
import { isNewMember, isTableRow } from '../source/outline/additions.ts';
import type { FoundTest, Outline } from '../source/outline/index.ts';
import { isEdited, pairTests } from '../source/outline/pairing.ts';
import { missingFrom, type Support, shareName } from '../source/outline/support.ts';
import { additionsTo, wordsOf } from '../source/tree/shape.ts';
import { field, namedChildren, type Tree } from '../source/tree/tree.ts';
import type { Edit, Violation } from './violation.ts';

/** `hasMoved` excuses a test that left a source file together with its code. */
export function judgeFrozenCode(
  base: Outline | undefined,
  anchor: Outline,
  now: Outline,
  hasMoved: (test: FoundTest) => boolean,
): Violation[] {
  const frozen = frozenIn(base, anchor);
  if (frozen.tests.length + frozen.support.length === 0) return [];
  if (now.errorLine && !anchor.errorLine && now.tests.length < anchor.tests.length) {
    return [
      {
        rule: 'test-changed',
        line: now.errorLine,
        message: 'A file with frozen tests no longer parses.',
        certain: true,
      },
    ];
  }
  const successors = new Map(
    pairTests([{ before: anchor, after: now }]).kept.map(({ before, after }) => [before, after]),
  );
  const staying = frozen.tests.filter((test) => successors.has(test) || !hasMoved(test));
  const isEmptied = staying.length === 0 && frozen.tests.length > 0;
  return [
    ...staying.flatMap((test) => judgeTest(test, successors, now) ?? []),
    ...(isEmptied ? [] : judgeFrozenSupport(frozen.support, anchor, now)),
    ...newFocus(anchor, now),
  ];
}

/** The tests and support that `anchor` has and `base` had not. */
function frozenIn(base: Outline | undefined, anchor: Outline): { tests: FoundTest[]; support: Support[] } {
  const { kept, renamed, added } = pairTests([{ before: base, after: anchor }]);
  const tests = [...added, ...[...kept.filter(isEdited), ...renamed].map(({ after }) => after)];
  return { tests, support: missingFrom(anchor.support, base?.support ?? []) };
}

function newFocus(anchor: Outline, now: Outline): Violation[] {
  const isFocused = ({ marks }: FoundTest) => marks.includes('only');
  const focused = now.tests.find(isFocused);
  if (!focused || anchor.tests.some(isFocused)) return [];
  const message = `The test "${focused.name}" is marked to run alone, which skips the frozen ones.`;
  return [{ rule: 'test-neutered', line: focused.line, message, certain: true }];
}

function judgeTest(test: FoundTest, successors: Map<FoundTest, FoundTest>, now: Outline): Violation | undefined {
  const current = successors.get(test);
  const violation = (change: string, edit?: Edit) => ({
    rule: 'test-changed' as const,
    line: current?.line ?? test.line,
    message: `The frozen test "${test.name}" was ${change}.`,
    certain: true,
    edit,
  });
  if (!current) return violation('removed or renamed', reinsertion(test, successors, now));
  const restore = { start: current.node.start, end: current.node.end, text: test.node.text };
  if (current.marks.some((mark) => !test.marks.includes(mark))) return violation('marked or skipped', restore);
  if (current.suites.join('\n') !== test.suites.join('\n')) return violation('moved to another suite');
  const additions = additionsTo(test.node, current.node);
  const isStronger = additions?.every((added) => isTableRow(added) || isFinalAssertion(added, current, additions));
  return isStronger ? undefined : violation('changed', restore);
}

/** After everything that red wrote, an assertion can only make the test harder to pass. */
function isFinalAssertion(added: Tree, test: FoundTest, additions: Tree[]): boolean {
  const body = field(test.fn, 'body');
  const later = namedChildren(body).filter(({ start }) => start > added.start);
  if (added.parent !== body || !later.every((statement) => additions.includes(statement))) return false;
  const expression = added.type === 'expression_statement' ? namedChildren(added)[0] : added;
  const inner = expression?.type === 'await_expression' ? namedChildren(expression)[0] : expression;
  return inner !== undefined && assertionAt(inner, new Set(['t'])) !== undefined;
}

function reinsertion(test: FoundTest, successors: Map<FoundTest, FoundTest>, now: Outline): Edit | undefined {
  const isSibling = ({ suites }: FoundTest) => suites.join('\n') === test.suites.join('\n');
  const earlier = test.outline.tests.findLast(
    (other) => other.line < test.line && successors.has(other) && isSibling(other),
  );
  const neighbour = (earlier && successors.get(earlier)) ?? now.tests.findLast(isSibling);
  if (!neighbour) return undefined;
  const { start, end } = neighbour.node;
  const indent = /^[ \t]*/.exec(now.source.slice(now.source.lastIndexOf('\n', start) + 1))?.[0] ?? '';
  return { start: end, end, text: `\n\n${indent}${test.node.text}` };
}

function judgeFrozenSupport(frozen: Support[], anchor: Outline, now: Outline): Violation[] {
  const fresh = missingFrom(now.support, anchor.support);
  const gone = new Set(missingFrom(anchor.support, now.support).map(({ shape }) => shape));
  const used = new Set(gone.size > 0 ? wordsOf(now.root) : []);
  return frozen.flatMap((piece): Violation[] => {
    const [name] = piece.names;
    if (!gone.has(piece.shape) || (piece.imported && name && name !== '*' && !used.has(name))) return [];
    const extendsIt = (other: Support) => shareName(piece, other) && onlyGainsMembers(piece.node, other.node);
    if (!piece.imported && fresh.some(extendsIt)) return [];
    const successor = fresh.find(({ names }) => name !== undefined && names.includes(name));
    const isReplaceable = successor && !piece.isFrame && !piece.imported;
    return [
      {
        rule: 'support-changed',
        line: successor ? now.lineAt(successor.node.start) : anchor.lineAt(piece.node.start),
        message: `${name ? `\`${name}\`, which frozen tests rely on,` : 'The set-up of frozen tests'} was changed.`,
        certain: true,
        edit: isReplaceable
          ? { start: successor.node.start, end: successor.node.end, text: piece.node.text }
          : undefined,
      },
    ];
  });
}

function onlyGainsMembers(before: Tree, after: Tree): boolean {
  const isSuite = (added: Tree) => /^(describe|context|suite)\b/.test(added.text);
  const additions = additionsTo(before, after);
  return additions?.every((added) => isTableRow(added) || isNewMember(added) || isSuite(added)) ?? false;
}
