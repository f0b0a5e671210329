import { printable } from '../../system/text.ts';

/** One line of Markdown that is neither blank, nor code, nor a comment. */
export interface Line {
  /** Without its heading marks, its bullet and its box. */
  text: string;
  indent: number;
  heading?: number;
  /** `-`, or the number of an ordered item. */
  bullet?: string;
  box?: 'open' | 'ticked';
}

const FENCE = /^\s*(`{3,}(?!.*`)|~{3,})(.*)/;
// Kiro puts a star behind the box of an optional task, and a dash into that of a task under way.
const LIST_ITEM = /^(?:[-*+•]|(\d+)[.)])\s+(?:\[(\s*[xX✓✔~/-]?\s*)\]\*?(?:\s+|$))?/u;

/**
 * Reads line by line, since a Markdown parser takes what follows a `<PRD>` tag for HTML, and indented tasks after blank
 * lines for code. `unclosedAt` is the line of a fence that never ends.
 */
export function readLines(markdown: string): { lines: Line[]; prose: string[]; unclosedAt?: number } {
  const prose: string[] = [];
  let fence: { marks: string; line: number } | undefined;
  let isInComment = false;
  for (const [index, raw] of markdown.split('\n').entries()) {
    const [, marks = '', rest = ''] = FENCE.exec(raw) ?? [];
    isInComment ||= !fence && raw.trimStart().startsWith('<!--');
    const isHidden = isInComment || fence !== undefined || marks !== '';
    if (isInComment) isInComment = !raw.includes('-->');
    else if (!fence && marks) fence = { marks, line: index + 1 };
    else if (fence && marks.startsWith(fence.marks) && rest.trim() === '') fence = undefined;
    prose.push(isHidden ? '' : raw);
  }
  return { lines: prose.filter((raw) => raw.trim() !== '').map(readLine), prose, unclosedAt: fence?.line };
}

/** The text with every box open, and with no blank lines or trailing space. */
export function withoutMarks(markdown: string): string {
  const plain = (raw: string) => {
    const { box, indent, text } = readLine(raw);
    return box ? `${indent} [ ] ${text}` : raw.trimEnd();
  };
  return markdown.normalize().split('\n').map(plain).filter(Boolean).join('\n');
}

function readLine(typed: string): Line {
  // What was pasted from a page or a terminal has other spaces, and colours.
  const raw = printable(typed).replace(/\p{Zs}/gu, ' ');
  const text = raw.trim();
  const indent = raw.slice(0, raw.length - raw.trimStart().length).replaceAll('\t', '    ').length;
  const [marks] = /^#{1,6}\s+/.exec(text) ?? [];
  if (marks) return { text: text.slice(marks.length), indent, heading: marks.trim().length };
  const [start, number, box] = LIST_ITEM.exec(text) ?? [];
  if (!start) return { text, indent };
  const mark = box === undefined ? undefined : /[x✓✔]/i.test(box) ? 'ticked' : 'open';
  return { text: text.slice(start.length), indent, bullet: number ?? '-', box: mark };
}
