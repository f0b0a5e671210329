import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** Lends a private file that holds `text`, for a process to read. */
export async function withInputFile<T>(text: string, use: (file: string) => Promise<T>): Promise<T> {
  const folder = mkdtempSync(join(tmpdir(), 'angry-ralph-input-'));
  try {
    writeFileSync(join(folder, 'input'), text);
    return await use(join(folder, 'input'));
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
