import { toAscii, unescapeLine } from './typography.ts';

/** One line of Markdown that is neither blank, nor code, nor a comment. */
export interface Line {
  /** The 1-based line number. */
  number: number;
  /** Without its heading marks, its bullet and its box. */
  text: string;
  /** The same with ASCII punctuation, to match against. */
  plain: string;
  indent: number;
  heading?: number;
  /** `-`, or the number of an ordered item. */
  bullet?: string;
  box?: 'open' | 'ticked';
  /** Kiro marks an optional task with a star after the checkbox. */
  isOptional?: boolean;
  /** The list item that it is indented under, or else its heading. */
  parent?: Line;
  /** For a list item, the line of prose that introduces its list. */
  lead?: Line;
  depth: number;
}

const HEADING = /^#{1,6}\s+/;
const BULLET = /^(?:[-*+]\s+|[•◦▪‣●○■・]\s*|\*{0,2}(\d+)(?:[.)]\*{0,2}(?:\s+|(?=[^\p{ASCII}]))|、\s*))/u;
// Brackets followed by `(` or `:` are a link, not a checkbox.
const BOX = /^(?:\[([^[\]]{0,16})\](?![(:])(\*(?!\S))?|([☐□☑☒])\ufe0f?)\s*/u;
const TICK = /^[x✓✔✅☑☒√×х]\ufe0f?$/iu;
const UNDERLINE = /^ {0,3}(={3,}|-{3,})\s*$/;

/**
 * Reads line by line, since a Markdown parser takes what follows a `<PRD>` tag for HTML, and indented tasks after blank
 * lines for code.
 */
export function readLines(prose: readonly string[]): Line[] {
  const lines: Line[] = [];
  const outer: Line[] = [];
  let lead: Line | undefined;
  for (const [index, raw] of prose.entries()) {
    if (raw.trim() === '' || UNDERLINE.test(raw)) continue;
    const line = readLine(raw, index + 1);
    const underline = !line.bullet && !prose[index - 1]?.trim() && UNDERLINE.exec(prose[index + 1] ?? '')?.[1];
    if (underline) line.heading ??= underline.startsWith('=') ? 1 : 2;
    while (outer.length > 0 && !encloses(outer.at(-1) as Line, line)) outer.pop();
    line.parent = outer.at(-1);
    line.depth = outer.length;
    if (line.heading) lead = undefined;
    else if (!line.parent || line.parent.heading) {
      if (line.bullet) line.lead = lead;
      else lead = line;
    }
    outer.push(line);
    lines.push(line);
  }
  markWordBoxes(lines);
  return lines;
}

/** Lists the headings above a line, outermost first. A heading's list includes itself. */
export function headingsOf(line: Line | undefined): Line[] {
  return line ? [...headingsOf(line.parent), ...(line.heading ? [line] : [])] : [];
}

/** The text with every box open, and with no blank lines, escapes or trailing space. */
export function withoutMarks(markdown: string): string {
  const plain = (raw: string) => {
    if (!/[[［【☐□☑☒]/.test(raw)) return unescapeLine(raw).trimEnd();
    const { box, indent, text, isOptional } = readLine(raw, 0);
    // Google Docs strikes out what is ticked.
    if (box) return `${indent} [ ]${isOptional ? '*' : ''} ${box === 'ticked' ? text.replaceAll('~~', '') : text}`;
    return unescapeLine(raw).trimEnd();
  };
  return markdown.normalize().split('\n').map(plain).filter(Boolean).join('\n');
}

function encloses(outer: Line, line: Line): boolean {
  if (outer.heading) return !line.heading || line.heading > outer.heading;
  return !line.heading && line.indent > outer.indent;
}

function readLine(typed: string, number: number): Line {
  const raw = unescapeLine(typed).replace(/^ {0,3}(?:> ?)+/, '');
  const indent = raw.slice(0, raw.length - raw.trimStart().length).replaceAll('\t', '    ').length;
  const line: Line = { number, text: raw.trim(), plain: toAscii(raw.trim()), indent, depth: 0 };
  const marks = take(line, HEADING);
  const bullet = marks ? undefined : take(line, BULLET);
  if (marks) line.heading = marks[0].trim().length;
  if (bullet) line.bullet = bullet[1] ?? '-';
  const mark = markOf(line);
  // A number in brackets is a footnote. A letter in brackets may be one too, unless it follows a bullet.
  if (mark !== undefined && (/^[☐□]?$/.test(mark) || TICK.test(mark) || (bullet && /^\D\ufe0f?$/u.test(mark))))
    takeBox(line);
  return line;
}

/** `[WIP]` or `[2]` is a box where the items beside it have one. */
function markWordBoxes(lines: readonly Line[]): void {
  const listOf = ({ lead, parent }: Line) => lead ?? parent;
  const checklists = new Set(lines.filter(({ box, bullet }) => box && bullet).map(listOf));
  for (const line of lines) {
    const isTag = /^[A-Z-]+\d/.test(markOf(line) ?? '');
    if (line.bullet && !line.box && !isTag && checklists.has(listOf(line))) takeBox(line);
  }
}

function markOf({ plain }: Line): string | undefined {
  const [, mark, , sign] = BOX.exec(plain) ?? [];
  return (mark ?? sign)?.trim();
}

function takeBox(line: Line): void {
  const mark = markOf(line);
  if (mark === undefined) return;
  line.isOptional = take(line, BOX)?.[2] !== undefined;
  line.box = TICK.test(mark) ? 'ticked' : 'open';
  if (!line.heading) line.bullet ??= '-';
}

/** Cuts a match off the start of the line. */
function take(line: Line, pattern: RegExp): RegExpExecArray | null {
  const match = pattern.exec(line.plain);
  line.text = line.text.slice(match?.[0].length);
  line.plain = line.plain.slice(match?.[0].length);
  return match;
}
