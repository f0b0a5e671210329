import { blockingFindings } from '../reviewers/findings.ts';
import { questionsKey, type ReviewState } from '../reviewers/loop.ts';
import { plural } from '../system/text.ts';
import { whyOutOfTries } from './failure.ts';
import type { BuildState } from './state.ts';
import type { BuildQuestion, Rules } from './types.ts';

/** The question that must be answered before the build can go on, if there is one. */
export function questionFor(
  state: BuildState,
  { job, limits }: Pick<Rules, 'job' | 'limits'>,
): BuildQuestion | undefined {
  const { stage, review, turn } = state;
  if (stage.kind === 'blocked') return { kind: 'blocked', key: `blocked/${job.label}/${turn}`, reason: stage.reason };
  if (stage.kind === 'write') {
    const reason = whyOutOfTries(state, stage.step, limits.tries);
    const evidence = state.lastFailure?.evidence ?? '';
    return reason
      ? { kind: 'out-of-tries', key: `cap/${job.label}/${turn}`, step: stage.step, reason, evidence }
      : undefined;
  }
  if (stage.kind === 'questions' && review) {
    return { kind: 'review', key: questionsKey(job.reviewStep, job.section, review), questions: review.questions };
  }
  if (stage.kind === 'critical' && review) {
    const key = `critical/${job.label}/${review.round}/${review.repairs}`;
    return { kind: 'critical', key, reason: describeCritical(review), findings: blockingFindings(review.findings) };
  }
  return undefined;
}

export function describeCritical({ findings, round }: ReviewState): string {
  const count = blockingFindings(findings).length;
  return `${plural(count, 'critical finding')} still open after ${plural(round, 'round')} of review`;
}
