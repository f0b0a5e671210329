import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { writeAtomically } from '../../system/files.ts';

const MAX_PART_LINES = 1500;
const MAX_LINE_LENGTH = 1900;
export const FOLD = '↩';

interface PromptParts {
  /** In order. None when the prompt can be read as it is. */
  paths: string[];
  hasFolds: boolean;
}

/**
 * Each CLI's read tool cuts a long file or a long line, and a model seldom goes back for the rest. So a prompt that
 * would be cut is copied, beside itself, into parts that each pass in one read and end by naming the next.
 */
export function writeParts(promptFile: string, maxBytes: number): PromptParts {
  const prompt = readFileSync(promptFile, 'utf8');
  // A NUL would make the read tools take the text for a binary file.
  const lines = prompt.replaceAll('\0', '␀').split('\n');
  const folded = lines.flatMap(fold);
  const hasFolds = folded.length > lines.length;
  const parts = paginate(folded, maxBytes);
  if (parts.length === 1 && !hasFolds && !prompt.includes('\0')) return { paths: [], hasFolds };

  const nameOf = (number: number) => `part-${String(number).padStart(String(parts.length).length, '0')}.txt`;
  const paths = parts.map((part, index) => {
    const number = index + 1;
    const next = number < parts.length ? `Read ${nameOf(number + 1)} before you act.` : 'That was the whole task.';
    const path = join(dirname(promptFile), nameOf(number));
    const text = `${part.join('\n')}\n[End of part ${number} of ${parts.length}. ${next}]\n`;
    writeAtomically(path, text, { mode: 0o600, durable: false });
    return path;
  });
  return { paths, hasFolds };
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

function paginate(lines: string[], maxBytes: number): string[][] {
  let part: string[] = [];
  let bytes = 0;
  const parts = [part];
  for (const line of lines) {
    const size = Buffer.byteLength(line) + 1;
    if (bytes + size > maxBytes || part.length === MAX_PART_LINES) {
      part = [];
      bytes = 0;
      parts.push(part);
    }
    part.push(line);
    bytes += size;
  }
  return parts;
}
