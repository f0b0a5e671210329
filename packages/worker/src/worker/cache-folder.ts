import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { claimCheckout } from '../../../../src/state/claim.ts';
import { UsageError } from '../../../../src/system/errors.ts';
import { packagePath } from '../../../../src/system/package.ts';
import { workspaceHomes } from '../../../../src/workspace/folders.ts';

/**
 * Locks the first numbered folder that no other worker on this machine uses, so that a restarted worker reuses its
 * workspaces. The claim also makes sure that the worker's agents are stopped if it is killed.
 */
export async function claimCacheFolder(): Promise<{ folder: string; release(): void }> {
  const parent = workspaceHomes(packagePath())[0] as string;
  for (let number = 1; ; number++) {
    const folder = join(parent, `worker-${number}`);
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    try {
      const { release } = await claimCheckout({ root: folder }, 'pipeline');
      return { folder, release };
    } catch (error) {
      // A usage error means that another worker has the lock.
      if (!(error instanceof UsageError)) throw error;
    }
  }
}
