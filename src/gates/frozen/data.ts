import { isDeepStrictEqual } from 'node:util';
import { type ParseError, parse as parseJsonWithComments } from 'jsonc-parser';
import { parse as parseToml } from 'smol-toml';
import { parse as parseYaml } from 'yaml';
import type { ChangedFile } from '../change.ts';

/** Parses JSON, JSONC, YAML or TOML, by the path's extension. Returns undefined for other files and for bad syntax. */
export function parseData(path: string, text: string | undefined): unknown {
  if (text === undefined) return undefined;
  try {
    if (path.endsWith('.json')) return JSON.parse(text);
    if (path.endsWith('.toml')) return parseToml(text);
    if (path.endsWith('.jsonc')) return parseJsonc(text);
    return /\.ya?ml$/.test(path) ? parseYaml(text, { logLevel: 'error' }) : undefined;
  } catch {
    return undefined;
  }
}

function parseJsonc(text: string): unknown {
  const errors: ParseError[] = [];
  const data: unknown = parseJsonWithComments(text, errors, { allowTrailingComma: true });
  return errors.length === 0 ? data : undefined;
}

/** Whether only the file's layout or line endings changed. */
export function hasSameData({ path, before, after }: ChangedFile): boolean {
  if (before === undefined || after === undefined) return false;
  if (before.replaceAll('\r\n', '\n').trimEnd() === after.replaceAll('\r\n', '\n').trimEnd()) return true;
  const data = parseData(path, before);
  return data !== undefined && isDeepStrictEqual(data, parseData(path, after));
}

/** The entries of a jest, vitest or syrupy snapshot file by name, or undefined for any other file. */
export function snapshotEntries(path: string, text: string | undefined): Map<string, string> | undefined {
  if (!/\.(snap|snapshot|ambr)$/.test(path) || text === undefined) return undefined;
  const entries = text.split(/^(?=exports\[`|# name: )/m).filter((entry) => /^(exports\[`|# name: )/.test(entry));
  if (entries.length === 0) return undefined;
  const nameOf = (entry: string) => /^exports\[`(.*?)`\] =/s.exec(entry)?.[1] ?? entry.replace(/\n.*/s, '');
  return new Map(entries.map((entry) => [nameOf(entry), entry.trim()]));
}

export function firstChangedLine({ before = '', after = '' }: ChangedFile): number {
  const older = before.split('\n');
  const index = after.split('\n').findIndex((line, at) => line !== older[at]);
  return Math.max(0, index) + 1;
}

/** Whether every old line is still there, in order. Trailing commas are ignored, since a new list item adds one. */
export function onlyGainsLines({ before, after }: ChangedFile): boolean {
  if (before === undefined || after === undefined) return false;
  const linesOf = (text: string) =>
    text
      .split('\n')
      .map((line) => line.trim().replace(/,$/, ''))
      .filter(Boolean);
  const older = linesOf(before);
  let found = 0;
  for (const line of linesOf(after)) if (line === older[found]) found++;
  return found === older.length;
}
