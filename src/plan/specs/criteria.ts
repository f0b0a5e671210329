import { headingsOf, type Line } from './lines.ts';

/** Kiro's acceptance criteria in any language: a numbered list, under a label, under a numbered heading. */

const NUMBERED = /^[^\p{L}\d]*(\p{L}[\p{L} ]{0,30}?)?[ #-]*(\d+)(\.\d)?/u;
const NO_REQUIREMENT = /\b(phase|step|stage|task|story|epic|sprint|milestone|iteration|scenario|option)$/i;
const ENGLISH_LABEL = /acceptance criteria/i;
const EARS = /\b(SHALL|WHEN|THEN)\b/;
const DOTTED = /^(\d+\.\d+)\.?\s+/;

export interface Criterion {
  id: string;
  text: string;
}

/** Criterion 2 of requirement 3 is 3.2, also in a list that says "1." on every line. */
export function findCriteria(lines: readonly Line[], fileName: string): Map<Line, Criterion> {
  const candidates = listCandidates(lines);
  const labels = candidates.map(({ label }) => label);
  const usual = labels.some((label) => ENGLISH_LABEL.test(label)) ? undefined : commonest(labels);
  const isUsual = (label: string) => label === usual || ENGLISH_LABEL.test(label);
  // Also accept a requirement whose label is worded differently from the others.
  const withUsualLabel = new Set(candidates.filter(({ label }) => isUsual(label)).map(({ number }) => number));
  const listed = candidates.filter(
    ({ label, number, hasStory }) => isUsual(label) || (hasStory && !withUsualLabel.has(number)),
  );
  const hasEars = listed.some(({ line }) => EARS.test(line.plain));
  const isKiroFile = /(^|\/)requirements\.md$/i.test(fileName);
  const counts = new Map<string, number>();
  const criteria = listed.flatMap(({ line, word, number, hasStory }): [Line, Criterion][] => {
    // The layout alone is not enough, since the steps of a manual look the same.
    const isNamed = /^requirement$/i.test(word) && usual === undefined;
    const isKiro = word ? isNamed || hasEars || isKiroFile || hasStory : isKiroFile && (hasEars || usual === undefined);
    if (!isKiro) return [];
    const [start = '', own] = (!line.bullet && DOTTED.exec(line.plain)) || [];
    counts.set(number, Math.max(Number(line.bullet ?? 0), (counts.get(number) ?? 0) + 1));
    return [[line, { id: own ?? `${number}.${counts.get(number)}`, text: line.text.slice(start.length) }]];
  });
  return new Map(criteria);
}

function listCandidates(lines: readonly Line[]) {
  const stories = new Set<Line | undefined>();
  let bold: Line | undefined;
  return lines.flatMap((line) => {
    const isBold = !line.bullet && !line.heading && /^(\*\*|__)/.test(line.plain);
    if (line.heading || isBold) bold = isBold ? line : undefined;
    if (isBold) stories.add(line.parent);
    const isNumbered = /^\d/.test(line.bullet ?? '') || (!line.heading && !line.bullet && DOTTED.test(line.plain));
    if (!isNumbered || line.parent?.bullet) return [];

    const headings = headingsOf(line);
    const titles = headings.map(({ plain }) => NUMBERED.exec(plain));
    const english = titles.findLastIndex((title) => /^requirement$/i.test(title?.[1] ?? ''));
    const at = english >= 0 ? english : titles.findLastIndex((title) => title && !title[3]);
    const [, word = '', number = ''] = titles[at] ?? [];
    const subheading = headings[at + 1];
    const label =
      [bold, ...headings.slice(at + 1)].find((own) => ENGLISH_LABEL.test(own?.plain ?? '')) ?? subheading ?? bold;
    if (!number || !label || NO_REQUIREMENT.test(word)) return [];
    const hasStory = subheading !== undefined && stories.has(headings[at]);
    return { line, word, number, hasStory, label: label.plain.replace(/:.*|[*_\d.]/g, '').trim() };
  });
}

export function commonest(words: readonly string[]): string | undefined {
  const counts = new Map<string, number>();
  for (const word of words) counts.set(word, (counts.get(word) ?? 0) + 1);
  return [...counts].sort(([, a], [, b]) => b - a)[0]?.[0];
}
