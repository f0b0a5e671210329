import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { writeAtomically } from '../../system/files.ts';

// Each CLI's read tool cuts a long file or a long line, and a model seldom goes back for the rest.
// These sizes pass all three uncut. docs/agents.md has each tool's limits.
const MAX_PART_BYTES = 18_000;
const MAX_PART_LINES = 1500;
const MAX_LINE_LENGTH = 1900;
const FOLD = '↩';

/**
 * The argument that sends a CLI to its prompt. A prompt too long for one read is also written beside it in parts.
 * It starts with a word, because a leading `/` would be run as a command, and the paths stand on lines of their own.
 */
export function briefing(promptFile: string): string {
  const opening = `Your task is in this file:\n${promptFile}\n`;
  const prompt = readFileSync(promptFile, 'utf8');
  const lines = prompt.split('\n');
  const fitsOneRead = Buffer.byteLength(prompt) <= MAX_PART_BYTES && lines.length <= MAX_PART_LINES;
  if (fitsOneRead && !prompt.includes('\0') && lines.every((line) => line.length <= MAX_LINE_LENGTH)) {
    return `${opening}Read all of it, then do what it says.`;
  }

  // A NUL would make the read tools take the part for a binary file.
  const folded = lines.flatMap((line) => fold(line.replaceAll('\0', '␀')));
  const parts = paginate(folded);
  const pathOf = (number: number) => join(dirname(promptFile), `part-${number}.txt`);
  for (const [index, part] of parts.entries()) {
    const next = index + 1 < parts.length ? `Read part-${index + 2}.txt before you act.` : 'That was the whole task.';
    const footer = `[End of part ${index + 1} of ${parts.length}. ${next}]`;
    writeAtomically(pathOf(index + 1), `${part.join('\n')}\n${footer}\n`, { mode: 0o600, durable: false });
  }
  return [
    `${opening}Your tools would cut that file short, so read its copy, part-1.txt to part-${parts.length}.txt, starting at:`,
    pathOf(1),
    'Read every part in full and in order, one part to a tool call, and only then do what the task says.',
    ...(folded.length > lines.length ? [`A line that ends in ${FOLD} goes on in the next line.`] : []),
  ].join('\n');
}

function fold(line: string): string[] {
  const pieces: string[] = [];
  let start = 0;
  while (line.length - start > MAX_LINE_LENGTH) {
    const splitsPair = (line.codePointAt(start + MAX_LINE_LENGTH - 1) ?? 0) > 0xffff;
    const end = start + MAX_LINE_LENGTH - (splitsPair ? 1 : 0);
    pieces.push(line.slice(start, end) + FOLD);
    start = end;
  }
  const rest = line.slice(start);
  // A line that really ends in the mark is folded once more, so that the copy has only one reading.
  return rest.endsWith(FOLD) ? [...pieces, rest + FOLD, ''] : [...pieces, rest];
}

function paginate(lines: string[]): string[][] {
  let part: string[] = [];
  let bytes = 0;
  const parts = [part];
  for (const line of lines) {
    const size = Buffer.byteLength(line) + 1;
    if (bytes + size > MAX_PART_BYTES || part.length === MAX_PART_LINES) {
      part = [];
      bytes = 0;
      parts.push(part);
    }
    part.push(line);
    bytes += size;
  }
  return parts;
}
