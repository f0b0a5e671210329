import { statSync } from 'node:fs';
import { plural } from '../../system/text.ts';
import { FOLD, writeParts } from './prompt-parts.ts';

interface ReadLimits {
  /** The most that this CLI's read tool returns without truncating, less a safety margin. */
  partBytes: number;
  /** Up to this size, a prompt in several parts is attached to the message with `@`. */
  attachBytes?: number;
}

/**
 * The argument that sends a CLI to its prompt.
 * It starts with a word, because a leading `/` would be run as a command, and each path has a line to itself.
 */
export function promptArgument(promptFile: string, { partBytes, attachBytes = 0 }: ReadLimits): string {
  const opening = ['Your task is in this file:', promptFile];
  const { paths, hasFolds } = writeParts(promptFile, partBytes);
  if (paths.length === 0) return [...opening, 'Read all of it, then do what it says.'].join('\n');

  const isAttached = paths.length > 1 && statSync(promptFile).size <= attachBytes;
  return [
    ...opening,
    `Your tools would cut that file short, so use its copy in ${plural(paths.length, 'part')}, which starts at:`,
    paths[0],
    ...(hasFolds ? [`A line that ends in ${FOLD} goes on in the next line.`] : []),
    'Read every part in full and in order, one part to a tool call, and only then do what the task says.',
    ...(isAttached
      ? ['A part that is attached to this message needs no tool call.', ...paths.map((path) => `@${path}`)]
      : []),
  ].join('\n');
}
