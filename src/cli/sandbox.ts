import { accessSync, constants } from 'node:fs';
import { join } from 'node:path';
import { codeOf, UsageError } from '../system/errors.ts';
import type { Location } from '../system/git/locate.ts';

const INSIDE = "angry-ralph is running inside Codex's sandbox";
const REMEDY = 'Run it outside the sandbox: ask for escalated permissions, or use a terminal of your own.';

/** For commands that write. A run keeps its state under `.git`, and `work` its files under `.codex`. */
export function requireOutsideSandbox({ root, gitDir }: Location): void {
  const isUnderCodex = isMarkedAsSandbox() || Boolean(process.env.CODEX_THREAD_ID);
  if (isUnderCodex && [gitDir ?? root, join(root, '.codex')].some(isReadOnly))
    throw new UsageError(`${INSIDE}, where .git and .codex are read-only.`, REMEDY);
  warnInSandbox();
}

export function warnInSandbox(): void {
  if (!isMarkedAsSandbox()) return;
  process.stderr.write(`warning: ${INSIDE}, which can hide the network and a live run from it. ${REMEDY}\n`);
}

/** On Linux, a sandbox that allows the network sets neither. */
function isMarkedAsSandbox(): boolean {
  return Boolean(process.env.CODEX_SANDBOX || process.env.CODEX_SANDBOX_NETWORK_DISABLED);
}

function isReadOnly(path: string): boolean {
  try {
    accessSync(path, constants.W_OK);
    return false;
  } catch (error) {
    return codeOf(error) !== 'ENOENT';
  }
}
