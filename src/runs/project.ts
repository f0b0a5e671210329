import { join, relative } from 'node:path';
import { Branch } from '../land/branch.ts';
import type { RunRecord } from '../state/record.ts';
import { wasRefused } from '../state/runs.ts';
import { pinOwnerOf, type RunKind, runFolderOf, storeOf } from '../state/store.ts';
import { EXIT, UsageError } from '../system/errors.ts';
import { isInside, realPath } from '../system/files.ts';
import { requireUnlockedIndex } from '../system/git/index-lock.ts';
import type { Location } from '../system/git/locate.ts';
import {
  currentBranch,
  IDENTITY_REMEDY,
  readIdentity,
  refuseUnfinishedOperation,
  shortName,
  switchBranch,
} from '../system/git/repository.ts';
import { PathSet } from '../system/path-set.ts';
import type { Notify } from '../workspace/incident.ts';
import { inCheckout, PrivateWorkspaces } from '../workspace/pool.ts';
import { type Repository, readRepository } from '../workspace/repository.ts';
import { Sandbox } from '../workspace/sandbox/index.ts';
import { Pins, SavedWork } from '../workspace/saved-work.ts';
import type { WorkspaceOptions } from '../workspace/workspace.ts';
import { announceRun } from './announce.ts';
import { reportCheckoutSetup } from './checkout-needs.ts';
import type { EnvironmentHooks, Invocation, Project, ProjectRunDefinition, Run } from './run.ts';
import type { Settings } from './settings.ts';

/** Links to the files that our output is redirected to, on systems that have /dev/fd. */
export const OWN_OUTPUT = ['/dev/fd/1', '/dev/fd/2'];

export function projectHooks<Data>(
  invocation: Invocation,
  definition: ProjectRunDefinition<Data>,
): EnvironmentHooks<Data, Project> {
  const { location } = invocation;
  return {
    async open({ record, settings, sandbox, keepHostWork, notify }) {
      const shared = await workspaceOptions(location, record.kind, notify);
      const { repository } = shared;
      const usesCheckout = !settings.worktree && (definition.canUseCheckout?.(record.data) ?? true);
      if (definition.makesCommits) {
        await requireCommittable(repository);
        await invocation.beforeCommitting?.(settings);
        record.branch = await chooseBranch(repository, record, settings, usesCheckout);
      } else record.branch = await currentBranch(repository.git);

      const recordings = settings.calls.recordTo ? [settings.calls.recordTo] : [];
      const outputs = [...recordings, ...OWN_OUTPUT].map(realPath);
      const names = outputs
        .filter((path) => isInside(location.root, path))
        .map((path) => relative(location.root, path));
      const inputs = (root: string) =>
        new PathSet([...(definition.inputs?.(root) ?? []), ...names.flatMap((name) => [name, `${name}/`])]);
      const stored = ['calls', 'attachments'].map((name) => join(runFolderOf(location, record.kind), name));
      const hidden = [...stored, ...recordings];
      const options = {
        ...shared,
        branch: record.branch,
        inputs,
        sandbox,
        keepHostWork,
        hidden,
        slotOffset: settings.slotOffset,
      };
      const workspaces = usesCheckout ? await inCheckout(storeOf(location), options) : new PrivateWorkspaces(options);
      const branch = new Branch(repository.git, record.branch);
      return { workspace: await workspaces.at(1), workspaces, branch, close: (how) => workspaces.close(how) };
    },
    afterArchiving: ({ workspace }) => workspace.options.pins.clear(),
    async start(run) {
      await announceRun(run, definition.makesCommits);
      await followBranch(run);
    },
    end: async (run) => (definition.makesCommits ? reportCheckoutSetup(run) : undefined),
  };
}

/** Brings the first workspace to the branch's tip, unless a host agent is in the middle of a step there. */
export async function followBranch({ workspace, branch }: Pick<Run, 'workspace' | 'branch'>): Promise<void> {
  if (!workspace.isHostWriting) await workspace.moveTo(await branch.tip());
}

export async function workspaceOptions(location: Location, kind: RunKind, notify: Notify): Promise<WorkspaceOptions> {
  const repository = await readRepository(location);
  return {
    repository,
    branch: null,
    saved: new SavedWork(repository.git, storeOf(location)),
    pins: new Pins(repository.git, pinOwnerOf(location, kind)),
    notify,
    sandbox: Sandbox.OFF,
    inputs: () => new PathSet(),
  };
}

async function requireCommittable({ git, gitDir }: Repository): Promise<void> {
  refuseUnfinishedOperation(gitDir);
  if (!(await readIdentity(git))) {
    throw new UsageError(
      'git has no identity (user.name and user.email), so nothing could be committed.',
      IDENTITY_REMEDY,
    );
  }
  await requireUnlockedIndex(gitDir);
}

/** An interrupted run keeps its branch, wherever the user has gone since. A new command takes the current one. */
async function chooseBranch({ root, git }: Repository, record: RunRecord, settings: Settings, usesCheckout: boolean) {
  if (settings.branch) {
    const named = `refs/heads/${settings.branch}`;
    const isKnown = record.branch === named && (await git.resolve(named));
    if (!isKnown || usesCheckout) await switchBranch(root, settings.branch);
    return named;
  }
  const current = await currentBranch(git);
  const wasInterrupted = record.end?.exitCode !== EXIT.done && !wasRefused(record);
  const { branch } = record;
  if (!wasInterrupted || !branch || branch === current || !(await git.resolve(branch))) return current;
  if (!usesCheckout) return branch;
  throw new UsageError(
    `This run works in the checkout on the branch ${shortName(branch)}, which is no longer checked out.`,
    `Go back with \`git switch ${shortName(branch)}\`, or continue in a private workspace with --worktree.`,
  );
}
