import { isScalar, parseDocument, type Scalar as YamlScalar } from 'yaml';

/**
 * Flat YAML front matter that people edit by hand. Each entry is parsed separately, so that one that is not valid YAML,
 * such as `completion_promise: ALL: DONE`, can be read as plain text and does not spoil the others.
 */
export interface FrontMatter {
  /** Each key with its lines, as they were written. */
  entries: string[];
  body: string;
}

export type Scalar = string | number | boolean | undefined;

const FRAME = /^\s*-{3,}[^\S\n]*\n(.*?)^[^\S\n]*(?:-{3,}|\.{3})[^\S\n]*$(.*)/ms;
/** A file that was copied from a chat may be wrapped in a code fence. */
const CODE_FENCE = /^\s*(`{3,})\w*\n(.*)\n\1\s*$/s;
const ENTRY = /^\s*["']?([\w-]+)["']?\s*:(.*)$/s;
const BEFORE_KEY_OR_COMMENT = /\n(?=[^\S\n]*(?:["']?[\w-]+["']?[^\S\n]*:|#))/;
/** Quoting that YAML does not accept: curly quotes, or a bad escape as in `"C:\dir"`. */
const LOOSELY_QUOTED = /^["'“‘](.*?)["'”’](?:\s*#.*)?$/;

export function parseFrontMatter(text: string): FrontMatter | undefined {
  const match = FRAME.exec(CODE_FENCE.exec(text)?.[2] ?? text);
  if (match?.index !== 0) return undefined;
  const [, head = '', body = ''] = match;
  return { entries: head.trimEnd().split(BEFORE_KEY_OR_COMMENT), body: body.replace(/^\s*\n/, '').trimEnd() };
}

/** Returns the value as text, so `1.0` stays `1.0`. Returns undefined for a key that is missing, empty or null. */
export function readField({ entries }: FrontMatter, key: string): string | undefined {
  const entry = entries.findLast((candidate) => keyOf(candidate) === key) ?? '';
  const source = ENTRY.exec(entry)?.[2]?.replaceAll('\u00a0', ' ').trim() ?? '';
  const scalar = parseScalar(source);
  if (scalar?.type === 'QUOTE_DOUBLE' || scalar?.type === 'QUOTE_SINGLE') return scalar.value || undefined;

  const quoted = LOOSELY_QUOTED.exec(joinLines(source));
  if (quoted) return quoted[1] || undefined;
  const text = joinLines(scalar?.value ?? source.replace(/\s+#.*/, ''));
  return /^(null|~|)$/i.test(text) ? undefined : text;
}

/** Keeps the other lines, their order and their comments. A field set to undefined is removed. */
export function renderFrontMatter({ entries, body }: FrontMatter, fields: Record<string, Scalar>): string {
  const lineOf = (key: string) => (fields[key] === undefined ? [] : [`${key}: ${JSON.stringify(fields[key])}`]);
  const existingKeys = entries.map(keyOf);
  const updated = entries.flatMap((entry) => (Object.hasOwn(fields, keyOf(entry)) ? lineOf(keyOf(entry)) : entry));
  const newKeys = Object.keys(fields).filter((key) => !existingKeys.includes(key));
  return `---\n${[...updated, ...newKeys.flatMap(lineOf)].join('\n')}\n---\n\n${body}\n`;
}

function keyOf(entry: string): string {
  return ENTRY.exec(entry)?.[1]?.toLowerCase().replaceAll('-', '_') ?? '';
}

/** Returns undefined unless the source is a valid scalar. `!DONE` and `&DONE` are meant as text, not as a tag or anchor. */
function parseScalar(source: string): YamlScalar<string> | undefined {
  const document = parseDocument(`value: ${source}`, { schema: 'failsafe' });
  const node = document.get('value', true);
  return document.errors.length === 0 && isScalar<string>(node) && !node.tag && !node.anchor ? node : undefined;
}

function joinLines(text: string): string {
  return text.replace(/\s*\n\s*/g, ' ').trim();
}
