import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { conductAt } from '../runs/conduct.ts';
import type { Course, Invocation, Run, RunOf } from '../runs/run.ts';
import { guardedCheckout, type Site } from '../runs/site.ts';
import { findLockHolder } from '../state/lock.ts';
import { runFolderOf, storeOf, storePinOf } from '../state/store.ts';
import { exists, moveEntry } from '../system/entries.ts';
import { writeAtomically } from '../system/files.ts';
import { type Location, locate } from '../system/git/locate.ts';
import { OpenFolder } from './folder/open-folder.ts';

/** Where our output is redirected to, on systems that tell. A log that grows is no progress. */
const OWN_OUTPUT = ['/dev/fd/1', '/dev/fd/2'];

export interface FolderData {
  /** Where the agents start. */
  cwd: string;
}

export type FolderRun<Data> = RunOf<Data, OpenFolder>;

interface FolderCourse<Data> extends Course<Data, OpenFolder> {
  announce(run: Run<OpenFolder>): void;
}

/** Conducts a run in a folder that need not be a repository, and in which the agents' work stays. */
export async function conductInFolder<Data extends FolderData>(
  invocation: Invocation,
  course: FolderCourse<Data>,
): Promise<number> {
  try {
    return await conductAt(openSite(course), invocation, course);
  } finally {
    settleStore(invocation.location);
  }
}

function openSite<Data>({ kind, announce }: FolderCourse<Data>): Site<FolderData, OpenFolder> {
  return {
    async open(arrival) {
      const { location, data, keepLoan = false } = arrival;
      const store = storeOf(location);
      if (!location.gitDir) writeAtomically(storePinOf(location), '', { durable: false });
      // Left for later, a killed pipeline's recovery would take this run's work for its own, and set it aside.
      else if (exists(join(store, 'checkout')))
        await (await guardedCheckout(false).open({ ...arrival, keepLoan: false })).close();
      const folders = { own: join(runFolderOf(location, kind), 'folder'), attic: join(store, 'attic') };
      return new OpenFolder(location, data.cwd, folders, keepLoan);
    },
    async prepare(folder, settings) {
      folder.spare(settings.calls.recordTo, ...OWN_OUTPUT);
    },
    announce(run) {
      const { session, team } = run;
      announce(run);
      const builder = team.profiles.get(team.builder);
      if (session.record.flags.model && builder && builder.kind !== 'cli')
        session.notice('warning', `--model has no effect on ${builder.name}, which is not claude, codex or gemini.`);
    },
  };
}

/** Where an agent has made a repository meanwhile, the store moves to where every command will now look for it. */
function settleStore(location: Location): void {
  const pin = storePinOf(location);
  const pinned = storeOf(location);
  if (!exists(pin) || findLockHolder(pinned)) return;
  rmSync(pin);
  const usual = storeOf(locate(location.root));
  if (!exists(usual)) moveEntry(pinned, usual);
}
