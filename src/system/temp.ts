import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** Passes `use` a private temporary file that holds `text`. */
export function withInputFile<T>(text: string, use: (file: string) => Promise<T>): Promise<T> {
  return withTempFolder('input', (folder) => {
    const file = join(folder, 'input');
    writeFileSync(file, text);
    return use(file);
  });
}

/** Passes `use` a private temporary folder, and removes it afterwards. */
export async function withTempFolder<T>(purpose: string, use: (folder: string) => Promise<T>): Promise<T> {
  const folder = mkdtempSync(join(tmpdir(), `angry-ralph-${purpose}-`));
  try {
    return await use(folder);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
