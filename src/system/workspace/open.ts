import { UsageError } from '../errors.ts';
import { unfinishedOperation } from '../git/repository.ts';
import { Checkout, type CheckoutOptions } from './checkout.ts';
import { QuietMark } from './quiet-mark.ts';
import { isDeadStepsOperation, recover } from './recovery.ts';
import { Workspace } from './workspace.ts';

export interface OpenOptions extends CheckoutOptions {
  /** When the last process of a killed run ended, where that is known. */
  quietSince?: number;
  /** A host agent that has the folder goes on with it. */
  keepLoan?: boolean;
  notify(message: string): void;
}

export async function openWorkspace(options: OpenOptions): Promise<Workspace> {
  const { gitDir, store, notify } = options;
  const checkout = await Checkout.create(options);
  const leftOpen = checkout.load();
  // A host agent is no child of ours, so the end of our processes says nothing about it.
  const quietSince = checkout.activity === 'lent' || checkout.wasMoved ? undefined : options.quietSince;
  if (checkout.activity === 'lent' && options.keepLoan) await checkout.standOn(checkout.head, checkout.tree);
  else {
    if (!isDeadStepsOperation(checkout, quietSince)) refuseUnfinishedOperation(gitDir);
    if (leftOpen) for (const message of await recover(checkout, quietSince)) notify(message);
    await checkout.adoptUserChanges();
  }
  new QuietMark(store).clear();
  return new Workspace(checkout, notify, quietSince);
}

function refuseUnfinishedOperation(gitDir: string): void {
  const operation = unfinishedOperation(gitDir);
  if (!operation) return;
  throw new UsageError(
    `A ${operation} is in progress in this repository.`,
    `Finish it, or give it up with \`git ${operation} --abort\`, then run again.`,
  );
}
