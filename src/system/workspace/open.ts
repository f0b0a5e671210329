import { UsageError } from '../errors.ts';
import { unfinishedOperation } from '../git/repository.ts';
import { Checkout } from './checkout.ts';
import { recover } from './recovery.ts';
import { Workspace } from './workspace.ts';

export interface OpenOptions {
  root: string;
  gitDir: string;
  /** Our folder under the git folder. */
  store: string;
  /** When the last process of a killed run ended, where that is known. */
  quietSince?: number;
  /** A host agent that has the folder goes on with it. */
  keepLoan?: boolean;
  notify(message: string): void;
}

export async function openWorkspace(options: OpenOptions): Promise<Workspace> {
  const { root, gitDir, store } = options;
  const checkout = await Checkout.create(root, gitDir, store);
  const leftOpen = checkout.load();
  if (leftOpen && checkout.activity === 'lent' && options.keepLoan) {
    await checkout.standOn(checkout.head, checkout.tree);
    return new Workspace(checkout);
  }

  const operation = unfinishedOperation(gitDir);
  if (operation) {
    throw new UsageError(
      `A ${operation} is in progress in this repository.`,
      `Finish it, or give it up with \`git ${operation} --abort\`, then run again.`,
    );
  }
  // A host agent is no child of ours, so the end of our processes says nothing about it.
  const quietSince = checkout.activity === 'lent' ? undefined : options.quietSince;
  if (leftOpen) for (const message of await recover(checkout, quietSince)) options.notify(message);
  await checkout.adoptUserChanges();
  return new Workspace(checkout);
}
