import { accessSync, constants, existsSync, readFileSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { codeOf, UsageError } from '../system/errors.ts';
import type { Location } from '../system/git/locate.ts';

const INSIDE = "angry-ralph is running inside Codex's sandbox";

/** For commands that write. A run keeps its state under `.git`, and `work` its files under `.codex`. */
export function requireOutsideSandbox(location: Location): void {
  warnInSandbox(location);
  if (!isUnderCodex() || !isWriteBlocked(location)) return;
  throw new UsageError(
    `${INSIDE}, where .git and .codex are read-only.`,
    'Ask to run it outside the sandbox, with escalated permissions, or use a terminal of your own.',
  );
}

export function warnInSandbox(location: Location): void {
  const isInside = process.env.CODEX_SANDBOX || (isUnderCodex() && (isWriteBlocked(location) || isInitCodex()));
  // Where stderr is a socket, the sandbox keeps Node from recognising it, and `process.stderr` drops everything.
  if (isInside) writeSync(2, `warning: ${INSIDE}, which can hide the network and a live run. Run it outside.\n`);
}

/** Only CODEX_SANDBOX, set on macOS, proves a sandbox. Commands that Codex runs outside it have the other two as well. */
function isUnderCodex(): boolean {
  return ['CODEX_SANDBOX', 'CODEX_SANDBOX_NETWORK_DISABLED', 'CODEX_THREAD_ID'].some((name) => process.env[name]);
}

/** On Linux the sandbox has process ids of its own. */
function isInitCodex(): boolean {
  return existsSync('/proc/1/cmdline') && readFileSync('/proc/1/cmdline', 'utf8').includes('codex-linux-sandbox');
}

function isWriteBlocked({ root, gitDir }: Location): boolean {
  return [gitDir ?? root, join(root, '.codex')].some(isReadOnly);
}

function isReadOnly(path: string): boolean {
  try {
    accessSync(path, constants.W_OK);
    return false;
  } catch (error) {
    return codeOf(error) !== 'ENOENT';
  }
}
