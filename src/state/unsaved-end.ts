import { closeSync, openSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { exists } from '../system/entries.ts';
import { readRecord } from './record.ts';

/** A record that says `running` with no process alive: the run was killed, or could not save how it ended. */

/** Empty, so that even a full disk has room for it. */
const MARK = 'end-unsaved';

/** For a process that an error is ending. A record that it has not written `since` is an earlier one's. */
export function markEndUnsaved(runFolder: string, since: string): void {
  try {
    if ((readRecord(runFolder)?.updatedAt ?? '') >= since) closeSync(openSync(join(runFolder, MARK), 'w'));
  } catch {
    // The error that ends the run is the one to tell.
  }
}

export function clearEndUnsaved(runFolder: string): void {
  rmSync(join(runFolder, MARK), { force: true });
}

export function explainMissingEnd(runFolder: string): { message: string; remedy: string } {
  if (!exists(join(runFolder, MARK)))
    return { message: 'The run was killed.', remedy: 'Go on with `angry-ralph resume`.' };
  return {
    message: 'The run stopped on an error and could not save its ending, as happens when the disk is full.',
    remedy: 'Check the free space, then go on with `angry-ralph resume`. The last good state is kept.',
  };
}
