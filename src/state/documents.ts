import { appendFileSync, mkdirSync, readdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { readIfPresent, unlessMissing, writeAtomically } from '../system/files.ts';
import { copyEntry, exists, signatureOf, statOf } from '../system/workspace/file-backup.ts';

/**
 * The files in `.planning` and `.ralph-state`, named by their path from the root.
 * They only show the run: each has a master copy in the store, from which it is put back when a step harms it.
 */
export class Documents {
  private readonly masters: string;
  private readonly signatures = new Map<string, string>();

  constructor(
    private readonly root: string,
    runFolder: string,
  ) {
    this.masters = join(runFolder, 'documents');
    const stored = unlessMissing(() => readdirSync(this.masters, { recursive: true, encoding: 'utf8' })) ?? [];
    for (const path of stored.filter((name) => !name.endsWith('.tmp') && statOf(join(this.masters, name))?.isFile())) {
      this.signatures.set(path, '');
    }
  }

  get paths(): string[] {
    return [...this.signatures.keys()];
  }

  write(path: string, content: string): void {
    if (this.isIntact(path) && this.master(path) === content) return;
    this.ignoreFolderOf(path);
    // In this order, a crash in between cannot leave a stale file that would pass for a person's edit.
    for (const folder of [this.root, this.masters]) writeAtomically(join(folder, path), content, { durable: false });
    this.note(path);
  }

  append(path: string, text: string): void {
    if (!this.isIntact(path)) this.putBack(path);
    for (const folder of [this.masters, this.root]) {
      mkdirSync(dirname(join(folder, path)), { recursive: true });
      appendFileSync(join(folder, path), text);
    }
    this.note(path);
  }

  remove(path: string): void {
    for (const folder of [this.masters, this.root]) rmSync(join(folder, path), { force: true });
    this.signatures.delete(path);
  }

  /** As we last wrote it. */
  master(path: string): string | undefined {
    return readIfPresent(join(this.masters, path));
  }

  /** Brings back what is missing, and accepts the rest as people have left it. */
  restoreMissing(): void {
    for (const path of this.paths) {
      if (exists(join(this.root, path))) this.note(path);
      else this.putBack(path);
      this.ignoreFolderOf(path);
    }
  }

  /** Undoes whatever happened to the files since we last looked. Gives those that had been edited, with their text. */
  restore(): { path: string; text: string }[] {
    const harmed = this.paths.filter((path) => !this.isIntact(path));
    const found = harmed.map((path) => ({ path, text: readIfPresent(join(this.root, path)) ?? '' }));
    for (const path of harmed) this.putBack(path);
    return found.filter(({ path, text }) => text !== '' && text !== this.master(path));
  }

  forgetSignatures(): void {
    for (const path of this.paths) this.signatures.set(path, '');
  }

  private isIntact(path: string): boolean {
    return this.signatures.get(path) === signatureOf(join(this.root, path));
  }

  private putBack(path: string): void {
    this.ignoreFolderOf(path);
    if (!exists(join(this.masters, path))) return;
    copyEntry(join(this.masters, path), join(this.root, path));
    this.note(path);
  }

  private note(path: string): void {
    this.signatures.set(path, signatureOf(join(this.root, path)));
  }

  private ignoreFolderOf(path: string): void {
    const rules = join(this.root, path.split('/')[0] ?? '', '.gitignore');
    if (!exists(rules)) writeAtomically(rules, '*\n', { durable: false });
  }
}
