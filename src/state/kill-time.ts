import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { readJson, writeJson } from '../system/files.ts';

/**
 * When the last process of a killed run ended. Any later change to the checkout is the user's. It stays on disk until
 * the checkout has been recovered, because the next start may be refused or killed too.
 */
export class KillTime {
  private readonly file: string;

  constructor(store: string) {
    this.file = join(store, 'quiet-since.json');
  }

  get value(): number | undefined {
    const stored = readJson(this.file);
    return typeof stored === 'number' ? stored : undefined;
  }

  setIfUnknown(time: number | undefined): void {
    if (time !== undefined && this.value === undefined) writeJson(this.file, time, { durable: false });
  }

  clear(): void {
    rmSync(this.file, { force: true });
  }
}
