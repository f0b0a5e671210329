import { diffArrays } from 'diff';
import { surplus } from '../../system/collections.ts';

/** Diffing costs the square of this. Beyond it, lines are paired by their text, in any order. */
const MAX_EDITS = 1000;

/** Line numbers from 1: `added` counts in the new text, `removed` in the old. */
interface LineDiff {
  added: Set<number>;
  removed: Set<number>;
}

export function trimmedLines(text: string | undefined): string[] {
  return text?.split('\n').map((line) => line.trim()) ?? [];
}

/** Indentation is ignored. */
export function diffLines(before: string | undefined, after: string | undefined): LineDiff {
  const oldLines = trimmedLines(before);
  const newLines = trimmedLines(after);
  const parts = before && after && diffArrays(oldLines, newLines, { maxEditLength: MAX_EDITS });
  if (!parts) return { added: unpaired(newLines, oldLines), removed: unpaired(oldLines, newLines) };
  const diff: LineDiff = { added: new Set(), removed: new Set() };
  let oldLine = 1;
  let newLine = 1;
  for (const { added, removed, count } of parts) {
    for (let offset = 0; offset < count; offset++) {
      if (added) diff.added.add(newLine + offset);
      if (removed) diff.removed.add(oldLine + offset);
    }
    if (!added) oldLine += count;
    if (!removed) newLine += count;
  }
  return diff;
}

function unpaired(lines: string[], others: string[]): Set<number> {
  const spare = surplus([...lines.entries()], [...others.entries()], ([, text]) => text);
  return new Set(spare.map(([index]) => index + 1));
}
