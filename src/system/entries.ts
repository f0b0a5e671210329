/** An entry is a file, a folder or a symbolic link. Links are never followed here. */
import { constants, cpSync, lstatSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { codeOf } from './errors.ts';
import { unlessMissing } from './files.ts';

/** The signature of a path that does not exist. */
export const ABSENT = 'absent';

export function exists(path: string): boolean {
  return statOf(path) !== undefined;
}

export function statOf(path: string) {
  return unlessMissing(() => lstatSync(path));
}

/** Returns a value that changes whenever the file is written. The file is not read. */
export function signatureOf(path: string): string {
  const stat = statOf(path);
  return stat ? `${stat.ino}:${stat.mode}:${stat.size}:${stat.mtimeMs}:${stat.ctimeMs}` : ABSENT;
}

export function copyEntry(from: string, to: string): void {
  const draft = `${to}.${process.pid}.tmp`;
  mkdirSync(dirname(to), { recursive: true });
  try {
    const mode = constants.COPYFILE_FICLONE;
    cpSync(from, draft, { recursive: true, verbatimSymlinks: true, preserveTimestamps: true, mode });
    if (statOf(to)?.isDirectory() || statOf(draft)?.isDirectory()) rmSync(to, { recursive: true, force: true });
    renameSync(draft, to);
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
}

/** Retries, because a process that is just ending may still be writing into the folder. */
export function removeEntry(path: string): void {
  rmSync(path, { recursive: true, force: true, maxRetries: 3 });
}

export function moveEntry(from: string, to: string): void {
  mkdirSync(dirname(to), { recursive: true });
  try {
    renameSync(from, to);
  } catch (error) {
    if (codeOf(error) !== 'EXDEV') throw error;
    copyEntry(from, to);
    rmSync(from, { recursive: true, force: true });
  }
}
