import { stripVTControlCharacters } from 'node:util';

/** Removes what a terminal would obey: escape sequences, control characters and direction overrides. */
export function printable(text: string): string {
  return stripVTControlCharacters(text).replace(/(?![\n\t])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, '');
}

export function oneLine(text: string, maxLength = Number.POSITIVE_INFINITY): string {
  const line = printable(text.replace(/\s+/g, ' ')).trim();
  return line.length > maxLength ? `${line.slice(0, maxLength - 1)}…` : line;
}

/** Keeps both ends of a long text: a log names its cause at the start as often as at the end. */
export function trimMiddle(text: string, maxLength: number): string {
  if (text.length <= maxLength) return text;
  const half = Math.floor(maxLength / 2);
  return `${text.slice(0, half)}\n[… ${text.length - 2 * half} characters left out …]\n${text.slice(-half)}`;
}

export function plural(count: number, noun: string, many = `${noun}s`): string {
  return `${count} ${count === 1 ? noun : many}`;
}

/** `a, b, c and 4 more` */
export function listed(items: readonly string[], maxShown = 5): string {
  const shown = items.slice(0, maxShown).join(', ');
  return items.length > maxShown ? `${shown} and ${items.length - maxShown} more` : shown;
}

export function formatDuration(ms: number): string {
  const seconds = Math.round(ms / 1000);
  if (seconds < 60) return `${seconds}s`;
  const minutes = Math.floor(seconds / 60);
  return minutes < 60 ? `${minutes}m ${seconds % 60}s` : `${Math.floor(minutes / 60)}h ${minutes % 60}m`;
}

export function shellQuote(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/** The local time of day, such as `09:41:07`. */
export function formatClock(time: string): string {
  return new Date(time).toTimeString().slice(0, 8);
}

/** A timestamp of digits only, for names of files and refs that should sort by time. */
export function timeDigits(time = new Date().toISOString()): string {
  return time.replace(/\D/g, '');
}

interface Place {
  file?: string | null;
  line?: number | null;
}

/** Such as `src/a.ts:12`. Empty without a file. */
export function fileAndLine({ file, line }: Place): string {
  return file ? `${file}${line ? `:${line}` : ''}` : '';
}

/** Prefixes `text` with its file and line, as compilers do. */
export function atPlace(place: Place, text: string): string {
  return place.file ? `${fileAndLine(place)}: ${text}` : text;
}

export function escapeRegExp(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}

/** Wraps a shell command so that it runs in a subfolder. */
export function inFolder(folder: string, command: string): string {
  return folder ? `(cd ${shellQuote(folder)} && ${command})` : command;
}

/** The nesting limit for every parser. People write about ten levels, and parsers overflow the stack at a thousand. */
export const MAX_NESTING = 100;

/** The 1-based number of the line that holds `offset`. */
export function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split('\n').length;
}
