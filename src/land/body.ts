import { oneLine, printable } from '../system/text.ts';

const MAX_LINES = 24;
/** What git, a release tool or our own readers would act on at the start of a line. */
const ACTIVE_LINE = /^([\w-]+:(\s|$)|BREAKING[ -]CHANGE|This reverts commit|[#;]|---|diff -|\* +\w+(\(.*\))?!?:)/i;
const CLOSES_ISSUE = /\b(close[sd]?|fix(?:e[sd])?|resolve[sd]?):?\s+(?=[\w./-]*#\d|GH-\d|https?:)/gi;
const SKIPS_CI = /\[((?:skip|no)[ -](?:ci|actions)|(?:ci|actions)[ -]skip)\]/gi;

/** Wraps and shortens text for a commit's body, and escapes anything that git, GitHub or CI would act on. */
export function writeBody(...parts: (string | undefined)[]): string {
  return parts.flatMap((part) => (part?.trim() ? wrapPart(part) : [])).join('\n\n');
}

export function escapeDirectives(text: string): string {
  return text.replace(CLOSES_ISSUE, '$1 issue ').replace(SKIPS_CI, '($1)');
}

export function wrap(line: string): string[] {
  return line.match(/\S.{0,69}(?= |$)|\S{70}/gu) ?? [];
}

function wrapPart(text: string): string {
  const paragraphs = escapeDirectives(printable(text))
    .trim()
    .split(/\n\s*\n/)
    .map((paragraph) => paragraph.split(/\n(?=\s*(?:[-*]|\d+\.) )/).flatMap((item) => wrap(oneLine(item))))
    .map((lines) => (lines.some((line) => ACTIVE_LINE.test(line)) ? lines.map((line) => `> ${line}`) : lines));
  const lines = paragraphs.flatMap((paragraph) => ['', ...paragraph]).slice(1);
  return (lines.length > MAX_LINES ? [...lines.slice(0, MAX_LINES), '…'] : lines).join('\n');
}
