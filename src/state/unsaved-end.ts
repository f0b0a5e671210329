import { closeSync, openSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { exists } from '../system/entries.ts';
import { readRecord } from './record.ts';

/** A record may say `running` with no process alive. A marker file tells a failure to save apart from a kill. */

/** Empty, so that even a full disk has room for it. */
const MARK = 'end-unsaved';

/** Call this when an error ends the process. A record that is older than `since` belongs to an earlier process. */
export function markEndUnsaved(runFolder: string, since: string): void {
  try {
    if ((readRecord(runFolder)?.updatedAt ?? '') >= since) closeSync(openSync(join(runFolder, MARK), 'w'));
  } catch {
    // The original error is the one to report.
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
