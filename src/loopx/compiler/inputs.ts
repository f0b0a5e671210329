import { dirname, join, resolve } from 'node:path';
import { parse } from 'jsonc-parser';
import { foldersAbove, readIfPresent } from '../../system/files.ts';
import { type Stamps, stampOf } from './stamps.ts';

const SUFFIXES = ['.tsx', '.ts', '.jsx', '.js', '.mts', '.cts', '.json'];
const SETTINGS = ['package.json', 'tsconfig.json', 'jsconfig.json'];

/** Every path whose change, or whose appearance, would make a compile come out differently. */
export class Inputs {
  readonly stamps: Stamps = {};

  /** The first stamp stays, so that an edit during the compile shows as a change afterwards. */
  add(...paths: string[]): void {
    for (const path of paths) this.stamps[path] ??= stampOf(path);
  }

  addSource(path: string): void {
    this.add(path);
    for (const folder of foldersAbove(path)) for (const name of SETTINGS) this.addSettings(join(folder, name));
  }

  addImport(specifier: string, importer: string): void {
    if (/^[./]/.test(specifier)) {
      const path = resolve(dirname(importer), specifier);
      const stems = [path.replace(/\.[cm]?jsx?$/, ''), join(path, 'index')];
      this.add(path, ...stems.flatMap((stem) => SUFFIXES.map((suffix) => stem + suffix)));
    } else {
      const name = specifier.split('/', specifier.startsWith('@') ? 2 : 1).join('/');
      this.add(...foldersAbove(importer).map((folder) => join(folder, 'node_modules', name, 'package.json')));
    }
  }

  private addSettings(path: string): void {
    if (path in this.stamps) return;
    this.add(path);
    // A tsconfig.json may have comments.
    const bases: unknown = parse(readIfPresent(path) ?? '')?.extends;
    for (const base of [bases].flat().filter((entry) => typeof entry === 'string')) {
      if (base.startsWith('.')) this.addSettings(resolve(dirname(path), base.replace(/(\.json)?$/, '.json')));
      else this.addImport(base, path);
    }
  }
}
