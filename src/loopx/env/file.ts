import { readTextFile } from '../../system/decode.ts';
import { UsageError } from '../../system/errors.ts';

/** A variable, or a line that holds none. `source` is its text in the file, so that an edit keeps the rest as it was. */
export interface Entry {
  source: string;
  variable?: [name: string, value: string];
}

export const NAME = /^[A-Za-z_]\w*$/;

const BLANK = /[^\S\n]*(?:#[^\n]*)?\n/y;
const ASSIGNMENT = /[^\S\n]*(?:export[^\S\n]+)?([A-Za-z_]\w*)[^\S\n]*=/y;
const QUOTED = /[^\S\n]*(?:"((?:[^"\\]|\\[\s\S])*)"|'([^']*)')[^\S\n]*(?:#[^\n]*)?\n/y;
const BARE = /(?![^\S\n]*["'])([^\n]*)\n/y;
const ESCAPES: Record<string, string> = { n: '\n', r: '\r', '"': '"', '\\': '\\' };

export function readEnvFile(path: string): Entry[] {
  return parseEnv(readTextFile(path, { label: 'env file', mayBeEmpty: true }), path);
}

export function variablesOf(entries: readonly Entry[]): Record<string, string> {
  return Object.fromEntries(entries.flatMap(({ variable }) => (variable ? [variable] : [])));
}

/** `text` ends with a newline. An error names the line but never shows it, as it may hold a secret. */
export function parseEnv(text: string, path: string): Entry[] {
  const entries: Entry[] = [];
  let at = 0;
  const take = (pattern: RegExp) => {
    pattern.lastIndex = at;
    const match = pattern.exec(text);
    at += match?.[0].length ?? 0;
    return match;
  };
  const refuse = (fault: string, remedy: string): never => {
    throw new UsageError(`Line ${text.slice(0, at).split('\n').length} of ${path} ${fault}.`, remedy);
  };
  const takeValue = (name: string) => {
    const [, escaped, literal] = take(QUOTED) ?? [];
    return (
      escaped?.replace(/\\([\s\S])/g, (pair, letter) => ESCAPES[letter] ?? pair) ??
      literal ??
      take(BARE)?.[1]?.replace(/\s#.*/s, '').trim() ??
      refuse(
        `opens a quote that does not close at the end of ${name}'s value`,
        'Put the whole value in one pair of quotes.',
      )
    );
  };

  while (at < text.length) {
    const start = at;
    let variable: Entry['variable'];
    if (!take(BLANK)) {
      const name =
        take(ASSIGNMENT)?.[1] ??
        refuse('is not NAME=VALUE', 'A name has letters, digits and _, and a comment starts with #.');
      variable = [name, takeValue(name)];
    }
    entries.push({ source: text.slice(start, at), variable });
  }
  return entries;
}

/** One line, quoted only where the value would otherwise be read as another. */
export function formatVariable(name: string, value: string): string {
  if (!/^["'\s]|\s$|\s#|[\n\r]/.test(value)) return `${name}=${value}\n`;
  return `${name}="${value.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n').replaceAll('\r', '\\r')}"\n`;
}
