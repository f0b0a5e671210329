import { groupBy } from '../../system/collections.ts';
import { diffLines, trimmedLines } from './line-diff.ts';

/** As in `git diff --color-moved`: a block with fewer letters and digits repeats by chance. */
const MIN_BLOCK_LETTERS = 20;
/** A line that occurs in more places than this says little about where a block came from. */
const MAX_CANDIDATES = 16;

interface Versions {
  path: string;
  before?: string;
  after?: string;
  renamedFrom?: string;
}

/** One side of a file's diff, without blank lines. A line is `open` while it is changed and not explained by a move. */
type Side = { text: string; number: number; open: boolean }[];
type Place = { side: Side; index: number };

/**
 * Works out each file's added lines, leaving out renamed files and moved blocks. A removed line excuses one added line.
 */
export function discountMoves<T extends Versions>(files: T[]): (T & { addedLines: Set<number> })[] {
  const origins = pairRenames(files);
  const renamed = new Set(origins.values());
  const diffs = files.map((file) => {
    const origin = origins.get(file);
    const before = renamed.has(file) ? undefined : (origin ?? file).before;
    return { file, origin, before, ...diffLines(before, file.after) };
  });
  const places = diffs.flatMap(({ before, removed }) => {
    const side = removed.size > 0 ? sideOf(before, removed) : [];
    return side.flatMap(({ text, open }, index) => (open ? { text, side, index } : []));
  });
  const removed = groupBy(places, ({ text }) => text);
  return diffs.map(({ file, origin, added }) => {
    if (removed.size > 0 && added.size > 0) {
      for (const number of movedLines(sideOf(file.after, added), removed)) added.delete(number);
    }
    return { ...file, renamedFrom: origin?.path ?? file.renamedFrom, addedLines: added };
  });
}

/** Maps each new file to the deleted file with which it shares at least half of its lines. */
function pairRenames<T extends Versions>(files: T[]): Map<T, T> {
  const deleted = new Map(files.filter(({ before, after }) => before && !after).map((file) => [file.path, file]));
  const origins = new Map<T, T>();
  const pair = (file: T, origin: T | undefined) => {
    if (origin && deleted.delete(origin.path)) origins.set(file, origin);
  };
  const created = files.filter(({ before, after }) => before === undefined && after);
  for (const file of created) pair(file, deleted.get(file.renamedFrom ?? ''));

  const held = [...deleted.values()].flatMap((holder) =>
    distinctLines(holder.before).map((line) => ({ line, holder })),
  );
  const holders = groupBy(held, ({ line }) => line);
  for (const file of created.filter((file) => holders.size > 0 && !origins.has(file))) {
    const lines = distinctLines(file.after);
    const votes = new Map<T, number>();
    for (const { holder } of lines.flatMap((line) => holders.get(line)?.slice(0, MAX_CANDIDATES) ?? [])) {
      if (deleted.has(holder.path)) votes.set(holder, (votes.get(holder) ?? 0) + 1);
    }
    const [best] = [...votes].sort((a, b) => b[1] - a[1]);
    if (best && best[1] * 2 >= Math.max(lines.length, distinctLines(best[0].before).length)) pair(file, best[0]);
  }
  return origins;
}

function movedLines(side: Side, removed: Map<string, Place[]>): number[] {
  const moved: number[] = [];
  for (const [index, { text, open }] of side.entries()) {
    const places = open ? (removed.get(text) ?? []) : [];
    while (places.length > 0 && !isOpen(places.at(-1))) places.pop();
    const [longest] = places
      .slice(-MAX_CANDIDATES)
      .map((place) => ({ place, length: commonLength({ side, index }, place) }))
      .sort((a, b) => b.length - a.length);
    if (!longest) continue;
    const { place, length } = longest;
    const block = side.slice(index, index + length);
    const letters = block.reduce((sum, line) => sum + line.text.replace(/[^\p{L}\p{N}]/gu, '').length, 0);
    if (letters < MIN_BLOCK_LETTERS) continue;
    for (const line of [...block, ...place.side.slice(place.index, place.index + length)]) line.open = false;
    for (const { number } of block) moved.push(number);
  }
  return moved;
}

function isOpen(place: Place | undefined): boolean {
  return place?.side[place.index]?.open === true;
}

function commonLength(a: Place, b: Place): number {
  for (let length = 0; ; length++) {
    const left = a.side[a.index + length];
    const right = b.side[b.index + length];
    if (!left?.open || !right?.open || left.text !== right.text) return length;
  }
}

function sideOf(content: string | undefined, changed: Set<number>): Side {
  return trimmedLines(content)
    .map((text, index) => ({ text, number: index + 1, open: changed.has(index + 1) }))
    .filter(({ text }) => text !== '');
}

function distinctLines(text: string | undefined): string[] {
  return [...new Set(trimmedLines(text))].filter((line) => /\w/.test(line));
}
