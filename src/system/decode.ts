import { isUtf8 } from 'node:buffer';
import { closeSync, openSync, readSync } from 'node:fs';
import { createRequire } from 'node:module';
import { codeOf, messageOf, UsageError } from './errors.ts';
import type * as LegacyText from './legacy-text.ts';
import { packagePath } from './package.ts';
import { lineAt } from './text.ts';

export const MEGABYTE = 1024 * 1024;
export const MAX_TEXT_MEGABYTES = 5;
// chardet knows UTF-16 only by its byte order mark, and the docs promise it without one too.
const UTF_16_START = /^(\xff\xfe|\xfe\xff|.{0,16}([^\0]\0){3})/s;

/**
 * Decodes any common encoding to text with `\n` line ends and no byte order mark. Returns undefined for binary data.
 */
export function decodeText(data: Uint8Array): string | undefined {
  const text = decode(Buffer.from(data.buffer, data.byteOffset, data.length));
  return looksBinary(text) ? undefined : text.replace(/\r\n?/g, '\n');
}

function decode(bytes: Buffer): string {
  const legacy = (): typeof LegacyText => createRequire(import.meta.url)(packagePath('dist', 'legacy-text.cjs'));
  if (UTF_16_START.test(bytes.toString('latin1', 0, 32))) return legacy().decodeUtf16(bytes);
  return isUtf8(bytes) || bytes.includes(0) ? new TextDecoder().decode(bytes) : legacy().decodeCodePage(bytes);
}

export interface TextFileRules {
  /** What the file is to the user, such as "spec". */
  label: string;
  maxMegabytes?: number;
  mayBeEmpty?: boolean;
}

/** Reads a file that a person wrote, and ends it with a newline. Throws a `UsageError` if it is not usable text. */
export function readTextFile(path: string, rules: TextFileRules): string {
  const subject = `The ${rules.label} ${path}`;
  return textOf(readBytes(path, subject, rules.maxMegabytes ?? MAX_TEXT_MEGABYTES), subject, rules.mayBeEmpty);
}

/** `subject` names the file in error messages, such as "The spec a.md". */
export function textOf(bytes: Uint8Array, subject: string, mayBeEmpty = false): string {
  const text = decodeText(bytes);
  if (text === undefined) {
    const typed = isUtf8(bytes) ? new TextDecoder().decode(bytes) : '';
    const remedy = typed.includes('\0')
      ? `If it is meant as text, delete the NUL character in line ${lineAt(typed, typed.indexOf('\0'))}.`
      : 'Save or export it as plain text or Markdown.';
    throw new UsageError(`${subject} is a binary file, not text.`, remedy);
  }
  if (text.trim() === '' && !mayBeEmpty) throw new UsageError(`${subject} is empty.`, 'Write it, then run again.');
  return text === '' || text.endsWith('\n') ? text : `${text}\n`;
}

export function readBytes(path: string, subject: string, maxMegabytes: number): Buffer {
  try {
    const bytes = readStart(path, maxMegabytes * MEGABYTE + 1);
    if (bytes.length <= maxMegabytes * MEGABYTE) return bytes;
  } catch (error) {
    if (codeOf(error) === 'ENOENT') throw new UsageError(`${subject} does not exist.`, 'Check the path.');
    if (codeOf(error) === 'EISDIR') throw new UsageError(`${subject} is a folder.`, 'Name a file.');
    throw new UsageError(`${subject} cannot be read: ${messageOf(error)}`, 'Check the path and its permissions.');
  }
  throw new UsageError(`${subject} is too large: the limit is ${maxMegabytes} MB.`, 'Split it or cut it down.');
}

// A pipe or a device has no size to check first, and may never end.
function readStart(path: string, maxBytes: number): Buffer {
  const descriptor = openSync(path, 'r');
  try {
    const bytes = Buffer.allocUnsafe(maxBytes);
    let length = 0;
    while (length < maxBytes) {
      const added = readSync(descriptor, bytes, length, maxBytes - length, null);
      if (added === 0) break;
      length += added;
    }
    return bytes.subarray(0, length);
  } finally {
    closeSync(descriptor);
  }
}

function looksBinary(text: string): boolean {
  const sample = text.slice(0, 8192);
  const controls = sample.match(/(?![\t\n\r\f])\p{Cc}/gu)?.length ?? 0;
  return text.includes('\0') || sample.startsWith('%PDF-') || (controls > 16 && controls > sample.length / 10);
}
