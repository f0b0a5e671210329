import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { UsageError } from '../system/errors.ts';
import { parseJson, readIfPresent, writeAtomically } from '../system/files.ts';

const MAX_CACHED = 16;

/** Names a stored value of type `T`. */
export type Attachment<T> = string & { readonly holds?: T };

/** Large values that never change, such as a plan or a suite's results. They stay out of the record, which is written often. */
export class Attachments {
  private readonly cache = new Map<string, unknown>();

  constructor(private readonly folder: string) {}

  put<T>(value: T): Attachment<T> {
    const text = JSON.stringify(value);
    const name = nameOf(text);
    if (!this.cache.has(name)) writeAtomically(join(this.folder, `${name}.json`), text);
    this.remember(name, JSON.parse(text));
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
    this.remember(name, value);
    return value as T;
  }

  private remember(name: string, value: unknown): void {
    this.cache.delete(name);
    this.cache.set(name, value);
    for (const oldest of [...this.cache.keys()].slice(0, -MAX_CACHED)) this.cache.delete(oldest);
  }
}

function nameOf(text: string): string {
  return createHash('sha256').update(text).digest('hex').slice(0, 24);
}

function readVerified(file: string, name: string): unknown {
  const text = readIfPresent(file) ?? '';
  return nameOf(text) === name ? parseJson(text) : undefined;
}
