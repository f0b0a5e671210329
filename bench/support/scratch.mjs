import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

/** A file of the build, such as `angry-ralph.js`. */
export const built = (name) => fileURLToPath(new URL(`../../dist/${name}`, import.meta.url));

const made = [];
process.once('exit', () => {
  for (const folder of made) rmSync(folder, { recursive: true, force: true });
});

/** A folder that is removed when the benchmark ends. */
export function scratchFolder() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'angry-ralph-bench-')));
  made.push(folder);
  return folder;
}
