import { createHash } from 'node:crypto';
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { ABSENT, statOf } from '../system/entries.ts';
import { isToolCache } from '../system/paths.ts';

/** What tools write into a dependency folder or a submodule merely by running. */
const SCRATCH_NAMES = /^\.(cache|vite.*|tmp|git|lock)$/;

/** Returns a hash that changes when a file at or below `path` is added, removed or written. No file is read. */
export async function fingerprintOf(path: string): Promise<string> {
  if (!statOf(path)) return ABSENT;
  const hash = createHash('sha256');
  const visit = async (name: string) => {
    const stat = statOf(join(path, name));
    if (!stat?.isDirectory()) {
      hash.update(`${name}\0${stat?.size}\0${stat?.mtimeMs}\0${stat?.mode}\0`);
      return;
    }
    const children = await readdir(join(path, name)).catch(() => []);
    for (const child of children.sort()) {
      if (!SCRATCH_NAMES.test(child) && !isToolCache(child)) await visit(join(name, child));
    }
  };
  await visit('');
  return hash.digest('hex').slice(0, 24);
}
