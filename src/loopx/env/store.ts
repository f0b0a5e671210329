import { existsSync, mkdirSync, realpathSync, rmSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pause } from '../../system/clock.ts';
import { decodeText } from '../../system/decode.ts';
import { codeOf, UsageError } from '../../system/errors.ts';
import { unlessMissing, writeAtomically } from '../../system/files.ts';
import { configFolder } from '../folders.ts';
import { type Entry, formatVariable, NAME, readEnvFile } from './file.ts';

/** An edit takes milliseconds, so a lock this old was left by a crash. */
const STALE_LOCK_MS = 10_000;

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
  const unlock = await lock(`${path}.lock`);
  try {
    const others = readStore().filter(({ variable }) => variable?.[0] !== name);
    writeAtomically(path, others.map(({ source }) => source).join('') + line, { mode: 0o600 });
  } finally {
    unlock();
  }
}

async function lock(folder: string): Promise<() => void> {
  const unlock = () => rmSync(folder, { recursive: true, force: true });
  for (;;) {
    try {
      mkdirSync(folder);
      return unlock;
    } catch (error) {
      if (codeOf(error) !== 'EEXIST') throw error;
    }
    const takenAt = statSync(folder, { throwIfNoEntry: false })?.mtimeMs ?? Date.now();
    if (Math.abs(Date.now() - takenAt) > STALE_LOCK_MS) unlock();
    else await pause(10);
  }
}
