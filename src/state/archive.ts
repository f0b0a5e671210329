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
 * Moves a run to the archive, and returns that folder relative to the root. If `extraPaths` is given, the run's
 * documents move too, with the user's edits, and so do those paths. From a folder among them only our own files move,
 * since the rest may be the user's.
 */
export function archiveRun(location: Location, kind: RunKind, extraPaths?: readonly string[]): string {
  const { root } = location;
  const folder = runFolderOf(location, kind);
  const archive = join(storeOf(location), 'archive', `${timeDigits()}-${kind}`);
  const { paths, rules } = new Documents(root, folder);
  // This comes first, because the rules that version 0.1 wrote are only recognised while the run is still stored.
  rules.update();
  const inExtraFolders = rules.paths.filter((path) => extraPaths?.some((extra) => path.startsWith(`${extra}/`)));
  for (const path of extraPaths ? [...paths, ...extraPaths, ...inExtraFolders] : []) {
    if (statOf(join(root, path))?.isDirectory() !== false) continue;
    const kept = join(folder, 'documents', path);
    rmSync(kept, { recursive: true, force: true });
    moveEntry(join(root, path), kept);
    for (let parent = dirname(path); parent.includes('/'); parent = dirname(parent)) {
      if (listFolder(join(root, parent)).length === 0) rmdirSync(join(root, parent));
    }
  }
  rules.update();
  // Otherwise the next run would append to this journal. Only a pipeline that is being salvaged should do that.
  if (kind !== 'pipeline') rmSync(join(root, journalPathOf(kind)), { force: true });
  if (exists(folder)) moveEntry(folder, archive);
  return relative(root, archive);
}
