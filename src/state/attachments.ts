import { join } from 'node:path';
import QuickLRU from 'quick-lru';
import { UsageError } from '../system/errors.ts';
import { parseJson, readIfPresent, writeAtomically } from '../system/files.ts';
import { hashOf } from '../system/hash.ts';

const MAX_CACHED = 16;

/** Names a stored value of type `T`. */
export type Attachment<T> = string & { readonly holds?: T };

/** Large values that never change, such as a plan or a suite's results. They stay out of the record, which is written often. */
export class Attachments {
  private readonly cache = new QuickLRU<string, unknown>({ maxSize: MAX_CACHED });
  private readonly folder: string;

  constructor(runFolder: string) {
    this.folder = join(runFolder, 'attachments');
  }

  put<T>(value: T): Attachment<T> {
    const text = JSON.stringify(value);
    const name = nameOf(text);
    if (this.cache.get(name) === undefined) writeAtomically(join(this.folder, `${name}.json`), text);
    this.cache.set(name, JSON.parse(text));
    return name;
  }

  get<T>(name: Attachment<T>): T {
    const file = join(this.folder, `${name}.json`);
    const value = this.cache.get(name) ?? readVerified(file, name);
    if (value === undefined) {
      throw new UsageError(
        `${file}, a part of this run's record, is damaged or missing.`,
        'Start again with --fresh. The commits stay, and the old run is archived.',
      );
    }
    this.cache.set(name, value);
    return value as T;
  }
}

function nameOf(text: string): string {
  return hashOf(text, 24);
}

function readVerified(file: string, name: string): unknown {
  const text = readIfPresent(file) ?? '';
  return nameOf(text) === name ? parseJson(text) : undefined;
}
