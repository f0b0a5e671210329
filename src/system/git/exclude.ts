import { appendFileSync, existsSync, mkdirSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { readIfPresent, writeAtomically } from '../files.ts';
import { locate } from './locate.ts';

/** Hides a file of ours that has to lie in a folder of the user's, without editing any file that they commit. */
export function keepOutOfGit(folder: string, path: string): void {
  const { gitDir } = locate(folder);
  if (!gitDir) {
    // For the repository that an agent may yet make.
    const rules = join(folder, dirname(path), '.gitignore');
    if (!existsSync(rules)) writeAtomically(rules, `/.gitignore\n/${basename(path)}\n`, { durable: false });
    return;
  }
  const rules = excludeFileOf(gitDir);
  const written = readIfPresent(rules) ?? '';
  const rule = `**/${path}`;
  if (written.split(/\r?\n/).includes(rule)) return;
  mkdirSync(dirname(rules), { recursive: true });
  appendFileSync(rules, `${written === '' || written.endsWith('\n') ? '' : '\n'}${rule}\n`);
}

export function excludeFileOf(gitDir: string): string {
  return resolve(gitDir, readIfPresent(join(gitDir, 'commondir'))?.trim() ?? '.', 'info', 'exclude');
}

/** Makes a folder of ours hide itself and all that is in it. */
export function ignoreFolder(folder: string): void {
  const rules = join(folder, '.gitignore');
  if (!existsSync(rules)) writeAtomically(rules, '*\n', { durable: false });
}
