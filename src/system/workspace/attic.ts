import { randomUUID } from 'node:crypto';
import { join, relative } from 'node:path';
import { copyEntry, exists, moveEntry } from '../entries.ts';
import { isInside } from '../files.ts';
import type { Git } from '../git/git.ts';
import { scratchCommit } from '../git/trees.ts';
import { timeDigits } from '../text.ts';
import type { FileBackup } from './file-backup.ts';

/** Where everything goes before it is rolled back, so that no work is destroyed, whoever wrote it. */
export class Attic {
  constructor(
    private readonly git: Git,
    private readonly folder: string,
  ) {}

  /** Saves a tree as a commit on `parent`, and gives its ref. */
  async saveTree(label: string, tree: string, parent: string | null): Promise<string> {
    const message = `Set aside by angry-ralph: ${label}`;
    return this.saveCommit(label, await scratchCommit(this.git, tree, message, parent ? [parent] : []));
  }

  async saveCommit(label: string, commit: string): Promise<string> {
    const ref = `refs/angry-ralph/saved/${stamp(label)}`;
    await this.git.text(['update-ref', ref, commit]);
    return ref;
  }

  /** For what does not belong in git objects: ignored files may hold secrets. Gives the folder, as a user would type it. */
  saveFiles(label: string, files: { source: string; name: string }[], how: 'move' | 'copy'): string {
    const folder = join(this.folder, stamp(label));
    for (const { source, name } of files.filter((file) => exists(file.source))) {
      (how === 'move' ? moveEntry : copyEntry)(source, join(folder, name.replaceAll('../', '').replace(/\/$/, '')));
    }
    return isInside(this.git.root, folder) ? relative(this.git.root, folder) : folder;
  }

  /** Puts files back from their backup, and gives the folder that holds what was in their place. */
  displace(label: string, backup: FileBackup, paths: readonly string[]): string | undefined {
    const displaced = paths.filter(exists).map((source) => ({ source, name: relative(this.git.root, source) }));
    const savedAt = displaced.length > 0 ? this.saveFiles(label, displaced, 'copy') : undefined;
    for (const path of paths) backup.putBack(path);
    return savedAt;
  }
}

function stamp(label: string): string {
  return `${timeDigits().slice(0, 14)}-${label}-${randomUUID().slice(0, 4)}`;
}
