import QuickLRU from 'quick-lru';
import { decodeText } from '../system/decode.ts';
import type { Git, TreeEntry } from '../system/git/git.ts';
import { diffLines } from './source/line-diff.ts';
import { discountMoves } from './source/moves.ts';

const MAX_TEXT_BYTES = 2 * 1024 * 1024;
const LINK_MODE = '120000';

interface Blob {
  size: number;
  text?: string;
}

/** Cached, because the gates compare the same few files with several trees. */
const knownBlobs = new QuickLRU<string, Blob>({ maxSize: 32 });

/** One file of a change, as the gates see it. */
export interface ChangedFile {
  path: string;
  status: 'added' | 'modified' | 'deleted';
  /** Absent where the file is missing, binary, not a regular file or too large to read. */
  before?: string;
  after?: string;
  /** Bytes, after the change. */
  size: number;
  /** Lines of `after` that the change added, from 1. Lines that it only moved are not among them. */
  addedLines: ReadonlySet<number>;
  /** For an added file, the deleted one that it mostly repeats. */
  renamedFrom?: string;
  /** Where it points, if the change leaves it a symbolic link. */
  linkTarget?: string;
}

export async function readChange(git: Git, fromTree: string, toTree: string): Promise<ChangedFile[]> {
  const changes = await git.changes(fromTree, toTree);
  const blobs = await readBlobs(
    git,
    changes.flatMap(({ before, after }) => [before, after]),
  );
  const links = changes.flatMap(({ after }) => (after?.mode === LINK_MODE ? after.oid : []));
  const targets = new Map((await git.readObjects(links)).map((bytes, index) => [links[index], bytes?.toString()]));
  const deleted = new Map(changes.flatMap(({ path, before, after }) => (before && !after ? [[before.oid, path]] : [])));
  const files = changes.map(({ path, before, after }) => ({
    path,
    status: statusOf(before, after),
    before: blobs.get(before?.oid)?.text,
    after: blobs.get(after?.oid)?.text,
    size: blobs.get(after?.oid)?.size ?? 0,
    renamedFrom: after && !before ? deleted.get(after.oid) : undefined,
    linkTarget: after?.mode === LINK_MODE ? targets.get(after.oid) : undefined,
  }));
  return discountMoves(files);
}

export function changedFile(path: string, before: string | undefined, after: string | undefined): ChangedFile {
  const size = Buffer.byteLength(after ?? '');
  return { path, status: statusOf(before, after), before, after, size, addedLines: diffLines(before, after).added };
}

/** The lines that the change added, in order. */
export function linesAddedTo({ after = '', addedLines }: ChangedFile): { line: number; text: string }[] {
  return after.split('\n').flatMap((text, index) => (addedLines.has(index + 1) ? { line: index + 1, text } : []));
}

function statusOf(before: unknown, after: unknown): ChangedFile['status'] {
  if (before === undefined) return 'added';
  return after === undefined ? 'deleted' : 'modified';
}

async function readBlobs(
  git: Git,
  entries: (TreeEntry | undefined)[],
): Promise<Map<string | undefined, Blob | undefined>> {
  const oids = [...new Set(entries.flatMap((entry) => (entry?.mode.startsWith('100') ? entry.oid : [])))];
  const blobs = new Map(oids.map((oid) => [oid, knownBlobs.get(oid)]));
  const unknown = oids.filter((oid) => !blobs.get(oid));
  if (unknown.length === 0) return blobs;
  const listing = await git.text(['cat-file', '--batch-check=%(objectsize)'], { input: `${unknown.join('\n')}\n` });
  const sizes = listing.split('\n').map(Number);
  const readable = unknown.filter((_, index) => Number(sizes[index]) <= MAX_TEXT_BYTES);
  const contents = new Map((await git.readObjects(readable)).map((bytes, index) => [readable[index], bytes]));
  for (const [index, oid] of unknown.entries()) {
    const bytes = contents.get(oid);
    const blob = { size: sizes[index] ?? 0, text: bytes && decodeText(bytes) };
    knownBlobs.set(oid, blob);
    blobs.set(oid, blob);
  }
  return blobs;
}
