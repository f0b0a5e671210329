import { readFileSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { decodeText } from '../../system/decode.ts';
import { unlessMissing } from '../../system/files.ts';
import { ignoreFolder } from '../../system/git/exclude.ts';

/** Where the user's words wait on their way from a conversation to the CLI, so that no shell ever sees them. */
export function typedFileOf(root: string, name: string): string {
  return join(root, '.ralph-state', 'typed', `${name.replace(/[^\w-]/g, '_')}.txt`);
}

/** For a file that is about to be written, by us or by the host. */
export function prepareTyped(file: string): void {
  ignoreFolder(dirname(file));
}

/** Each text is used once. */
export function takeTyped(file: string): string | undefined {
  const bytes = unlessMissing(() => readFileSync(file));
  rmSync(file, { force: true });
  return bytes && decodeText(bytes);
}
