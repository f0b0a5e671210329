import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { readJson, writeJson } from '../system/files.ts';

/**
 * The moment from which nothing of a killed run was alive, so that any later change is the user's.
 * It is kept until the folder has been recovered: a start that is refused, or killed in its turn, must not lose it.
 */
export class KillTime {
  private readonly file: string;

  constructor(store: string) {
    this.file = join(store, 'quiet-since.json');
  }

  get since(): number | undefined {
    const stored = readJson(this.file);
    return typeof stored === 'number' ? stored : undefined;
  }

  /** The first moment stands. */
  offer(moment: number | undefined): void {
    if (moment !== undefined && this.since === undefined) writeJson(this.file, moment, { durable: false });
  }

  clear(): void {
    rmSync(this.file, { force: true });
  }
}
