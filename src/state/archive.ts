import { rmdirSync, rmSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { exists, moveEntry, statOf } from '../system/entries.ts';
import { listFolder } from '../system/files.ts';
import type { Location } from '../system/git/locate.ts';
import { timeDigits } from '../system/text.ts';
import { Documents } from './documents.ts';
import { journalPathOf } from './journal.ts';
import { type RunKind, runFolderOf, storeOf } from './store.ts';

/**
 * Moves a run out of the way, and gives the place as a user would type it. With `strays`, its documents go too,
 * as people left them, and so do those further files, which its store does not know. A folder among them stands
 * for our files in it, since the rest may be the user's.
 */
export function archiveRun(location: Location, kind: RunKind, strays?: readonly string[]): string {
  const { root } = location;
  const folder = runFolderOf(location, kind);
  const archive = join(storeOf(location), 'archive', `${timeDigits()}-${kind}`);
  const { paths, rules } = new Documents(root, folder);
  // First, since an older version's rules are recognised by the stored run.
  rules.update();
  const inStrayFolders = rules.paths.filter((path) => strays?.some((stray) => path.startsWith(`${stray}/`)));
  for (const path of strays ? [...paths, ...strays, ...inStrayFolders] : []) {
    if (statOf(join(root, path))?.isDirectory() !== false) continue;
    const kept = join(folder, 'documents', path);
    rmSync(kept, { recursive: true, force: true });
    moveEntry(join(root, path), kept);
    for (let parent = dirname(path); parent.includes('/'); parent = dirname(parent)) {
      if (listFolder(join(root, parent)).length === 0) rmdirSync(join(root, parent));
    }
  }
  rules.update();
  // The next run would go on writing this journal, which only a pipeline that is being salvaged should.
  if (kind !== 'pipeline') rmSync(join(root, journalPathOf(kind)), { force: true });
  if (exists(folder)) moveEntry(folder, archive);
  return relative(root, archive);
}
