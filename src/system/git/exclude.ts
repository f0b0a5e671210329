import { appendFileSync, existsSync, mkdirSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { readIfPresent, writeAtomically } from '../files.ts';
import { commonDirOf, locate } from './locate.ts';

/** Makes git ignore one of our files in the user's folder, without editing any file that they commit. */
export function keepOutOfGit(folder: string, path: string): void {
  const { gitDir } = locate(folder);
  if (!gitDir) {
    // There is no repository yet, but an agent may run `git init`.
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
  return join(commonDirOf(gitDir), 'info', 'exclude');
}

/** Makes git ignore one of our folders, through a `.gitignore` inside it. */
export function ignoreFolder(folder: string): void {
  const rules = join(folder, '.gitignore');
  if (!existsSync(rules)) writeAtomically(rules, '*\n', { durable: false });
}
