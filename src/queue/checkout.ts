import { rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { OVERRIDES_FOLDER } from '../agents/prompts.ts';
import { workspaceOptions } from '../runs/project.ts';
import { runFolderOf, storeOf } from '../state/store.ts';
import { exists, moveEntry } from '../system/entries.ts';
import { Git } from '../system/git/git.ts';
import { type Location, locate } from '../system/git/locate.ts';
import { timeDigits } from '../system/text.ts';
import { findWorkspacesFolders } from '../workspace/folders.ts';
import { readRepository } from '../workspace/repository.ts';
import { cloneSubmodule, copySource, findSources, findSubmodules, INCLUDE_FILE } from '../workspace/sources.ts';
import { checkoutOf, findCheckout, type Item } from './state.ts';

// Each item gets a linked worktree, and with it its own lock, record and documents. No agent works in that worktree.

/** Opens the item's checkout, and copies in the untracked files that a run needs from the user's checkout. */
export async function openCheckout(location: Location, item: Item): Promise<Location> {
  const repository = await readRepository(location);
  const { git } = repository;
  const root = checkoutOf(location, item);
  const found = findCheckout(location, item);
  // One with no run may be what a kill left half made.
  if (!found || !exists(runFolderOf(found, 'pipeline'))) {
    await removeCheckout(location, item);
    if (!(await git.resolve(`refs/heads/${item.branch}`))) await git.text(['branch', item.branch, item.base]);
    await git.text(['worktree', 'add', '--quiet', root, item.branch]);
    for (const [path, commit] of await findSubmodules(git, item.base, location.root))
      await cloneSubmodule(join(location.root, path), join(root, path), commit);
  }
  const isOnlyOurs = (path: string) => exists(join(location.root, path)) && !exists(join(root, path));
  const copied = (await findSources(repository)).copied.keys();
  const uncommitted = [OVERRIDES_FOLDER, INCLUDE_FILE].filter(isOnlyOurs);
  for (const path of [...copied, ...uncommitted]) {
    rmSync(join(root, path), { recursive: true, force: true });
    await copySource(path, location.root, root);
  }
  return locate(root);
}

/** Frees the branch. The run joins the user's archive, where the report finds it. */
export async function removeCheckout(location: Location, item: Item): Promise<void> {
  const root = checkoutOf(location, item);
  const found = findCheckout(location, item);
  if (found) {
    const run = runFolderOf(found, 'pipeline');
    if (exists(run)) moveEntry(run, join(storeOf(location), 'archive', `${timeDigits()}-${item.id}-pipeline`));
    await (await workspaceOptions(found, 'pipeline', () => undefined)).pins.clear();
  }
  for (const folder of [...findWorkspacesFolders(found?.root ?? root), dirname(root)])
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  await new Git(location.root).textIfOk(['worktree', 'remove', '--force', '--force', root]);
}
