import { resultOf } from '../build/build.ts';
import { next } from '../build/next.ts';
import { findFalseClaim } from '../build/recheck.ts';
import { checkStage, newBuild } from '../build/state.ts';
import type { BuildAnswer, BuildResult } from '../build/types.ts';
import { newReview } from '../reviewers/loop.ts';
import type { Task } from './task.ts';
import type { Workers } from './workers.ts';

/** `build`, with the workers at it. What must happen here shares the one workspace in which work lands. */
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

/** Leaves the state at its check, so that landing takes it through the green gates, on the branch's newest commit. */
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
