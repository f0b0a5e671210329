import type { ReplyOf } from '../../agents/replies/index.ts';
import { failed, nameResults, type Validation } from '../validate.ts';

export type WorkReport = ReplyOf<'work'>;
export type Review = ReplyOf<'work-review'>;

export interface Evidence {
  work: WorkReport;
  review: Review;
  validations: Validation[];
  /** Whether the run has left a change inside the progress scope. */
  hasChange: boolean;
}

/** What keeps the work from being done. Nothing, where all four conditions hold. */
export function shortfalls({ work, review, validations, hasChange }: Evidence): string[] {
  const faults = failed(validations);
  const isJustified = Boolean(work.no_change_justification?.trim());
  return [
    work.status !== 'COMPLETE' && `The work is ${work.status}.`,
    review.decision !== 'SHIP' && `The review says ${review.decision}.`,
    faults.length > 0 && `Validation failed: ${nameResults(faults)}.`,
    !hasChange && !isJustified && 'Nothing has changed inside the progress scope, and no justification was given.',
  ].filter((shortfall) => shortfall !== false);
}
