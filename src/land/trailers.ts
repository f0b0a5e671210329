import { parseJson } from '../system/files.ts';

/** commitlint's usual limit is 100. */
const MAX_LINE_LENGTH = 96;
const TRAILER = /^(Ralph-[\w-]+): (.*(?:\n[ \t]+".*)*)/gm;

/** Each key's values, in order. They are found anywhere in the message, so that a squash keeps them. */
export function readTrailers(message: string): Map<string, string[]> {
  const trailers = new Map<string, string[]>();
  for (const [, key = '', raw = ''] of message.matchAll(TRAILER)) {
    const value = raw.startsWith('"') ? joinQuotedLines(raw) : raw;
    trailers.set(key, [...(trailers.get(key) ?? []), value]);
  }
  return trailers;
}

/** A long or ambiguous value is written as JSON strings, one per line, which the reader joins. */
export function writeTrailer(key: string, value: string): string {
  const plain = `${key}: ${value}`;
  if (plain.length <= MAX_LINE_LENGTH && value === value.trim() && !/^"|[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/u.test(value))
    return plain;
  const lines = [`${key}: "`];
  for (const character of value) {
    const escaped = /[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/u.test(character)
      ? unicodeEscape(character)
      : JSON.stringify(character).slice(1, -1);
    if (`${lines.at(-1)}${escaped}"`.length > MAX_LINE_LENGTH) lines.push(' "');
    lines[lines.length - 1] += escaped;
  }
  return lines.map((line) => `${line}"`).join('\n');
}

function unicodeEscape(character: string): string {
  return character
    .split('')
    .map((unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`)
    .join('');
}

function joinQuotedLines(text: string): string {
  return text
    .split('\n')
    .map((line) => parseJson(line) ?? '')
    .join('');
}
