import { idKey } from './ids.ts';
import { headingsOf } from './lines.ts';
import type { MarkdownItem } from './markdown-items.ts';

/** An id that comes again is either another requirement, or the same one named where it is planned or traced. */

const COMPARED_LENGTH = 2000;
const RECAP = /\b(epics?|coverage|traceability|dependencies)\b/i;
const POINTS_ELSEWHERE = /^\W*(epics?|story|phase) \d/i;

/** A mention adds its words to the item that it names. */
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
  // Whatever has boxes of its own is work of its own.
  if (again.form !== 'statement' || again.boxes.length > 0) return false;
  // OpenSpec's ids are names, which two capabilities may share.
  if (!/\d/.test(again.id)) return false;
  if (first.exemption && !again.exemption && !restates(again.text, first.text) && !POINTS_ELSEWHERE.test(again.text))
    return false;
  const [before, now] = [placeOf(first), placeOf(again)];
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

/** It has no word that the original lacks. */
function restates(text: string, original: string): boolean {
  const wordsOf = (words: string) => words.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  const known = new Set(wordsOf(original.slice(0, COMPARED_LENGTH)));
  return wordsOf(text).every((word) => known.has(word));
}
