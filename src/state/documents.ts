import { appendFileSync, mkdirSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { copyEntry, exists, signatureOf, statOf } from '../system/entries.ts';
import { readIfPresent, unlessMissing, writeAtomically } from '../system/files.ts';
import { ignoreFolder } from '../system/git/exclude.ts';
import { PLANNING, PlanningRules } from './planning-rules.ts';

/** The suffix of a master copy while its visible file is being written. */
const NEXT = '.next';

/**
 * The files in `.planning` and `.ralph-state`, named by their path from the root. They are only a view of the run: each
 * has a master copy in the store, from which it is restored if it goes missing.
 */
export class Documents {
  readonly rules: PlanningRules;
  mode?: number;
  private readonly masters: string;
  private readonly signatures = new Map<string, string>();
  /** Logs that are known to end in a whole line. */
  private readonly wholeLogs = new Set<string>();

  constructor(
    private readonly root: string,
    runFolder: string,
  ) {
    this.masters = join(runFolder, 'documents');
    this.rules = new PlanningRules(root, dirname(runFolder));
    const stored = unlessMissing(() => readdirSync(this.masters, { recursive: true, encoding: 'utf8' })) ?? [];
    for (const path of stored.filter((name) => !name.endsWith('.tmp') && statOf(join(this.masters, name))?.isFile())) {
      if (!path.endsWith(NEXT)) this.signatures.set(path, '');
      else this.finishWrite(path.slice(0, -NEXT.length));
    }
  }

  get paths(): string[] {
    return [...this.signatures.keys()];
  }

  /** Returns the path to write a document to, which differs from `path` if the user has a file there. */
  placeOf(path: string): string {
    if (!path.startsWith(PLANNING) || this.signatures.has(path) || basename(path).includes('angry-ralph')) return path;
    const other = path.replace(/(\.\w+)?$/, '.angry-ralph$1');
    const isTaken = exists(join(this.root, path)) && !this.rules.paths.includes(path);
    return isTaken || this.signatures.has(other) ? other : path;
  }

  write(usualPath: string, content: string): void {
    const path = this.placeOf(usualPath);
    const file = join(this.root, path);
    const master = join(this.masters, path);
    if (readIfPresent(master) !== content || readIfPresent(file) !== content) {
      this.ignoreInGit(path);
      // Three steps, so that a crash between any two leaves nothing that looks like an edit by the user.
      for (const target of [master + NEXT, file]) writeAtomically(target, content, { durable: false, mode: this.mode });
      renameSync(master + NEXT, master);
    }
    this.rememberSignature(path);
  }

  /** Adds whole lines to a log. */
  append(path: string, text: string): void {
    const wasWhole = this.wholeLogs.delete(path);
    if (!wasWhole) this.dropTornLine(path);
    if (!wasWhole || !this.isIntact(path)) this.restore(path);
    for (const folder of [this.masters, this.root]) {
      mkdirSync(dirname(join(folder, path)), { recursive: true });
      appendFileSync(join(folder, path), text, { mode: this.mode });
    }
    this.rememberSignature(path);
    this.wholeLogs.add(path);
  }

  remove(path: string): void {
    for (const folder of [this.masters, this.root]) rmSync(join(folder, path), { force: true });
    if (this.signatures.delete(path) && path.startsWith(PLANNING)) this.rules.update();
  }

  /** Returns the document as we last wrote it. */
  master(path: string): string | undefined {
    return readIfPresent(join(this.masters, this.placeOf(path)));
  }

  /** Restores missing documents, and leaves the others as the user has edited them. */
  restoreMissing(): void {
    this.rules.update(this.paths.filter((path) => path.startsWith(PLANNING)));
    for (const path of this.paths) {
      if (!exists(join(this.root, path))) this.restore(path);
      if (!path.startsWith(PLANNING)) this.ignoreInGit(path);
    }
  }

  private finishWrite(path: string): void {
    const next = join(this.masters, path + NEXT);
    if (readIfPresent(next) === readIfPresent(join(this.root, path))) {
      renameSync(next, join(this.masters, path));
      this.signatures.set(path, '');
    } else rmSync(next, { force: true });
  }

  /** A full disk or a power cut may have stopped a write halfway. */
  private dropTornLine(path: string): void {
    const text = this.master(path) ?? readIfPresent(join(this.root, path)) ?? '';
    const whole = text.slice(0, text.lastIndexOf('\n') + 1);
    if (whole !== this.master(path))
      writeAtomically(join(this.masters, path), whole, { durable: false, mode: this.mode });
  }

  private isIntact(path: string): boolean {
    return this.signatures.get(path) === signatureOf(join(this.root, path));
  }

  private restore(path: string): void {
    this.ignoreInGit(path);
    if (!exists(join(this.masters, path))) return;
    copyEntry(join(this.masters, path), join(this.root, path));
    this.rememberSignature(path);
  }

  private rememberSignature(path: string): void {
    this.signatures.set(path, signatureOf(join(this.root, path)));
  }

  private ignoreInGit(path: string): void {
    if (path.startsWith(PLANNING)) this.rules.update([path, ...this.paths.filter((own) => own.startsWith(PLANNING))]);
    else ignoreFolder(join(this.root, path.split('/')[0] ?? ''));
  }
}
