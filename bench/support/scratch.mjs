import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

/** A file of the build, such as `angry-ralph.js`. */
export const built = (name) => fileURLToPath(new URL(`../../dist/${name}`, import.meta.url));

/** A folder that is removed when the benchmark ends. */
export function scratchFolder() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'angry-ralph-bench-')));
  process.once('exit', () => rmSync(folder, { recursive: true, force: true }));
  return folder;
}
