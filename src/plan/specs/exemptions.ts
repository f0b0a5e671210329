import type { Label } from './labels.ts';
import type { Line } from './lines.ts';
import type { Exemption } from './spec.ts';

/**
 * Finds what a spec marks as not wanted now. The whole title must be such a mark, since "Deferred payments" and
 * "Optional fields" are features. Anything worded differently stays open, and the planner may defer it.
 */

const THINGS =
  '(?: (?:requirements?|features?|items?|tasks?|work|scope|goals?|ideas|enhancements|improvements|considerations))*';
const LATER =
  '(?:deferred|postponed)(?: (?:to|until|for|beyond) .*)?|future|later|(?:later|future|next) (?:release|version|phase)s?|post-mvp';
const WORDS: [Exemption, string][] = [
  ['deferred', LATER],
  ['optional', 'optional|nice[ -]to[ -]haves?|stretch'],
  ['cancelled', 'cancell?ed|withdrawn|dropped'],
  [
    'out of scope',
    "(?:explicitly )?(?:out[ -]of[ -]scope|not in scope|non[ -]?goals?)(?: .*)?|won['’]t (?:have|do)|" +
      '対象外|スコープ外|范围外|非目标|범위 외|hors périmètre|fuera del? alcance|fora d[eo] escopo|nicht-ziele',
  ],
];
const TITLES = WORDS.map(([exemption, words]) => ({ exemption, pattern: new RegExp(`^(?:${words})${THINGS}$`, 'i') }));
const SAYS_DEFERRED = /^[*_]*(deferred|postponed)([*_]*([.;:,]|$| -)| (to|until|for|beyond) )/i;
// Not "~~FR-001~~ FR-002: …", nor "~~Lend~~ Renew a book".
const STRUCK_OUT = /^[*_]*~~[^~]+~~[*_]*($| *[(-])/;
const VERSION = /^\W*v(\d+(?:\.\d+)?)\+?\s+(\S+)/i;

export function findExemptions(lines: readonly Line[], labels: Map<Line, Label>): Map<Line, Exemption> {
  const found = new Map<Line, Exemption>(findLaterVersions(lines).map((heading) => [heading, 'deferred']));
  for (const [index, line] of lines.entries()) {
    const isTitle = index === 0 && line.heading === 1;
    const own = isTitle ? undefined : ownExemption(line, labels.get(line), lines[index + 1]);
    const exemption = own ?? found.get(line.lead ?? line.parent ?? line);
    if (exemption && !found.has(line)) found.set(line, exemption);
  }
  return found;
}

function ownExemption(line: Line, label: Label | undefined, next: Line | undefined): Exemption | undefined {
  const { plain, heading, box } = line;
  if (line.isOptional) return 'optional';
  if (box !== 'ticked' && STRUCK_OUT.test(plain)) return 'cancelled';
  if (heading && /^REMOVED\b/.test(plain)) return 'to be removed';
  if (heading && next && !next.bullet && !next.heading && SAYS_DEFERRED.test(next.plain)) return 'deferred';

  const words = plain.slice(plain.length - (label ?? line).text.length).replace(/^[\d.\s]+/, '');
  const isItem = label !== undefined || box !== undefined;
  const notes = [...words.matchAll(/[([]([^()[\]]{1,80})[)\]](?!\()/g)].flatMap(({ 1: note = '', index }) => {
    // In "takes a phone number (optional)", it is the number that is optional.
    const isAboutAll = heading || index < 3 || (isItem && /^(deferred|postponed|post-mvp|out of scope)/i.test(note));
    return (isAboutAll && exemptionOf(note.replace(/( - |[,;:]).*/, ''))) || [];
  });
  return notes[0] ?? (isItem ? undefined : exemptionOf(words.replace(/[([].*| [-/] .*/, '')));
}

function exemptionOf(title: string): Exemption | undefined {
  if (title.length > 80) return undefined;
  const bare = title.replace(/^[^\p{L}]+/u, '').replace(/[^\p{L}\d]+$/u, '');
  return TITLES.find(({ pattern }) => pattern.test(bare))?.exemption;
}

/**
 * Finds headings such as `v2 Requirements` next to `v1 Requirements`, unless work has already moved on to them. `v2
 * API` next to `v1 API` does not count, since both are wanted.
 */
function findLaterVersions(lines: readonly Line[]): Line[] {
  const versions = lines.flatMap((line, start) => {
    const [, number, noun = ''] = (line.heading && VERSION.exec(line.plain)) || [];
    if (!number) return [];
    const boxes = new Set<Line['box']>();
    for (let at = start + 1; (lines[at]?.depth ?? 0) > line.depth; at++) boxes.add(lines[at]?.box);
    return {
      line,
      number: Number(number),
      noun,
      hasOpen: boxes.has('open'),
      hasBoxes: boxes.has('open') || boxes.has('ticked'),
    };
  });
  const current = versions.find(({ hasOpen, hasBoxes }) => hasOpen || !hasBoxes);
  const [first] = versions;
  if (!first || !current) return [];
  const last = current.hasOpen ? current : first;
  const later = versions.filter(({ line, number }) => line.heading === first.line.heading && number > last.number);
  return later
    .filter(({ noun, hasBoxes }) => /^(requirements|scope|features)/i.test(noun) || (first.hasBoxes && !hasBoxes))
    .map(({ line }) => line);
}
