import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { acquireLock } from '../../state/lock.ts';
import { storeOf } from '../../state/store.ts';
import { UsageError } from '../../system/errors.ts';
import { type Location, notInRepository } from '../../system/git/locate.ts';
import { PathSet } from '../../system/path-set.ts';
import { makeWorkspacesFolder } from '../../workspace/folders.ts';
import { PrivateWorkspace } from '../../workspace/private-workspace.ts';
import { readRepository } from '../../workspace/repository.ts';
import { Sandbox } from '../../workspace/sandbox/index.ts';
import { Pins, SavedWork } from '../../workspace/saved-work.ts';
import { findSources, type Sources } from '../../workspace/sources.ts';
import type { Workspace } from '../../workspace/workspace.ts';

/** A private workspace for `gate` or `verify`, which may run beside anything and write nothing to the user's repository. */
export async function withAuditWorkspace<T>(
  location: Location,
  work: (workspace: Workspace) => Promise<T>,
): Promise<T> {
  if (!location.gitDir) throw notInRepository(location);
  const { folder, unlock } = lockFreeFolder(makeWorkspacesFolder(location.root));
  const objects = join(folder, '.objects');
  let workspace: Workspace | undefined;
  try {
    const repository = await readRepository(location, objects);
    mkdirSync(join(objects, 'info'), { recursive: true });
    writeFileSync(join(objects, 'info', 'alternates'), `${repository.objectFolders[0]}\n`);
    let sources: Promise<Sources> | undefined;
    workspace = new PrivateWorkspace(folder, 0, {
      repository,
      branch: null,
      saved: new SavedWork(repository.git, storeOf(location)),
      pins: new Pins(repository.git, 'audit'),
      notify: () => undefined,
      // Until `StageRunner.open` has the settings.
      sandbox: Sandbox.OFF,
      inputs: () => new PathSet(),
      sources: () => (sources ??= findSources(repository)),
      siblings: [],
    });
    return await work(workspace);
  } finally {
    const temporary = workspace ? [objects, workspace.tempFolder] : [objects];
    for (const path of temporary) rmSync(path, { recursive: true, force: true, maxRetries: 3 });
    unlock();
  }
}

function lockFreeFolder(parent: string): { folder: string; unlock(): void } {
  for (let number = 1; ; number++) {
    const folder = join(parent, `audit-${number}`);
    try {
      return { folder, unlock: acquireLock(folder, 'audit') };
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
    }
  }
}
