import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { takesModel } from '../agents/adapters/adapter.ts';
import { runLifecycle } from '../runs/lifecycle.ts';
import { OWN_OUTPUT } from '../runs/project.ts';
import type { EnvironmentHooks, Invocation, Run, RunDefinition, RunEnvironment, RunOf } from '../runs/run.ts';
import { findLockHolder } from '../state/lock.ts';
import { runFolderOf, storeOf, storePinOf } from '../state/store.ts';
import { exists, moveEntry } from '../system/entries.ts';
import { writeAtomically } from '../system/files.ts';
import { type Location, locate } from '../system/git/locate.ts';
import { listed } from '../system/text.ts';
import { tempFolderOf } from '../workspace/folders.ts';
import { describeIncident } from '../workspace/incident.ts';
import type { Exec } from '../workspace/sandbox/index.ts';
import { LoopFolder } from './folder/loop-folder.ts';
import { loopPaths } from './folder/paths.ts';

export interface FolderData {
  /** Where the agents start. */
  cwd: string;
}

interface Folder extends RunEnvironment {
  workspace: LoopFolder;
}

export type FolderRun<Data> = RunOf<Data, Folder>;

interface FolderRunDefinition<Data> extends RunDefinition<Data, Folder> {
  announce(run: Run<Folder>): void;
}

/** Executes a run in a folder that need not be a repository, and in which the agents' work stays. */
export async function runInFolder<Data extends FolderData>(
  invocation: Invocation,
  definition: FolderRunDefinition<Data>,
): Promise<number> {
  try {
    return await runLifecycle(folderOpener(invocation.location, definition), invocation, definition);
  } finally {
    moveStoreIfNeeded(invocation.location);
  }
}

function folderOpener<Data extends FolderData>(
  location: Location,
  { kind, announce }: FolderRunDefinition<Data>,
): EnvironmentHooks<Data, Folder> {
  return {
    async open({ record, settings, sandbox, keepHostWork, notify }) {
      if (!location.gitDir) writeAtomically(storePinOf(location), '', { durable: false });
      const folders = { own: join(runFolderOf(location, kind), 'folder'), store: storeOf(location) };
      const paths = await loopPaths(location);
      const temp = tempFolderOf(location.root);
      const exec: Exec = (spec, grant) => sandbox.run(spec, { ...paths, write: [...(paths.write ?? []), temp] }, grant);
      const workspace = new LoopFolder(location, record.data.cwd, folders, keepHostWork, exec, { TMPDIR: temp });
      // A log that grows is no progress.
      workspace.exclude(settings.calls.recordTo, ...OWN_OUTPUT);
      const close = async () => {
        rmSync(temp, { recursive: true, force: true, maxRetries: 3 });
        for (const incident of await workspace.undoReadOnlyWrites())
          notify(describeIncident('The interrupted step', incident), 'undone');
        return undefined;
      };
      return { workspace, close };
    },
    async start(run) {
      const { session, workspace, team } = run;
      announce(run);
      const saved = kind !== 'prompt' && session.record.usage.calls === 0 && (await workspace.saveUncommitted());
      if (saved) session.notice('info', describeBackup(saved), 'set-aside');
      const builder = team.profiles.get(team.builder);
      if (session.record.flags.model && builder && !takesModel(builder))
        session.notice('warning', `--model has no effect on ${builder.name}, which does not take a model.`);
    },
  };
}

function describeBackup({ ref, paths }: { ref: string; paths: string[] }): string {
  return (
    `Your uncommitted changes from before the run are saved in ${ref}: ${listed(paths)}. ` +
    `To get a file back: git restore --source=${ref} -- FILE`
  );
}

/** If an agent has created a repository during the run, moves the store to where commands will now look for it. */
function moveStoreIfNeeded(location: Location): void {
  const pin = storePinOf(location);
  const pinned = storeOf(location);
  if (!exists(pin) || findLockHolder(pinned)) return;
  rmSync(pin);
  const usual = storeOf(locate(location.root));
  if (!exists(usual)) moveEntry(pinned, usual);
}
