import { decodeText } from '../system/decode.ts';
import type { Git, TreeEntry } from '../system/git/git.ts';
import { diffLines } from './source/line-diff.ts';
import { discountMoves } from './source/moves.ts';

const MAX_TEXT_BYTES = 2 * 1024 * 1024;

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
  const deleted = new Map(changes.flatMap(({ path, before, after }) => (before && !after ? [[before.oid, path]] : [])));
  const files = changes.map(({ path, before, after }) => ({
    path,
    status: statusOf(before, after),
    before: texts.get(before?.oid),
    after: texts.get(after?.oid),
    size: sizes.get(after?.oid ?? '') ?? 0,
    renamedFrom: after && !before ? deleted.get(after.oid) : undefined,
  }));
  return discountMoves(files);
}

export function changedFile(path: string, before: string | undefined, after: string | undefined): ChangedFile {
  const size = Buffer.byteLength(after ?? '');
  return { path, status: statusOf(before, after), before, after, size, addedLines: diffLines(before, after).added };
}

function statusOf(before: unknown, after: unknown): ChangedFile['status'] {
  if (before === undefined) return 'added';
  return after === undefined ? 'deleted' : 'modified';
}

async function readSizes(git: Git, entries: (TreeEntry | undefined)[]): Promise<Map<string, number>> {
  const oids = new Set(entries.flatMap((entry) => (entry?.mode.startsWith('100') ? entry.oid : [])));
  if (oids.size === 0) return new Map();
  const sizes = await git.text(['cat-file', '--batch-check=%(objectsize)'], { input: `${[...oids].join('\n')}\n` });
  const lines = sizes.split('\n');
  return new Map([...oids].map((oid, index) => [oid, Number(lines[index])]));
}
