import { kebabCase } from '../plan-format.ts';
import type { SpecItem } from './spec.ts';

const WORDS_IN_ID = 6;
const CHECK = '(?:test|check|verif|confirm|review|inspect|QA)\\w*';
const FOR_A_PERSON = new RegExp(
  `^\\W*manual\\W*:|[([]manual[)\\]]|\\b(?:manual|visual)(?:ly)? ${CHECK}|\\b${CHECK} (?:manually|visually|by hand|in (?:the |a )?browser)`,
  'i',
);

/** `FR-001`, `fr 001` and `FR_001` are one id; `1.12` and `11.2` are two. */
export function idKey(id: string): string {
  return id.toLowerCase().replace(/(?!(?<=\d)\.\d)[^\p{L}\p{N}]/gu, '');
}

export function byIdKey(items: readonly SpecItem[]): Map<string, SpecItem> {
  return new Map(items.map((item) => [idKey(item.id), item]));
}

/** Makes an id from an item's first words. Unlike its position, they stay the same when other items are added. */
export function idFromText(text: string): string {
  return kebabCase(text).split('-').slice(0, WORDS_IN_ID).join('-') || 'item';
}

export function saysManual(text: string): boolean {
  return FOR_A_PERSON.test(text);
}

/** A second use of an id, as by two features that each have an FR-001, becomes `FR-001~b`. */
export function withDistinctIds(items: readonly SpecItem[]): SpecItem[] {
  const uses = new Map<string, number>();
  const latest = new Map<string, string>();
  return items.map((item) => {
    const use = uses.get(idKey(item.id)) ?? 0;
    const id = use === 0 ? item.id : `${item.id}~${(use + 10).toString(36)}`;
    const parent = item.parent && latest.get(item.parent);
    uses.set(idKey(item.id), use + 1);
    latest.set(item.id, id);
    return { ...item, id, parent, weight: use > 0 && item.weight === 'required' ? 'tracked' : item.weight };
  });
}
