import { readFileSync, readlinkSync, rmSync } from 'node:fs';
import { join, relative } from 'node:path';
import { ABSENT, copyEntry, exists, signatureOf, statOf } from '../entries.ts';
import { isObject, readJson, writeJson } from '../files.ts';
import { hashOf } from '../hash.ts';

/** Plain copies of files that git does not hold for us. They outlive the process, and may record an absence. */
export class FileBackup {
  private readonly manifest: string;
  private signatures: Record<string, unknown>;

  /** Files are known by their way from `root`, so that a checkout may be moved or copied. */
  constructor(
    private readonly folder: string,
    private readonly root = '/',
  ) {
    this.manifest = join(folder, 'manifest.json');
    const stored = readJson(this.manifest);
    this.signatures = renameKeys(isObject(stored) ? stored : {}, (name) => join(root, name));
  }

  get paths(): string[] {
    return Object.keys(this.signatures);
  }

  /** From now on exactly these files are held, as they are now. */
  hold(paths: readonly string[]): void {
    const signatures = Object.fromEntries(paths.map((path) => [path, signatureOf(path)]));
    const fresh = paths.filter((path) => signatures[path] !== this.signatures[path]);
    const dropped = this.paths.filter((path) => !(path in signatures));
    if (fresh.length + dropped.length === 0) return;
    for (const path of fresh) {
      if (signatures[path] === ABSENT) rmSync(this.copyOf(path), { force: true });
      else copyEntry(path, this.copyOf(path));
    }
    this.signatures = signatures;
    writeJson(
      this.manifest,
      renameKeys(signatures, (path) => relative(this.root, path)),
      { durable: false },
    );
    for (const path of dropped) rmSync(this.copyOf(path), { force: true });
  }

  changed(): string[] {
    return this.paths.filter(
      (path) => signatureOf(path) !== this.signatures[path] && !sameContent(path, this.copyOf(path)),
    );
  }

  /** Also removes a file that was absent, or was never held. */
  putBack(path: string): void {
    if (exists(this.copyOf(path))) copyEntry(this.copyOf(path), path);
    else rmSync(path, { force: true, recursive: true });
  }

  copyOf(path: string): string {
    return join(this.folder, hashOf(relative(this.root, path), 32));
  }
}

function renameKeys(values: Record<string, unknown>, rename: (key: string) => string): Record<string, unknown> {
  return Object.fromEntries(Object.entries(values).map(([key, value]) => [rename(key), value]));
}

function sameContent(a: string, b: string): boolean {
  const [first, second] = [statOf(a), statOf(b)];
  if (!first || !second) return first === second;
  if (first.mode !== second.mode || first.size !== second.size) return false;
  if (first.isSymbolicLink()) return readlinkSync(a) === readlinkSync(b);
  return first.isFile() && readFileSync(a).equals(readFileSync(b));
}
