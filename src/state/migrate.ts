import { isObject } from '../system/files.ts';
import type { Attachments } from './attachments.ts';

type Fields = Record<string, unknown>;

/** Migrates from record version 1, in which a build was a `cycle` with flags and a `review` beside it. */
export function migrateRecord(record: Fields, attachments: Attachments): Fields {
  const { bench, usesWorktrees: _unused, ...data } = fieldsOf(record.data);
  if (!bench) return record;
  const review = (stored: unknown) => (isObject(stored) ? migrateReview(stored, attachments) : undefined);
  const withBuild = ({ cycle, review: stored, isExhausted, ...rest }: Fields) => {
    return { ...rest, build: isObject(cycle) ? migrateBuild(cycle, review(stored), isExhausted) : undefined };
  };
  // A baseline may have been measured on uncommitted work.
  const commands = { ...fieldsOf(bench), baselines: undefined, installed: undefined };
  if (record.kind === 'review') return { ...record, data: { ...data, commands, review: review(data.review) } };
  if (record.kind !== 'pipeline') return { ...record, data: { ...withBuild(data), commands } };

  const { review: finalReview, ...final } = fieldsOf(data.final);
  const { amendment } = data;
  const migrated = {
    commands,
    planReview: review(data.planReview),
    amendment: isObject(amendment) ? { ...amendment, review: review(amendment.review) } : undefined,
    sections: listOf(data.sections).map(withBuild),
    final: { ...withBuild(final), review: review(finalReview) },
  };
  return { ...record, branch: data.branch, data: { ...data, ...migrated } };
}

function migrateReview({ mends, panel: name, stage, ...rest }: Fields, attachments: Attachments): Fields {
  const panel = typeof name === 'string' ? fieldsOf(attachments.get<unknown>(name)) : undefined;
  return {
    ...rest,
    stage: stage === 'mend' ? 'repair' : stage,
    repairs: mends,
    reviewers: panel && listOf(panel.reviews).map(({ reviewer }) => reviewer),
    panel: stage === 'probe' ? panel : undefined,
  };
}

function migrateBuild(cycle: Fields, review: Fields | undefined, isExhausted: unknown): Fields {
  const { step, pending, blocked, userFileClashes, anchor, setback, ...rest } = cycle;
  // A repair that had not started yet is started by going through the review's questions again.
  const awaitsRepair = review?.stage === 'repair' && fieldsOf(cycle.repair).id !== Number(review.repairs) + 1;
  const current = review && awaitsRepair ? { ...review, stage: 'ask', hasAsked: true } : review;
  const stage = (cycle.isApproved ? undefined : reviewStageOf(cycle, current)) ?? workStageOf(cycle);
  return {
    ...rest,
    stage: isExhausted ? { kind: 'gave-up', cause: 'tries', reason: '', from: stage } : stage,
    frozen: anchor,
    lastFailure: setback,
    review: current,
    isApproved: Boolean(cycle.isApproved || cycle.isCommitting),
  };
}

function reviewStageOf({ step, tree, base }: Fields, review: Fields | undefined): Fields | undefined {
  if (review?.stage === 'probe') return { kind: 'probe' };
  if (review?.stage === 'ask') return { kind: 'questions' };
  if (review?.stage === 'done') {
    const isBlocking = ({ status, severity, probe }: Fields) => status === 'open' && (severity === 'CRITICAL' || probe);
    return { kind: listOf(review.findings).some(isBlocking) ? 'critical' : 'fall-back' };
  }
  if (!review || step !== 'accepted') return undefined;
  if (review.stage === 'review' && tree !== base) return { kind: 'review' };
  return { kind: 'check', step: 'repair', summary: '', incidents: [] };
}

function workStageOf({ step, pending, blocked }: Fields): Fields {
  if (step === 'accepted') return { kind: 'built' };
  const { status, summary, test, incidents } = fieldsOf(pending);
  if (blocked !== undefined || status === 'blocked') return { kind: 'blocked', step, reason: blocked ?? summary };
  if (status === 'dispute' && test) return { kind: 'dispute', step, test, claim: summary, incidents };
  return status === 'done' ? { kind: 'check', step, summary, incidents } : { kind: 'write', step };
}

function fieldsOf(value: unknown): Fields {
  return isObject(value) ? value : {};
}

function listOf(value: unknown): Fields[] {
  return Array.isArray(value) ? value.map(fieldsOf) : [];
}
