import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { isObject, parseJson } from '../../system/files.ts';

/** Claude Code's transcript has one JSON object per line, in an undocumented format. */
type Entry = Record<string, unknown>;

/** How much is read from one end. That is far more than one message, and a transcript may be hundreds of megabytes. */
const WINDOW_BYTES = 4 * 1024 * 1024;

/** Returns the agent's last message, or undefined if the user spoke last or the agent was about to use a tool. */
export function readFinalMessage(transcript: string): string | undefined {
  const texts: string[] = [];
  let last: Entry | undefined;
  for (const entry of newestFirst(transcript)) {
    if (!roleOf(entry)) continue;
    // Each block of a message has a line of its own.
    const { id } = messageOf(entry);
    if (roleOf(entry) === 'user' || (last && (id === undefined || id !== messageOf(last).id))) break;
    if (blocksOf(entry).some(({ type }) => type === 'tool_use')) break;
    last ??= entry;
    texts.unshift(textOf(entry));
  }
  return texts.join('\n').trim() || undefined;
}

/** Whether the host has ended the turn: it overrode the hook, the API failed, or the user pressed Esc. */
export function hasTurnEnded(transcript: string): boolean {
  for (const entry of newestFirst(transcript)) {
    const isOverride = /^A hook blocked the turn from ending/.test(String(entry.content));
    if (entry.type === 'system' && (isOverride || entry.subtype === 'turn_duration')) return true;
    if (roleOf(entry)) return entry.isApiErrorMessage === true || textOf(entry).startsWith('[Request interrupted');
  }
  return false;
}

/** The task that a subagent was given. */
export function readFirstMessage(transcript: string): string {
  for (const line of readWindow(transcript, 'head').split('\n')) {
    const entry = parseJson(line);
    if (isObject(entry) && roleOf(entry) === 'user') return textOf(entry);
  }
  return '';
}

function* newestFirst(transcript: string): Generator<Entry> {
  for (const line of readWindow(transcript, 'tail').split('\n').reverse()) {
    const entry = parseJson(line.trim());
    if (isObject(entry) && entry.isSidechain !== true) yield entry;
  }
}

/** Returns '' if the file cannot be read. */
function readWindow(path: string, end: 'head' | 'tail'): string {
  let descriptor: number | undefined;
  try {
    descriptor = openSync(path, 'r');
    const { size } = fstatSync(descriptor);
    const bytes = Buffer.allocUnsafe(Math.min(size, WINDOW_BYTES));
    const length = readSync(descriptor, bytes, 0, bytes.length, end === 'head' ? 0 : size - bytes.length);
    return bytes.toString('utf8', 0, length);
  } catch {
    return '';
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

function messageOf(entry: Entry): Entry {
  return isObject(entry.message) ? entry.message : entry;
}

function roleOf(entry: Entry): unknown {
  return [messageOf(entry).role, entry.role, entry.type].find((role) => role === 'assistant' || role === 'user');
}

function blocksOf(entry: Entry): Entry[] {
  const { content } = messageOf(entry);
  return Array.isArray(content) ? content.filter(isObject) : [{ type: 'text', text: content }];
}

function textOf(entry: Entry): string {
  return blocksOf(entry)
    .flatMap(({ type, text }) => (type === 'text' && typeof text === 'string' ? text : []))
    .join('\n');
}
