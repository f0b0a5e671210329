import { closeSync, openSync, readSync } from 'node:fs';
import { codeOf, messageOf, UsageError } from './errors.ts';

const MEGABYTE = 1024 * 1024;
// Bytes 0x80 to 0x9f. Node 20 decodes "windows-1252" as Latin-1, which has control characters there.
const WINDOWS_1252_HIGH = '€\u0081‚ƒ„…†‡ˆ‰Š‹Œ\u008dŽ\u008f\u0090‘’“”•–—˜™š›œ\u009džŸ';

/** Text as people save it, with `\n` line ends and no byte order mark. Undefined for binary data. */
export function decodeText(bytes: Uint8Array): string | undefined {
  const text = decodeUtf16(bytes) ?? decodeUtf8(bytes) ?? decodeWindows1252(bytes);
  return looksBinary(text) ? undefined : text.replace(/\r\n?/g, '\n');
}

export interface TextFileRules {
  /** What the file is to the user, such as "spec". */
  label: string;
  maxMegabytes?: number;
  mayBeEmpty?: boolean;
}

/** Reads a file that a person wrote, and ends it with a newline. Every refusal names its cause. */
export function readTextFile(path: string, { label, maxMegabytes = 5, mayBeEmpty = false }: TextFileRules): string {
  const subject = `The ${label} ${path}`;
  const text = decodeText(readBounded(path, subject, maxMegabytes));
  if (text === undefined) {
    throw new UsageError(`${subject} is a binary file, not text.`, 'Save or export it as plain text or Markdown.');
  }
  if (text.trim() === '' && !mayBeEmpty) throw new UsageError(`${subject} is empty.`, 'Write it, then run again.');
  return text === '' || text.endsWith('\n') ? text : `${text}\n`;
}

function readBounded(path: string, subject: string, maxMegabytes: number): Buffer {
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

// A pipe or a device has no size to go by, and may never end.
function readStart(path: string, mostBytes: number): Buffer {
  const descriptor = openSync(path, 'r');
  try {
    const bytes = Buffer.allocUnsafe(mostBytes);
    let length = 0;
    for (let added = -1; added !== 0 && length < mostBytes; length += added) {
      added = readSync(descriptor, bytes, length, mostBytes - length, null);
    }
    return bytes.subarray(0, length);
  } finally {
    closeSync(descriptor);
  }
}

function decodeUtf16(bytes: Uint8Array): string | undefined {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return new TextDecoder('utf-16le').decode(bytes);
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return new TextDecoder('utf-16be').decode(bytes);
  // With no byte order mark, Latin text gives itself away by a zero in every other byte.
  const sample = bytes.subarray(0, 512);
  const zeroShare = (parity: number) =>
    sample.filter((byte, index) => byte === 0 && index % 2 === parity).length / (sample.length / 2);
  const [even, odd] = [zeroShare(0), zeroShare(1)];
  if (odd > 0.3 && even < 0.05) return new TextDecoder('utf-16le').decode(bytes);
  if (even > 0.3 && odd < 0.05) return new TextDecoder('utf-16be').decode(bytes);
  return undefined;
}

function decodeUtf8(bytes: Uint8Array): string | undefined {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    return undefined;
  }
}

function decodeWindows1252(bytes: Uint8Array): string {
  return Buffer.from(bytes)
    .toString('latin1')
    .replace(/[\u0080-\u009f]/g, (character) => WINDOWS_1252_HIGH.charAt(character.charCodeAt(0) - 0x80));
}

function looksBinary(text: string): boolean {
  const sample = text.slice(0, 8192);
  const controls = sample.match(/(?![\t\n\r\f])\p{Cc}/gu)?.length ?? 0;
  return text.includes('\0') || sample.startsWith('%PDF-') || (controls > 16 && controls > sample.length / 10);
}
