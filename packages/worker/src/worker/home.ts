import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { claimCheckout } from '../../../../src/state/claim.ts';
import { UsageError } from '../../../../src/system/errors.ts';
import { packagePath } from '../../../../src/system/package.ts';
import { workspaceHomes } from '../../../../src/workspace/folders.ts';

/**
 * Takes the first folder that no other worker on this machine has, so that a worker which starts again finds its
 * workspaces. The claim also ends the agents of a worker that is killed.
 */
export async function claimHome(): Promise<{ folder: string; release(): void }> {
  for (let number = 1; ; number++) {
    const folder = join(workspaceHomes(packagePath())[0] as string, `worker-${number}`);
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    try {
      return { folder, release: (await claimCheckout({ root: folder }, 'pipeline')).release };
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
    }
  }
}
