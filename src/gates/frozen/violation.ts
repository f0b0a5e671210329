import type { GateFinding } from '../finding.ts';
import type { RuleOf } from '../rules.ts';

/** Text to put in the place of `start` to `end`. */
export interface Edit {
  start: number;
  end: number;
  text: string;
}

/** A change to something frozen. Without an `edit`, it can be undone only by restoring the whole file. */
export interface Violation {
  rule: RuleOf<'frozen'>;
  line: number;
  message: string;
  certain: boolean;
  edit?: Edit;
}

export interface Judgement {
  violations: Violation[];
  /** The file with its certain violations taken back, where that can be done without losing the rest. */
  restored?: string;
}

export function applyEdits(source: string, edits: Edit[]): string {
  let result = '';
  let position = 0;
  for (const { start, end, text } of edits.toSorted((a, b) => a.start - b.start || b.end - a.end)) {
    if (start < position && end <= position && start !== end) continue;
    result += source.slice(position, Math.max(start, position)) + text;
    position = Math.max(position, end);
  }
  return result + source.slice(position);
}

/** Deletes a span, and its line too if nothing else is on it. */
export function deletion(source: string, { start, end }: { start: number; end: number }): Edit {
  const lineStart = source.lastIndexOf('\n', start - 1) + 1;
  const rest = /^[ \t]*\r?\n/.exec(source.slice(end))?.[0];
  const isAlone = rest !== undefined && source.slice(lineStart, start).trim() === '';
  return isAlone ? { start: lineStart, end: end + rest.length, text: '' } : { start, end, text: '' };
}

export function findingOf(file: string, { rule, line, message, certain }: Violation, remedy: string): GateFinding {
  return { gate: 'frozen', rule, file, line, message, remedy, certain };
}
