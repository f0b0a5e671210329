import { resultOf } from '../build/build.ts';
import { next } from '../build/next.ts';
import { findFalseClaim } from '../build/recheck.ts';
import { checkStage, newBuild } from '../build/state.ts';
import type { BuildAnswer, BuildResult } from '../build/types.ts';
import { newReview } from '../reviewers/loop.ts';
import type { Task } from './task.ts';
import type { Workers } from './workers.ts';

/** Like `build`, but on remote workers. Stages that must run locally share the one workspace used for landing. */
export function buildOn(workers: Workers): (task: Task, answer?: BuildAnswer) => Promise<BuildResult> {
  return async (task, answer) => {
    const { queue } = task.run.branch;
    if (answer) await task.save(next(task.state, { kind: 'answered', answer }, task.input));
    for (;;) {
      const result = resultOf(task.state, task.input);
      if (result) return result.kind === 'built' ? queue(() => recheck(task)) : result;
      // The scenarios stay here until the work is finished, where no builder can read them.
      if (task.options.scenarios && task.state.stage.kind === 'probe' && !task.state.scenarios) {
        await queue(() => task.step());
        continue;
      }
      const stopped = await workers.build(task);
      if (stopped) return stopped;
    }
  };
}

/** Verifies a worker's claims, and leaves the state at a check so that landing reruns the green gates locally. */
async function recheck(task: Task): Promise<BuildResult> {
  const { state, context } = task;
  const { baseCommit, base, tree } = state;
  const fault = await findFalseClaim(context, state);
  if (fault) {
    const ref = await context.workspace.options.saved.saveTree('refused', tree, baseCommit);
    await task.save({ ...newBuild(context.job.kind, baseCommit, base), review: newReview(state.review?.round) });
    const reason = `A worker's evidence does not hold here. ${fault} See its work with: git show ${ref}`;
    return { kind: 'gave-up', cause: 'tries', reason, state: task.state };
  }
  await task.save({ ...state, stage: checkStage('repair') });
  return { kind: 'built', state: task.state };
}
