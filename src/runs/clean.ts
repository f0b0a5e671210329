import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { Mailbox } from '../agents/host/mailbox.ts';
import { claimCheckout } from '../state/claim.ts';
import { findLockHolder } from '../state/lock.ts';
import { listRuns } from '../state/runs.ts';
import { storeOf } from '../state/store.ts';
import { UsageError } from '../system/errors.ts';
import { listFolder } from '../system/files.ts';
import { Git } from '../system/git/git.ts';
import { type Location, notInRepository } from '../system/git/locate.ts';
import { findWorkspacesFolders } from '../workspace/folders.ts';
import { SavedWork } from '../workspace/saved-work.ts';
import { saveUnfinishedWork } from './recovery.ts';

export interface CleanResult {
  workspaces: string[];
  /** The refs and folders of saved work that were deleted, and those that were kept. */
  deleted: string[];
  kept: string[];
}

/** Removes this checkout's workspaces. Runs can still be resumed afterwards. */
export async function clean(
  location: Location,
  deletesSaved: boolean,
  say: (text: string) => void,
): Promise<CleanResult> {
  if (!location.gitDir) throw notInRepository(location);
  const claim = await claimCheckout(location, 'clean');
  try {
    if (listRuns(location).some(({ folder }) => new Mailbox(folder).requests().length > 0)) {
      throw new UsageError(
        'A host agent may still be working on a request in a workspace.',
        'Finish the run with `angry-ralph resume`, or end it with `angry-ralph cancel`.',
      );
    }
    await saveUnfinishedWork(location, 'pipeline', claim, say);
    const folders = findWorkspacesFolders(location.root);
    const inFolder = (folder: string) =>
      listFolder(folder)
        .filter((name) => /\d$/.test(name))
        .map((name) => join(folder, name));
    // `gate` and `verify` take no lock on the checkout, only on their workspace.
    const workspaces = folders.flatMap(inFolder).filter((workspace) => !findLockHolder(workspace));
    for (const workspace of workspaces) rmSync(workspace, { recursive: true, force: true, maxRetries: 3 });
    for (const folder of folders.filter((path) => inFolder(path).length === 0)) rmSync(folder, { recursive: true });

    const saved = new SavedWork(new Git(location.root), storeOf(location));
    const found = await saved.list();
    if (deletesSaved) await saved.deleteAll();
    return { workspaces, deleted: deletesSaved ? found : [], kept: deletesSaved ? [] : found };
  } finally {
    claim.release();
  }
}
