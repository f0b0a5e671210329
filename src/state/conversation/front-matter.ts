import { parseJson } from '../../system/files.ts';

/**
 * Flat YAML front matter, read by the line. A YAML library would load too slowly for the hook and `status`, and would
 * refuse or retype what people write by hand: `completion_promise: ALL: DONE`, `completion_promise: 1.0`.
 */
export interface FrontMatter {
  /** Each key with its lines, as they were written. */
  entries: string[];
  body: string;
}

export type Scalar = string | number | boolean | undefined;

const FRAME = /^\s*-{3,}[^\S\n]*\n(.*?)^[^\S\n]*(?:-{3,}|\.{3})[^\S\n]*$(.*)/ms;
/** Around the whole file, as it comes when copied from a chat. */
const CODE_FENCE = /^\s*(`{3,})\w*\n(.*)\n\1\s*$/s;
const ENTRY = /^\s*["']?([\w-]+)["']?\s*:(.*)$/s;
const QUOTED = /^("(?:[^"\\]|\\.)*"|'(?:[^']|'')*'|“[^”]*”|‘[^’]*’)(?:\s*#.*)?$/;

export function parseFrontMatter(text: string): FrontMatter | undefined {
  const match = FRAME.exec(CODE_FENCE.exec(text)?.[2] ?? text);
  if (match?.index !== 0) return undefined;
  const [, head = '', body = ''] = match;
  const entries = head.trimEnd().split(/\n(?=[^\S\n]*(?:["']?[\w-]+["']?[^\S\n]*:|#))/);
  return { entries, body: body.replace(/^\s*\n/, '').trimEnd() };
}

/** Undefined for a key that is missing, empty or null. */
export function readField({ entries }: FrontMatter, key: string): string | undefined {
  const written = ENTRY.exec(entries.findLast((entry) => keyOf(entry) === key) ?? '')?.[2] ?? '';
  const value = written.replace(/\s*\n\s*|\u00a0/g, ' ').trim();
  const quoted = QUOTED.exec(value)?.[1];
  if (quoted) return unquote(quoted) || undefined;
  const plain = /^[>|][+-]? (.*)/.exec(value)?.[1] ?? value.replace(/(^|\s+)#.*/, '');
  return /^(null|~|)$/i.test(plain) ? undefined : plain;
}

/** Keeps the other lines, their order and their comments. A field set to undefined is removed. */
export function renderFrontMatter({ entries, body }: FrontMatter, fields: Record<string, Scalar>): string {
  const lineOf = (key: string) => (fields[key] === undefined ? [] : [`${key}: ${JSON.stringify(fields[key])}`]);
  const keys = entries.map(keyOf);
  const lines = [
    ...entries.flatMap((entry) => (Object.hasOwn(fields, keyOf(entry)) ? lineOf(keyOf(entry)) : entry)),
    ...Object.keys(fields).flatMap((key) => (keys.includes(key) ? [] : lineOf(key))),
  ];
  return `---\n${lines.join('\n')}\n---\n\n${body}\n`;
}

function keyOf(entry: string): string {
  return ENTRY.exec(entry)?.[1]?.toLowerCase().replaceAll('-', '_') ?? '';
}

function unquote(quoted: string): string {
  const inner = quoted.slice(1, -1);
  if (quoted.startsWith("'")) return inner.replaceAll("''", "'");
  return (parseJson(quoted) as string | undefined) ?? inner;
}
