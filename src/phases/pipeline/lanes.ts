import { Mailbox } from '../../agents/host/mailbox.ts';
import { pinOwnerOf, storeOf } from '../../state/store.ts';
import { namesDependencies } from '../../system/paths.ts';
import { listed } from '../../system/text.ts';
import { WorktreePool } from '../../system/worktrees/pool.ts';
import { guardSpec } from './documents/kept-spec.ts';
import type { Pipeline } from './state.ts';

/** Runs `work` where the settings say: in the checkout, or in worktrees, of which the first is the run's home. */
export async function inLanes<T>(pipeline: Pipeline, work: (home: Pipeline) => Promise<T>): Promise<T> {
  const { session, settings, workspace } = pipeline;
  const options = {
    root: session.location.root,
    store: storeOf(session.location),
    pinOwner: pinOwnerOf(session.location, 'pipeline'),
    keepLoans: new Mailbox(session.folder).requests().length > 0,
    notify: (message: string) => session.notice('warning', message),
  };
  if (!settings.worktree || pipeline.data.phase === 'complete') {
    await WorktreePool.clearUp({ ...options, keepLoans: false });
    return work(pipeline);
  }

  // From here on the checkout is the user's alone.
  await workspace.close({ recall: true });
  const pool = await WorktreePool.open(options);
  const lanes = new Map<number, Pipeline>();
  const laneAt = async (slot: number): Promise<Pipeline> => {
    const worktree = await pool.at(slot);
    guardSpec(pipeline, worktree.workspace);
    const run = {
      ...pipeline,
      worktree,
      workspace: worktree.workspace,
      caller: pipeline.caller.at(worktree.workspace),
    };
    lanes.set(slot, lanes.get(slot) ?? { ...run, bench: pipeline.bench.at(run), laneAt });
    return lanes.get(slot) as Pipeline;
  };
  try {
    return await work(await laneAt(1));
  } finally {
    for (const ref of await pool.close({ recall: !session.signal.aborted || session.isCancelled })) {
      session.notice('info', `Unfinished work was kept. See it with: git show ${ref}`);
    }
    await noticeNewDependencies(pipeline, await pool.trunk.tip());
  }
}

/** Brings a lane to `commit`, by default the trunk's tip. In the checkout it notices the user's edits and commits. */
export async function moveLane({ workspace, worktree, bench }: Pipeline, commit?: string | null): Promise<void> {
  if (!worktree) return workspace.refresh();
  if (workspace.isLent) return;
  await worktree.standOn(commit === undefined ? await worktree.trunk.tip() : commit, {
    hasSetup: Boolean(bench.setup),
  });
  await workspace.show(workspace.headTree);
}

async function noticeNewDependencies({ session, workspace, bench }: Pipeline, tip: string | null): Promise<void> {
  const changes = await workspace.git.changes(workspace.headTree, await workspace.git.treeOf(tip));
  const files = changes.map(({ path }) => path).filter(namesDependencies);
  const how = bench.setup ? `run \`${bench.setup}\`` : 'install the dependencies';
  if (files.length > 0) session.notice('info', `${listed(files)} changed in a worktree: ${how} in your checkout too.`);
}
