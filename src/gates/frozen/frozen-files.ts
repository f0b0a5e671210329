import type { ChangedFile } from '../change.ts';
import { belongsToTests, isTestInput } from '../source/file-kinds.ts';
import { type FoundTest, isTestCode, type Outline, outlineChange, outlineOf } from '../source/outline/index.ts';
import { shapeOf } from '../source/tree/shape.ts';
import { contains, field, namedChildren, parseTree, type Tree } from '../source/tree/tree.ts';
import { firstChangedLine, hasSameData, snapshotEntries } from './data.ts';
import { judgeFrozenCode } from './frozen-code.ts';
import { applyEdits, deletion, type Judgement, type Violation } from './violation.ts';

const NOTHING: Judgement = { violations: [] };

/** Judges a later change to a file that red wrote. `elsewhere` are the tests of all changed files as they are now. */
export async function judgeFrozenFile(
  file: ChangedFile,
  written: ChangedFile,
  elsewhere: FoundTest[],
): Promise<Judgement> {
  const { before: anchor, after } = await outlineChange(file);
  const isTestFile = anchor?.isTestFile ?? belongsToTests(file.path);
  if (!anchor) return isTestFile ? judgeData(file, written) : NOTHING;
  if (isTestFile && !after) return wholeFile(file);
  if (isTestInput(file.path)) return after && shapeOf(anchor.root) === shapeOf(after.root) ? NOTHING : wholeFile(file);
  const { before: base } = await outlineChange(written);
  const hasMoved = (test: FoundTest) =>
    !isTestFile &&
    elsewhere.some(
      ({ fingerprint, file, marker }) =>
        file !== test.file && fingerprint === test.fingerprint && marker === test.marker,
    );
  const judge = (now: Outline | undefined) => judgeFrozenCode(base, anchor, now ?? withoutTests(anchor), hasMoved);
  const violations = judge(after);
  const certain = violations.filter((violation) => violation.certain);
  if (certain.length === 0 || file.after === undefined) return { violations };
  const patched = applyEdits(
    file.after,
    certain.flatMap(({ edit }) => edit ?? []),
  );
  const outline = await outlineOf(file.path, patched);
  const isRestored =
    outline && (!outline.errorLine || after?.errorLine) && !judge(outline).some((violation) => violation.certain);
  if (isRestored) return { violations, restored: patched };
  return { violations, restored: isTestFile ? undefined : await withTestCodeOf(anchor, file.after) };
}

function withoutTests(outline: Outline): Outline {
  return { ...outline, tests: [], support: [], errorLine: undefined };
}

/** Returns `source` with all its test code replaced by the anchor's. */
export async function withTestCodeOf(anchor: Outline, source: string): Promise<string | undefined> {
  const holdsTests = (item: Tree) => anchor.tests.some(({ node }) => contains(item, node));
  const wanted = namedChildren(anchor.root).filter((item) => isTestCode(item) || holdsTests(item));
  const label = (item: Tree) => field(item, 'name')?.text;
  const names = new Set(wanted.map(label));
  const current = namedChildren((await parseTree(anchor.path, source))?.root);
  const stale = current.filter((item) => isTestCode(item) || (label(item) !== undefined && names.has(label(item))));
  const code = applyEdits(
    source,
    stale.map((item) => deletion(source, item)),
  );
  return `${[code.trimEnd(), ...wanted.map(({ text }) => text)].join('\n\n')}\n`;
}

function judgeData(file: ChangedFile, written: ChangedFile): Judgement {
  if (hasSameData(file)) return NOTHING;
  const anchor = snapshotEntries(file.path, file.before);
  if (!anchor) return wholeFile(file);
  const base = snapshotEntries(file.path, written.before);
  const now = snapshotEntries(file.path, file.after);
  const changed = [...anchor].filter(([name, text]) => base?.get(name) !== text && now?.get(name) !== text);
  const violations = changed.map(
    ([name]): Violation => ({
      rule: 'support-changed',
      line: firstChangedLine(file),
      message: `The frozen snapshot "${name}" was changed.`,
      certain: true,
    }),
  );
  const restore = (text: string, [name, entry]: [string, string]) => {
    const current = now?.get(name);
    return current ? text.replace(current, () => entry) : `${text}\n${entry}\n`;
  };
  return { violations, restored: now && file.after !== undefined ? changed.reduce(restore, file.after) : undefined };
}

function wholeFile(file: ChangedFile): Judgement {
  const message = `This file is frozen with the tests, and was ${file.status === 'deleted' ? 'deleted' : 'changed'}.`;
  return { violations: [{ rule: 'file-changed', line: firstChangedLine(file), message, certain: true }] };
}
