import { idKey } from './ids.ts';
import { headingsOf } from './lines.ts';
import type { MarkdownItem } from './markdown-items.ts';

/** A repeated id is either another requirement, or a mention of the first, as in a roadmap or a traceability table. */

const COMPARED_LENGTH = 2000;
const RECAP = /\b(epics?|coverage|traceability|dependencies)\b/i;
const POINTS_ELSEWHERE = /^\W*(epics?|story|phase) \d/i;

/** Removes the mentions, and appends their text to the items that they name. */
export function withoutMentions(items: readonly MarkdownItem[]): MarkdownItem[] {
  const latest = new Map<string, MarkdownItem>();
  return items.flatMap((found) => {
    const first = latest.get(idKey(found.id));
    if (!first || !isMention(first, found)) {
      const item = { ...found };
      latest.set(idKey(item.id), item);
      return item;
    }
    if (!first.text.includes(found.text)) first.text += `\n${found.text}`;
    return [];
  });
}

function isMention(first: MarkdownItem, again: MarkdownItem): boolean {
  // An item with its own checkboxes is separate work.
  if (again.form !== 'statement' || again.boxes.length > 0) return false;
  // OpenSpec's ids are names, which two capabilities may share.
  if (!/\d/.test(again.id)) return false;
  if (first.exemption && !again.exemption && !restates(again.text, first.text) && !POINTS_ELSEWHERE.test(again.text))
    return false;
  const before = placeOf(first);
  const now = placeOf(again);
  if (first.file === again.file && before.heading === now.heading) return first.text === again.text;
  // Each story may have an AC-1, and each feature an FR-001.
  if (before.shape === now.shape && before.heading) return false;
  if ((now.isRecap && !before.isRecap) || POINTS_ELSEWHERE.test(again.text) || restates(again.text, first.text))
    return true;
  return first.file === again.file && (first.form === 'box' || (now.isNumbered && !before.isNumbered));
}

function placeOf({ line, file }: MarkdownItem) {
  const headings = headingsOf(line.parent);
  const titles = headings.filter(({ heading }) => heading !== 1).map(({ plain }) => plain);
  return {
    heading: headings.at(-1),
    shape: headings.at(-1)?.plain.replace(/[\d:].*/, ''),
    isRecap: [file.replace(/.*\//, ''), ...titles].some((title) => RECAP.test(title)),
    isNumbered: titles.some((title) => /^\P{N}*\p{L} ?\d/u.test(title)),
  };
}

/** Whether every word of `text` is also in `original`. */
function restates(text: string, original: string): boolean {
  const wordsOf = (words: string) => words.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  const known = new Set(wordsOf(original.slice(0, COMPARED_LENGTH)));
  return wordsOf(text).every((word) => known.has(word));
}
