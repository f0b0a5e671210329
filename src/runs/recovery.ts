import type { Claim } from '../state/claim.ts';
import { KillTime } from '../state/kill-time.ts';
import { type RunKind, storeOf } from '../state/store.ts';
import type { Location } from '../system/git/locate.ts';
import type { Notify } from '../workspace/incident.ts';
import { PrivateWorkspaces } from '../workspace/pool.ts';
import { recoverCheckout } from '../workspace/recovery.ts';
import { workspaceOptions } from './project.ts';

/** Clears up after a run that was killed in the checkout. Returns the ref that holds its work, if it left any. */
export async function recoverKilledRun(location: Location, { killedAt }: Claim, notify: Notify) {
  const { root, gitDir } = location;
  const store = storeOf(location);
  const ref = gitDir && (await recoverCheckout({ root, gitDir, store, killedAt, notify }));
  new KillTime(store).clear();
  return ref;
}

/** Saves what a killed run or a host agent left unfinished, in the checkout or in a workspace. Returns its ref. */
export async function saveUnfinishedWork(location: Location, kind: RunKind, claim: Claim, notify: Notify) {
  if (!location.gitDir) return undefined;
  const fromCheckout = await recoverKilledRun(location, claim, notify);
  const workspaces = new PrivateWorkspaces(await workspaceOptions(location, kind, notify));
  return (await workspaces.close({ stopHost: true })) ?? fromCheckout;
}
