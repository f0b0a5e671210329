import type { Finish } from '../../runs/run.ts';
import { EXIT } from '../../system/errors.ts';
import { amend } from './amend/index.ts';
import { decompose } from './decompose.ts';
import { PLAN_FILE } from './documents/plan-file.ts';
import { execute } from './execute/index.ts';
import { finalReview } from './final-review.ts';
import { plan } from './plan.ts';
import { reviewPlan } from './review/index.ts';
import { split } from './split.ts';
import { isPast, type Phase, type Pipeline } from './state.ts';

/**
 * A phase returns when it is complete, or returns `outdated` to make way for an amendment. It stops the run by
 * throwing, and is entered again on resume.
 */
const MACHINE: Record<Phase, { enter(pipeline: Pipeline): unknown; next: Phase | 'complete' }> = {
  decompose: { enter: decompose, next: 'plan' },
  plan: { enter: plan, next: 'review' },
  review: { enter: reviewPlan, next: 'split' },
  split: { enter: split, next: 'execute' },
  execute: { enter: execute, next: 'final_review' },
  final_review: { enter: finalReview, next: 'complete' },
};

export async function advance(pipeline: Pipeline): Promise<Finish> {
  const { session, data } = pipeline;
  for (;;) {
    await amend(pipeline);
    const { phase } = data;
    if (phase === 'complete') break;
    if (isPast(data, data.lastPhase)) {
      const remedy =
        data.phase === 'review'
          ? 'Go on with `angry-ralph review`, or to the end with `angry-ralph resume`.'
          : 'Build it with `angry-ralph execute`.';
      return {
        state: 'paused',
        exitCode: EXIT.done,
        message: `The plan is in ${PLAN_FILE}, and you may edit it.`,
        remedy,
      };
    }
    session.signal.throwIfAborted();
    session.emit({ type: 'phase_started', phase });
    if ((await MACHINE[phase].enter(pipeline)) === 'outdated') continue;
    data.completedPhases.push(phase);
    data.phase = MACHINE[phase].next;
    session.save();
    session.emit({ type: 'phase_finished', phase });
  }
  return { state: 'complete', exitCode: EXIT.done, message: 'Done: every section is built, tested and reviewed.' };
}
