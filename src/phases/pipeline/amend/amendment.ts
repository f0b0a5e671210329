import { comparePlans } from '../../../plan/difference.ts';
import { blockingFindings } from '../../../reviewers/findings.ts';
import { newReview } from '../../../reviewers/loop.ts';
import { listed } from '../../../system/text.ts';
import { hasLanded } from '../section-states.ts';
import { type Amendment, isPast, type Pipeline, planOf, reopenPhase, type Stored } from '../state.ts';

const MAX_NAMED = 20;
export const NO_EFFECT = 'No section is affected.';

/** Call this before storing the new spec or plan, and save both together. Further changes join the open amendment. */
export function openAmendment({ session, data }: Pipeline, cause: 'spec' | 'plan'): void {
  if (!data.plan) return;
  data.amendment ??= { planBefore: data.plan };
  const { amendment, final } = data;
  if (cause === 'spec') {
    amendment.specBefore ??= data.specFiles;
    amendment.plannedFor ??= data.specFiles;
  }
  const { round, repairs, findings } = amendment.review ?? data.planReview;
  const anew = { ...newReview(round), repairs, findings };
  if (amendment.review) amendment.review = anew;
  else if (isPast(data, 'review')) amendment.review = newReview(round);
  else data.planReview = anew;

  const isUnsettled = final.reviewedTree === undefined || blockingFindings(final.review.findings).length > 0;
  if (final.review.round > 0 && isUnsettled) final.reviewedTree = '';
  // Interrupted work is kept, and takes its turn after what is to be built again.
  for (const section of data.sections.filter(({ status }) => status === 'running')) section.status = 'pending';
  session.record.epoch += 1;
  reopenPhase(data, 'split');
}

/** Such as `spec.md changed. Built again: section-02-parse. New: section-05-export.` */
export function describeAmendment(source: Stored, { planBefore, specBefore }: Amendment): string {
  const { data, attachments } = source.session;
  const before = attachments.get(planBefore);
  const after = planOf(source);
  const { added, changed, removed } = comparePlans(before, after);
  const stateOf = (name: string) => data.sections.find((section) => section.name === name);
  const landed = new Set(data.sections.filter(hasLanded).map(({ name }) => name));
  const ids = (names: string[]) => names.map((name) => stateOf(name)?.id ?? name);
  const effects = Object.entries({
    'Built again': ids(changed.filter((name) => landed.has(name))),
    Replanned: ids(changed.filter((name) => !landed.has(name))),
    New: ids(added),
    Removed: ids(removed),
    'Requirements dropped': before.requirements.flatMap(({ id }) =>
      after.requirements.some((other) => other.id === id) ? [] : id,
    ),
  }).flatMap(([label, names]) => (names.length > 0 ? `${label}: ${listed(names, MAX_NAMED)}.` : []));
  return `${specBefore ? data.specFile : 'The plan'} changed. ${effects.join(' ') || NO_EFFECT}`;
}

/** Describes the finished amendments, and the one that waits for its review. */
export function listAmendments(source: Stored): string[] {
  const { amendments = [], amendment } = source.session.data;
  return amendment && !amendment.plannedFor ? [...amendments, describeAmendment(source, amendment)] : amendments;
}
