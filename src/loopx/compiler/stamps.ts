import { statSync } from 'node:fs';

/** For each path that a compile depended on, how it stood then. A path that was missing has the empty stamp. */
export type Stamps = Record<string, string>;

/** Starts the last line of a compiled script, so that code and stamps are written in one step. */
export const STAMPS_MARK = '\n//# loopxStamps=';

/** The change time is in it because no tool can set that back. */
export function stampOf(path: string): string {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats) return '';
    return stats.isDirectory() ? 'folder' : `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}`;
  } catch {
    return '';
  }
}
