import { z } from 'zod';
import { isObject, parseJson } from '../../system/files.ts';
import { trimMiddle } from '../../system/text.ts';
import { REPLY_SCHEMAS, type ReplyOf, type Step, workReply } from './index.ts';

/** Each false start costs a scan to the end of the text. */
const MAX_FALSE_STARTS = 200;
const MAX_PLAIN_SUMMARY = 4000;

type ReadReply<S extends Step> = { reply: ReplyOf<S>; isPlainText?: boolean } | { problem: string };

interface Span {
  start: number;
  end: number;
  firstKey: string;
  /** Absent where it is not valid JSON. */
  value?: Record<string, unknown>;
}

/** Finds the step's reply in what an agent said: bare or fenced, with or without prose around it. */
export function readReply<S extends Step>(step: S, text: string): ReadReply<S> {
  const schema: z.ZodType = REPLY_SCHEMAS[step];
  if (!(schema instanceof z.ZodObject)) return { reply: text as ReplyOf<S> };
  const keys = Object.keys(schema.shape);
  // Largest first: a small object beside the reply is an example or a quotation, and could read as a clean review.
  const spans = findObjects(text)
    .reverse()
    .sort((a, b) => b.end - b.start - (a.end - a.start));
  const objects = spans.flatMap(({ value }) => (value ? [value] : []));
  const candidates = spans.filter(({ value, firstKey }) =>
    value ? keys.some((key) => key in value) : keys.includes(firstKey),
  );
  const results = candidates.flatMap(({ value }) => (value ? schema.safeParse(value) : []));
  const best = hasLargerBrokenReply(candidates) ? undefined : results[0];
  if (best?.success) return { reply: best.data as ReplyOf<S> };

  if (schema === workReply) {
    const fitting = results.find((result) => result.success);
    if (fitting) return { reply: fitting.data as ReplyOf<S> };
    if (!objects.some((value) => typeof value.status === 'string' && ('summary' in value || isOnlyJson(text)))) {
      const reply = workReply.parse({ status: 'done', summary: trimMiddle(text.trim(), MAX_PLAIN_SUMMARY) });
      return { reply: reply as ReplyOf<S>, isPlainText: true };
    }
  }
  if (best) return { problem: `The JSON does not fit the schema:\n${trimMiddle(z.prettifyError(best.error), 2000)}` };
  if (text.trim() === '') return { problem: 'The reply was empty.' };
  return { problem: `The reply holds no complete, valid JSON object with the keys ${keys.join(', ')}.` };
}

/** Whether a truncated or invalid object, separate from the largest valid one, is larger and so probably the real reply. */
function hasLargerBrokenReply(largestFirst: Span[]): boolean {
  const index = largestFirst.findIndex(({ value }) => value);
  const whole = largestFirst[index];
  return (
    whole !== undefined &&
    largestFirst.slice(0, index).some(({ start, end }) => start >= whole.end || end <= whole.start)
  );
}

/** The outermost JSON objects in a text, and what only begins like one, in order. */
function findObjects(text: string): Span[] {
  const found: Span[] = [];
  const opening = /\{\s*"(\w*)/g;
  let falseStarts = 0;
  while (falseStarts < MAX_FALSE_STARTS) {
    const match = opening.exec(text);
    if (!match) break;
    const span = { start: match.index, end: findClosingBrace(text, match.index), firstKey: match[1] ?? '' };
    const value = parseJson(text.slice(span.start, span.end));
    found.push(isObject(value) ? { ...span, value } : span);
    if (isObject(value)) opening.lastIndex = span.end;
    else falseStarts += 1;
  }
  return found;
}

/** Returns the index after the matching brace, or the text's length if there is none. */
function findClosingBrace(text: string, start: number): number {
  let depth = 0;
  let inString = false;
  for (let index = start; index < text.length; index++) {
    const character = text[index];
    if (inString && character === '\\') index++;
    else if (character === '"') inString = !inString;
    else if (!inString && character === '{') depth++;
    else if (!inString && character === '}') {
      depth--;
      if (depth === 0) return index + 1;
    }
  }
  return text.length;
}

function isOnlyJson(text: string): boolean {
  return /^(```\w*\s*)?\{.*\}\s*(```)?$/s.test(text.trim());
}
