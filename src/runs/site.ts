import type { Workplace } from '../agents/workplace.ts';
import { pinOwnerOf, type RunKind, storeOf } from '../state/store.ts';
import { UsageError } from '../system/errors.ts';
import { requireUnlockedIndex } from '../system/git/index-lock.ts';
import type { Location } from '../system/git/locate.ts';
import { IDENTITY_REMEDY, readIdentity } from '../system/git/repository.ts';
import { type OpenOptions, openWorkspace } from '../system/workspace/open.ts';
import type { Workspace } from '../system/workspace/workspace.ts';
import { announceRun } from './announce.ts';
import type { Invocation, Run } from './run.ts';
import type { Settings } from './settings.ts';

interface Arrival<Data> extends Pick<OpenOptions, 'quietSince' | 'keepLoan' | 'notify'> {
  location: Location;
  kind: RunKind;
  data: Data;
}

/** How a kind of run treats the working folder. */
export interface Site<Data, Place extends Workplace> {
  open(arrival: Arrival<Data>): Promise<Place>;
  /** The last chance to refuse the run, before its record is touched. */
  prepare?(place: Place, settings: Settings, invocation: Invocation): Promise<void>;
  /** An earlier run of this kind has gone to the archive. */
  afterArchiving?(place: Place): Promise<void>;
  announce(run: Run<Place>): void;
}

/** A repository in which only judged work stays, and the user's own is kept out of the agents' reach. */
export function guardedCheckout(makesCommits: boolean): Site<unknown, Workspace> {
  return {
    open: ({ location, kind, data: _data, ...options }) =>
      openWorkspace({
        root: location.root,
        gitDir: location.gitDir ?? '',
        store: storeOf(location),
        pinOwner: pinOwnerOf(location, kind),
        ...options,
      }),
    async prepare(workspace, settings, { location, beforeCommitting }) {
      if (!makesCommits) return;
      await requireIdentity(workspace);
      await requireUnlockedIndex(location.gitDir ?? '');
      await beforeCommitting?.(settings);
      if (settings.branch) await workspace.switchTo(settings.branch);
    },
    afterArchiving: (workspace) => workspace.unpinAll(),
    announce: (run) => announceRun(run, makesCommits),
  };
}

async function requireIdentity({ git }: Workspace): Promise<void> {
  if (await readIdentity(git)) return;
  throw new UsageError(
    'git has no identity (user.name and user.email), so nothing could be committed.',
    IDENTITY_REMEDY,
  );
}
