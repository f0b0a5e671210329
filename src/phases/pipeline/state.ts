import type { ReplyOf } from '../../agents/replies.ts';
import type { Plan } from '../../plan/plan.ts';
import type { Finding } from '../../reviewers/findings.ts';
import { newReview, type ReviewState } from '../../reviewers/loop.ts';
import type { RunOf } from '../../runs/run.ts';
import type { Attachment } from '../../state/attachments.ts';
import type { OpenQuestion } from '../../state/questions.ts';
import type { SectionProgress } from '../../state/record.ts';
import { UsageError } from '../../system/errors.ts';
import { listed } from '../../system/text.ts';
import type { BenchState, TestBench } from '../cycle/bench.ts';
import type { CycleState } from '../cycle/cycle.ts';
import type { CycleOutcome } from '../cycle/outcome.ts';

export const PHASES = ['decompose', 'plan', 'review', 'split', 'execute', 'final_review'] as const;
export type Phase = (typeof PHASES)[number];

export interface Unit {
  name: string;
  scope: string;
}

/** What a landed section leaves for the sections after it, and for the summary. */
export interface Delivery extends CycleOutcome {
  summary: string;
  files: string[];
  covers: CycleState['covers'];
  findings: Finding[];
}

export interface SectionState extends SectionProgress {
  name: string;
  /** Of its entry in the plan, to notice when a person has edited it. */
  fingerprint: string;
  /** Why it has not landed. */
  reason?: string;
  isRebuild?: boolean;
  reviewRounds: number;
  /** The worktree in which it was last built. */
  slot?: number;
  /** Both exist while it is being built. */
  cycle?: CycleState;
  review?: ReviewState;
  delivery?: Attachment<Delivery>;
}

export interface PipelineData {
  /** From the repository's root where it lies inside, else absolute. */
  specFile: string;
  spec?: Attachment<string>;
  phase: Phase | 'complete';
  completedPhases: Phase[];
  /** The command that is at work stops after this phase. */
  lastPhase: Phase;
  interview: { round: number; summary: string; units: Unit[]; open?: OpenQuestion[] };
  unitPlans: { tries: number; reply?: Attachment<ReplyOf<'plan'>> }[];
  plan?: Attachment<Plan>;
  planReview: ReviewState;
  /** The tree from which the first section started. */
  baseTree?: string;
  /** The branch on which sections have landed. */
  branch?: string | null;
  sections: SectionState[];
  /** Every section that could be tried has been, so that the next start tries the rest again. */
  isExhausted?: boolean;
  final: { review: ReviewState; cycle?: CycleState; reviewedTree?: string; repairs: Attachment<CycleOutcome>[] };
  commits: { commit: string; subject: string }[];
  bench: BenchState;
}

export interface Pipeline extends RunOf<PipelineData> {
  data: PipelineData;
  bench: TestBench;
  /** The same pipeline in the worktree of this slot. Absent in the checkout. */
  laneAt?(slot: number): Promise<Pipeline>;
}

export function newPipelineData(specFile: string): PipelineData {
  return {
    specFile,
    phase: 'decompose',
    completedPhases: [],
    lastPhase: 'final_review',
    interview: { round: 0, summary: '', units: [] },
    unitPlans: [],
    planReview: newReview(),
    sections: [],
    final: { review: newReview(), repairs: [] },
    commits: [],
    bench: {},
  };
}

export function planOf({ session }: Pick<Pipeline, 'session'>): Plan {
  return session.attachments.get(session.data.plan as Attachment<Plan>);
}

export function specOf({ session }: Pick<Pipeline, 'session'>): string {
  return session.data.spec ? session.attachments.get(session.data.spec) : '';
}

export function isPast({ phase }: PipelineData, other: Phase): boolean {
  return phase === 'complete' || PHASES.indexOf(phase) > PHASES.indexOf(other);
}

/** Goes back to `phase`, unless the run has not got that far. Landed sections stay landed. */
export function reopenPhase(data: PipelineData, phase: Phase): void {
  if (!isPast(data, phase)) return;
  const isRedone = (other: Phase) => PHASES.indexOf(other) >= PHASES.indexOf(phase);
  data.phase = phase;
  data.completedPhases = data.completedPhases.filter((other) => !isRedone(other));
  if (isRedone('decompose'))
    Object.assign(data, { interview: { round: 0, summary: '', units: [] }, unitPlans: [], plan: undefined });
  if (isRedone('review')) data.planReview = newReview(data.planReview.round);
}

/** By its id, its name or its number. */
export function matchSection<T extends { id: string; name: string }>(sections: readonly T[], wanted: string) {
  const number = Number(/^(?:section-)?(\d+)$/.exec(wanted)?.[1]);
  return (
    sections.find(({ id, name }) => id === wanted || name === wanted || id === `section-${wanted}`) ??
    sections.find(({ id }) => Number(id.split('-')[1]) === number)
  );
}

export function findSection(sections: readonly SectionState[], wanted: string): SectionState {
  const found = matchSection(sections, wanted);
  if (found) return found;
  throw new UsageError(
    `The plan has no section "${wanted}".`,
    `Name one of: ${listed(
      sections.map(({ id }) => id),
      20,
    )}.`,
  );
}
