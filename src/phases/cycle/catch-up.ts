import { readChange } from '../../gates/change.ts';
import { compareTests } from '../../gates/frozen/test-changes.ts';
import { mergeChange } from '../../system/git/trees.ts';
import { listed } from '../../system/text.ts';
import { update } from '../../system/update.ts';
import { type Cycle, type CycleState, doneWithoutCall, enterStep, judgeAgain, type Merge, newCycle } from './cycle.ts';
import { takeLockFilesFromTip } from './merge.ts';
import { findRunCommits } from './message.ts';

/**
 * Replays a cycle's work on HEAD, which has moved. Gives its commit where it turns out to have landed: git has the last
 * word. Finished work that conflicts goes to the merge step; unfinished work begins again, and says `restarted`.
 */
export async function catchUp(
  cycle: Cycle,
  { mayHaveLanded = true } = {},
): Promise<{ commit: string } | 'restarted' | undefined> {
  const { run, job, state } = cycle;
  const { workspace, session } = run;
  const { git, head, headTree } = workspace;
  if (head.commit === state.baseCommit) return undefined;
  if (state.isCommitting && mayHaveLanded) {
    const commits = await findRunCommits(git, session.record.id, state.baseCommit);
    const landed = commits.find(({ section }) => section === job.section);
    if (landed) return landed;
  }

  const replay = async (tree: string) =>
    takeLockFilesFromTip(cycle, await mergeChange(git, state.base, tree, headTree));
  const replayIfClean = async (tree: string | undefined) => {
    const replayed = tree ? await replay(tree) : undefined;
    return replayed?.conflicts.length === 0 ? replayed.tree : undefined;
  };
  const [anchor, work] = await Promise.all([replay(state.anchor), replay(state.tree)]);
  const conflicts = [...new Set([...anchor.conflicts, ...work.conflicts])];
  const isFinished = state.isApproved || state.isCommitting || state.merge !== undefined;
  if (conflicts.length > 0 && !isFinished) return restart(cycle);

  const accepted = await replayIfClean(state.accepted?.tree === state.tree ? undefined : state.accepted?.tree);
  const shelved = await replayIfClean(state.shelved?.tree);
  await Promise.all([anchor.tree, work.tree, accepted, shelved].map((kept) => kept && workspace.pin(kept)));
  const hasChanged = headTree !== state.base;
  const mayRemove =
    state.merge?.mayRemove ??
    (conflicts.length > 0 ? (await compareTests(await readChange(git, state.base, state.anchor))).removed : []);

  update(state, { baseCommit: head.commit, base: headTree, anchor: anchor.tree, tree: work.tree });
  state.shelved = state.shelved && shelved ? { ...state.shelved, tree: shelved } : undefined;
  if (!hasChanged || !state.accepted) return undefined;
  update(state.accepted, { tree: accepted ?? work.tree, isStale: true });
  if (!isFinished) judgeAgain(state, work.tree);
  else if (work.tree !== headTree) enterMerge(state, { mayRemove, conflicts }, work.conflicts.length > 0);
  if (work.conflicts.length > 0) {
    const files = listed(work.conflicts);
    session.notice('info', `${job.label} conflicts with newer commits in ${files}, and goes to the merge step.`);
  }
  return undefined;
}

/** A replay that went cleanly is judged with no call. */
function enterMerge(state: CycleState, { mayRemove, conflicts }: Merge, needsAgent: boolean): void {
  state.merge = { mayRemove, conflicts: [...new Set([...(state.merge?.conflicts ?? []), ...conflicts])] };
  enterStep(state, 'merge');
  if (!needsAgent) state.pending = doneWithoutCall();
}

async function restart({ run, job, state }: Cycle): Promise<'restarted'> {
  const savedAt = await run.workspace.save('conflict', state.tree, state.baseCommit);
  run.session.notice(
    'warning',
    `${job.label} starts again, since newer commits conflict with its work. See that with: git show ${savedAt}`,
  );
  const blank = { accepted: undefined, pending: undefined, setback: undefined, shelved: undefined, repair: undefined };
  update(state, { ...blank, ...newCycle(job.kind, run.workspace), isApproved: false });
  return 'restarted';
}
