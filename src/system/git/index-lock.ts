import { join } from 'node:path';
import { pause } from '../clock.ts';
import { exists } from '../entries.ts';
import { UsageError } from '../errors.ts';
import { shellQuote } from '../text.ts';

/** Editors and shell prompts take git's locks for a moment, so we wait up to five seconds for one. */
export const LOCK_POLL_MS = 100;
export const LOCK_POLLS = 50;

export function indexLockOf(gitDir: string): string {
  return join(gitDir, 'index.lock');
}

export async function requireUnlockedIndex(gitDir: string): Promise<void> {
  const lock = indexLockOf(gitDir);
  for (let polls = 0; exists(lock); polls++) {
    if (polls === LOCK_POLLS) {
      throw new UsageError(
        "git's index is locked, so nothing could be committed.",
        `Let the git command that holds it end. If none is running, remove the lock: rm ${shellQuote(lock)}`,
      );
    }
    await pause(LOCK_POLL_MS);
  }
}
