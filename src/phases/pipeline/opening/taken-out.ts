import { isAncestor, traceRunCommits } from '../../../land/history.ts';
import type { RunRecord } from '../../../state/record.ts';
import { Git } from '../../../system/git/git.ts';
import type { PipelineData } from '../state.ts';

export interface TakenOut {
  id: string;
  /** Absent if the commit itself is gone, as after a reset. */
  revertedBy?: string;
}

/** The sections that the record has as done, and that the run's branch no longer holds. */
export async function findTakenOut(root: string, record: RunRecord<PipelineData>): Promise<TakenOut[]> {
  const git = new Git(root);
  const { branch = record.branch, sections, commits: made, phase } = record.data;
  const done = sections.filter(({ status, commit }) => status === 'done' && commit);
  // A branch that is gone has most likely been merged.
  const tip = done.length > 0 ? await git.resolve(branch ?? 'HEAD') : undefined;
  if (!tip) return [];
  const commits = await traceRunCommits(git, record.id, tip);
  const out = done.flatMap(({ id, commit: landed }) => {
    const own = commits.filter(({ section }) => section === id);
    return own.some(({ revertedBy }) => !revertedBy) ? [] : { id, revertedBy: own[0]?.revertedBy, landed };
  });
  const gone: string[] = [];
  for (const { id, revertedBy, landed } of out) {
    // A run that was salvaged has commits with no trailers.
    if (!revertedBy && !(await isAncestor(git, `${landed}`, tip))) gone.push(id);
  }
  const isSquash = gone.length > 0 && phase === 'complete' && (await holdsTreeOf(git, tip, made.at(-1)?.commit));
  return out
    .filter(({ id, revertedBy }) => revertedBy || (gone.includes(id) && !isSquash))
    .map(({ id, revertedBy }) => ({ id, revertedBy }));
}

/** A squash under a new message drops the trailers, and none of the work. */
async function holdsTreeOf(git: Git, tip: string, commit?: string): Promise<boolean> {
  const tree = commit && (await git.resolve(`${commit}^{tree}`));
  const trees = await git.text(['log', '--max-count=5000', '--no-show-signature', '--format=%T', tip, '--']);
  return Boolean(tree && trees.includes(tree));
}
