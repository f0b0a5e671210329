import { readFileSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { decodeText } from '../../system/decode.ts';
import { unlessMissing } from '../../system/files.ts';
import { ignoreFolder } from '../../system/git/exclude.ts';

/** The file that passes what the user typed in a conversation to the CLI, so that no shell ever sees it. */
export function typedFileOf(root: string, name: string): string {
  return join(root, '.ralph-state', 'typed', `${name.replace(/[^\w-]/g, '_')}.txt`);
}

/** Call this before the file is written, whether by us or by the host. */
export function prepareTyped(file: string): void {
  ignoreFolder(dirname(file));
}

/** Reads the file and deletes it, so that each text is used once. */
export function takeTyped(file: string): string | undefined {
  const bytes = unlessMissing(() => readFileSync(file));
  rmSync(file, { force: true });
  return bytes && decodeText(bytes);
}
