import { isDeepStrictEqual } from 'node:util';
import { parse as parseToml } from 'smol-toml';
import { parse as parseYaml } from 'yaml';
import type { ChangedFile } from '../change.ts';

/** The value that a JSON, YAML or TOML text holds, or undefined if it is none of them or does not parse. */
export function parseData(path: string, text: string | undefined): unknown {
  if (text === undefined) return undefined;
  try {
    if (path.endsWith('.json')) return JSON.parse(text);
    if (path.endsWith('.toml')) return parseToml(text);
    return /\.(ya?ml|jsonc)$/.test(path)
      ? parseYaml(text.replace(/^\s*\/\/.*/gm, ''), { logLevel: 'error' })
      : undefined;
  } catch {
    return undefined;
  }
}

/** Whether a file says the same as before, in another layout or with other line ends. */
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

/** Whether every older line is still there, in order, give or take the comma that a new neighbour needs. */
export function onlyGainsLines({ before, after }: ChangedFile): boolean {
  if (before === undefined || after === undefined) return false;
  const linesOf = (text: string) =>
    text
      .split('\n')
      .map((line) => line.trim().replace(/,$/, ''))
      .filter(Boolean);
  const older = linesOf(before);
  return linesOf(after).reduce((found, line) => found + Number(line === older[found]), 0) === older.length;
}
