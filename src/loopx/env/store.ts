import { accessSync, constants, existsSync, mkdirSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { decodeText } from '../../system/decode.ts';
import { codeOf, UsageError } from '../../system/errors.ts';
import { unlessMissing, writeAtomically } from '../../system/files.ts';
import { configFolder } from '../folders.ts';
import { type Entry, formatVariable, NAME, readEnvFile } from './file.ts';

/** An edit takes milliseconds, so a lock this old was left by a crash. */
const STALE_LOCK_MS = 10_000;
const RETRY_MS = 20;

const storePath = () => join(configFolder(), 'env');

export function readStore(): Entry[] {
  return existsSync(storePath()) ? readEnvFile(storePath()) : [];
}

/** Sets a variable, or with no value removes it. Every other line stays as it is. */
export async function editStore(name: string, value?: string): Promise<void> {
  if (!NAME.test(name)) {
    throw new UsageError(
      `"${name}" cannot be a variable's name.`,
      'Use letters, digits and _, with no digit first: loopx env set NAME VALUE',
    );
  }
  const line = value === undefined ? '' : formatVariable(name, value);
  if (decodeText(Buffer.from(line)) !== line) {
    throw new UsageError(`The value for ${name} is binary data.`, 'Encode it first, as with base64.');
  }
  // The store may be a link into the user's dotfiles, which a rename onto the link would cut.
  const path = unlessMissing(() => realpathSync(storePath())) ?? storePath();
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  const unlock = await lockFile(path);
  try {
    const others = readStore().filter(({ variable }) => variable?.[0] !== name);
    writeAtomically(path, others.map(({ source }) => source).join('') + line, { mode: 0o600 });
  } finally {
    await unlock();
  }
}

async function lockFile(path: string): Promise<() => Promise<void>> {
  // Loaded late, because importing it installs signal handlers that a running loop must not get.
  const { default: lockfile } = await import('proper-lockfile');
  // The library retries every error, so it would report a read-only folder only after the wait.
  accessSync(dirname(path), constants.W_OK);
  const retries = { retries: (2 * STALE_LOCK_MS) / RETRY_MS, minTimeout: RETRY_MS, factor: 1 };
  try {
    return await lockfile.lock(path, { realpath: false, stale: STALE_LOCK_MS, retries });
  } catch (error) {
    if (codeOf(error) !== 'ELOCKED') throw error;
    throw new UsageError(`${path} is locked by another process.`, `If none is running, remove ${path}.lock.`);
  }
}
