import { printable } from '../../system/text.ts';

/** What editors, exports and keyboards add to a line without changing what it says. */

const ENTITIES: Record<string, string> = {
  nbsp: ' ',
  '#160': ' ',
  '#x20': ' ',
  '#32': ' ',
  amp: '&',
  lt: '<',
  gt: '>',
};
const FULL_WIDTH_OFFSET = 0xfee0;

/** Removes colours, unusual spaces, and the escapes of Google Docs and Notion. Code spans stay as they are. */
export function unescapeLine(typed: string): string {
  if (!/[^ -%'-[\]-~]/.test(typed)) return typed;
  return printable(typed)
    .replace(/[\u00ad\u200b\u200e\u200f\u2060\ufeff]/g, '')
    .replace(/\p{Zs}/gu, ' ')
    .replace(/`[^`]*`|\\([!-/:-@[-`{-~])|&(#?\w{2,4});/g, (all, sign, entity) => sign ?? ENTITIES[entity] ?? all);
}

/** Replaces full-width characters and dashes with ASCII. Every character keeps its offset. */
export function toAscii(text: string): string {
  if (!/[^ -~]/.test(text)) return text;
  return text
    .replace(/[！-～]/g, (sign) => String.fromCharCode(sign.charCodeAt(0) - FULL_WIDTH_OFFSET))
    .replace(/[\u2010-\u2015\u2212]/g, '-')
    .replaceAll('【', '[')
    .replaceAll('】', ']');
}
