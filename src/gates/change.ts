import { diffArrays } from 'diff';
import { decodeText } from '../system/decode.ts';
import type { Git, TreeEntry } from '../system/git/git.ts';

const MAX_TEXT_BYTES = 2 * 1024 * 1024;
const DIFF_TIMEOUT_MS = 2000;

/** One file of a change, as the gates see it. */
export interface ChangedFile {
  path: string;
  status: 'added' | 'modified' | 'deleted';
  /** Absent where the file is missing, binary, not a regular file or too large to read. */
  before?: string;
  after?: string;
  /** Bytes, after the change. */
  size: number;
  /** Lines of `after` that the change added, from 1. */
  addedLines: ReadonlySet<number>;
}

export async function readChange(git: Git, fromTree: string, toTree: string): Promise<ChangedFile[]> {
  const changes = await git.changes(fromTree, toTree);
  const sizes = await readSizes(
    git,
    changes.flatMap(({ before, after }) => [before, after]),
  );
  const readable = [...sizes].filter(([, size]) => size <= MAX_TEXT_BYTES).map(([oid]) => oid);
  const contents = await git.readObjects(readable);
  const texts = new Map(contents.map((bytes, index) => [readable[index], bytes && decodeText(bytes)]));
  return changes.map(({ path, before, after }) => ({
    ...changedFile(path, texts.get(before?.oid), texts.get(after?.oid)),
    status: statusOf(before, after),
    size: sizes.get(after?.oid ?? '') ?? 0,
  }));
}

export function changedFile(path: string, before: string | undefined, after: string | undefined): ChangedFile {
  const size = Buffer.byteLength(after ?? '');
  return { path, status: statusOf(before, after), before, after, size, addedLines: findAddedLines(before, after) };
}

function statusOf(before: unknown, after: unknown): ChangedFile['status'] {
  if (before === undefined) return 'added';
  return after === undefined ? 'deleted' : 'modified';
}

function findAddedLines(before: string | undefined, after: string | undefined): Set<number> {
  const lines = (text: string | undefined) => text?.split('\n').map((line) => line.trim()) ?? [];
  const parts = diffArrays(lines(before), lines(after), { timeout: DIFF_TIMEOUT_MS });
  if (!parts) return new Set(lines(after).map((_, index) => index + 1));
  const added = new Set<number>();
  let line = 1;
  for (const part of parts.filter(({ removed }) => !removed)) {
    if (part.added) for (let offset = 0; offset < part.count; offset++) added.add(line + offset);
    line += part.count;
  }
  return added;
}

async function readSizes(git: Git, entries: (TreeEntry | undefined)[]): Promise<Map<string, number>> {
  const oids = new Set(entries.flatMap((entry) => (entry?.mode.startsWith('100') ? entry.oid : [])));
  if (oids.size === 0) return new Map();
  const sizes = await git.text(['cat-file', '--batch-check=%(objectsize)'], { input: `${[...oids].join('\n')}\n` });
  const lines = sizes.split('\n');
  return new Map([...oids].map((oid, index) => [oid, Number(lines[index])]));
}
