import { listed, plural } from '../../system/text.ts';
import type { Line } from './lines.ts';
import type { MarkdownItem } from './markdown-items.ts';
import { toAscii, unescapeLine } from './typography.ts';

/**
 * Finds text that looks like requirements but produced no items. The model still reads it, but plans are not checked
 * against it.
 */

const ID_LIKE =
  /^[^\p{L}\d]*(\p{Lu}[\p{Lu}-]{0,15}[-_ .]?|(?:n?fr|[Rr]eq|us|ac)[-_]?|Requirement )(\d+)(?:\.\d+)*(?![\p{L}\d])/u;

export interface Stray {
  id: string;
  where: string;
}

/**
 * Finds unused ids at the start of a line, a table row or a line of code. Only ids with a consecutive neighbour count.
 */
export function findStrayIds(lines: readonly Line[], code: readonly string[], items: readonly MarkdownItem[]): Stray[] {
  const used = new Set(items.flatMap(({ line }) => [line, line.parent, line.parent?.parent]));
  const texts = [
    ...lines.flatMap((line) =>
      used.has(line)
        ? []
        : { text: line.plain, where: line.plain.startsWith('|') ? 'in a table' : 'in a form that is not read' },
    ),
    ...code.flatMap((raw) => (raw ? { text: toAscii(unescapeLine(raw)), where: 'in a code fence' } : [])),
  ];
  const found = texts.flatMap(({ text, where }) => {
    const [all, prefix = '', digits = ''] = ID_LIKE.exec(text.slice(0, 100)) ?? [];
    // Priorities, quarters and versions; and a task list's recap of the requirements.
    const isOther = /^[PQHV]$/.test(prefix) || (prefix === 'Requirement ' && items.length > 0);
    return all && !isOther ? { id: all.slice(all.indexOf(prefix)), where, prefix, number: Number(digits) } : [];
  });
  const seen = new Set(found.map(({ prefix, number }) => `${prefix} ${number}`));
  return found.filter(({ prefix, number }) => [-1, 1].some((step) => seen.has(`${prefix} ${number + step}`)));
}

export function describeStrays(name: string, strays: readonly Stray[]): string[] {
  return [...new Set(strays.map(({ where }) => where))].map((place) => {
    const ids = new Set(strays.filter(({ where }) => where === place).map(({ id }) => id));
    return `${name} has ${listed([...ids], 3)} ${place}`;
  });
}

export function describeUnreadLines(name: string, lines: readonly Line[], items: readonly MarkdownItem[]): string[] {
  const counted = new Set(items.flatMap(({ boxes }) => boxes));
  const hasSteps = items.some(({ form }) => form === 'step');
  const outside = lines.filter((line) => hasSteps && line.box === 'open' && !counted.has(line)).length;
  const demands =
    items.length > 0 ? 0 : lines.filter(({ bullet, plain }) => bullet && /\b(SHALL|MUST)\b/.test(plain)).length;
  return [
    ...(outside > 0 ? [`${name} has ${plural(outside, 'open box', 'open boxes')} outside its tasks`] : []),
    ...(demands > 1 ? [`${name} lists ${demands} requirements with no ids`] : []),
  ];
}
