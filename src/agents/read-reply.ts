import { z } from 'zod';
import { isObject, parseJson } from '../system/files.ts';
import { trimMiddle } from '../system/text.ts';
import { REPLY_SCHEMAS, type ReplyOf, type Step, workReply } from './replies.ts';

/** Each false start costs a scan to the end of the text. */
const MAX_FALSE_STARTS = 200;
const MAX_PLAIN_SUMMARY = 4000;

export type ReadReply<S extends Step> = { reply: ReplyOf<S>; isPlainText?: boolean } | { problem: string };

/** Finds the step's reply in what an agent said: bare or fenced, with or without prose around it. */
export function readReply<S extends Step>(step: S, text: string): ReadReply<S> {
  const schema: z.ZodType = REPLY_SCHEMAS[step];
  if (!(schema instanceof z.ZodObject)) return { reply: text as ReplyOf<S> };
  const isMeant = (value: Record<string, unknown>) => Object.keys(schema.shape).some((key) => key in value);
  // Largest first: a small object beside the reply is an example or a quotation, and could read as a clean review.
  const objects = findJsonObjects(text)
    .reverse()
    .sort((a, b) => b.length - a.length)
    .map(({ value }) => value);
  const results = objects.filter(isMeant).map((value) => schema.safeParse(value));
  const [best] = results;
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
  const keys = Object.keys(schema.shape).join(', ');
  return { problem: `The reply holds no complete, valid JSON object with the keys ${keys}.` };
}

/** The outermost JSON objects in a text, in order. */
export function findJsonObjects(text: string): { value: Record<string, unknown>; length: number }[] {
  const found = [];
  const opening = /\{\s*"/g;
  for (
    let falseStarts = 0, match = opening.exec(text);
    match && falseStarts < MAX_FALSE_STARTS;
    match = opening.exec(text)
  ) {
    const end = findClosingBrace(text, match.index);
    const value = parseJson(text.slice(match.index, end));
    if (isObject(value)) {
      found.push({ value, length: end - match.index });
      opening.lastIndex = end;
    } else falseStarts += 1;
  }
  return found;
}

/** The index just past it, or `start` where there is none. */
function findClosingBrace(text: string, start: number): number {
  let depth = 0;
  let inString = false;
  for (let index = start; index < text.length; index++) {
    const character = text[index];
    if (inString && character === '\\') index++;
    else if (character === '"') inString = !inString;
    else if (!inString && character === '{') depth++;
    else if (!inString && character === '}' && --depth === 0) return index + 1;
  }
  return start;
}

function isOnlyJson(text: string): boolean {
  return /^(```\w*\s*)?\{.*\}\s*(```)?$/s.test(text.trim());
}
