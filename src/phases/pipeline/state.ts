import type { Page } from '../../build/commands/page.ts';
import type { BuildOutcome } from '../../build/outcome.ts';
import type { BuildState } from '../../build/state.ts';
import type { Plan, Start } from '../../plan/plan.ts';
import { sectionNumber } from '../../plan/plan.ts';
import type { SpecFile } from '../../plan/specs/spec.ts';
import type { Finding } from '../../reviewers/findings.ts';
import { newReview, type ReviewState } from '../../reviewers/loop.ts';
import type { Scenario, TriedScenario } from '../../reviewers/scenarios.ts';
import type { CommandsState, RunCommands } from '../../runs/commands.ts';
import type { RunOf } from '../../runs/run.ts';
import type { Workers } from '../../runs/workers.ts';
import type { Attachment } from '../../state/attachments.ts';
import type { SectionProgress } from '../../state/events.ts';
import type { OpenQuestion } from '../../state/questions.ts';
import { UsageError } from '../../system/errors.ts';
import { listed } from '../../system/text.ts';
import { update } from '../../system/update.ts';

export const PHASES = ['decompose', 'plan', 'review', 'split', 'execute', 'final_review'] as const;
export type Phase = (typeof PHASES)[number];

export interface Unit {
  name: string;
  scope: string;
}

export type UnitPlan = Plan & { spec: string };

/** What a landed section leaves for the sections after it, and for the summary. */
export interface Delivery extends BuildOutcome {
  summary: string;
  files: string[];
  covers: BuildState['covers'];
  findings: Finding[];
}

export interface SectionState extends SectionProgress {
  name: string;
  /** A hash of its entry in the plan and its requirements' texts, to detect changes. */
  fingerprint: string;
  /** What had landed when an amendment reopened it. */
  builtAs?: { fingerprint: string; plan: Attachment<Plan> };
  /** Why it has not landed. */
  reason?: string;
  isRebuild?: boolean;
  /** It had landed, and was then reverted or reset away. */
  wasTakenOut?: true;
  /** It waits to be split. */
  isTooLarge?: boolean;
  reviewRounds: number;
  /** The workspace in which it was last built. */
  slot?: number;
  /** While it is being built. */
  build?: BuildState;
  delivery?: Attachment<Delivery>;
}

/** A change to the spec or the plan that is being applied. */
export interface Amendment {
  planBefore: Attachment<Plan>;
  /** Absent if only the plan was edited. */
  specBefore?: Attachment<SpecFile[]>;
  /** The spec that the current plan was made for. Absent once the plan has been revised. */
  plannedFor?: Attachment<SpecFile[]>;
  /** Absent if the whole plan has yet to be reviewed. */
  review?: ReviewState;
}

/** The spec that a command names, with copies of the sources that are not files. */
export interface NamedSpec {
  sources: string[];
  copies: SpecFile[];
}

export interface PipelineData {
  /** The spec's sources, for people to read. */
  specFile: string;
  specFiles?: Attachment<SpecFile[]>;
  /** Those files as one text. */
  spec?: Attachment<string>;
  phase: Phase | 'complete';
  completedPhases: Phase[];
  /** The current command stops after this phase. */
  lastPhase: Phase;
  interview: { round: number; summary: string; units: Unit[]; open?: OpenQuestion[] };
  unitPlans: { tries: number; reply?: Attachment<UnitPlan> }[];
  plan?: Attachment<Plan>;
  planReview: ReviewState;
  amendment?: Amendment;
  /** What each finished amendment did. */
  amendments?: string[];
  /** The tree from which the first section started. */
  baseTree?: string;
  /** The branch on which sections have landed. */
  branch?: string | null;
  sections: SectionState[];
  /** Set when no section is left to try. The next start then retries the failed ones. */
  isExhausted?: boolean;
  examination?: {
    /** A hash of the spec and the overview that the scenarios were written for. */
    key: string;
    scenarios: Attachment<Scenario[]>;
    /** The valid scenarios, once they are committed. */
    tried?: Attachment<TriedScenario[]>;
  };
  /** The build that starts the finished work and runs the scenarios on it. */
  acceptance?: { build?: BuildState; findings: Finding[] };
  app?: { start: Start; page?: Attachment<Page> };
  /** How many sections have proved too large. */
  splits?: number;
  final: {
    review: ReviewState;
    /** The review of the only section covered the whole work. */
    isCovered?: boolean;
    build?: BuildState;
    reviewedTree?: string;
    repairs: Attachment<BuildOutcome>[];
  };
  commits: { commit: string; subject: string }[];
  commands: CommandsState;
}

export type Pipeline = RunOf<PipelineData> & {
  data: PipelineData;
  commands: RunCommands;
  named?: NamedSpec;
  /** The examine call, while it is in flight. */
  examining?: Promise<Scenario[]>;
  /** Absent if sections are built here. Connects on first use. */
  workers?(): Promise<Workers>;
};

/** A pipeline's session, without a workspace. */
export type PlannedRun = Pick<Pipeline, 'session'>;

/** The part of a pipeline that can be read from its record alone. */
export type Stored = { session: Pick<Pipeline['session'], 'data' | 'attachments'> };

export function newInterview(): PipelineData['interview'] {
  return { round: 0, summary: '', units: [] };
}

export function newPipelineData(specFile: string): PipelineData {
  return {
    specFile,
    phase: 'decompose',
    completedPhases: [],
    lastPhase: 'final_review',
    interview: newInterview(),
    unitPlans: [],
    planReview: newReview(),
    sections: [],
    final: { review: newReview(), repairs: [] },
    commits: [],
    commands: {},
  };
}

export function planOf({ session }: Stored): Plan {
  return session.attachments.get(session.data.plan as Attachment<Plan>);
}

export function specOf({ session }: Stored): string {
  return session.data.spec ? session.attachments.get(session.data.spec) : '';
}

export function isPast({ phase }: PipelineData, other: Phase): boolean {
  return phase === 'complete' || PHASES.indexOf(phase) > PHASES.indexOf(other);
}

export function wasPlanReviewSkipped({ completedPhases }: PipelineData): boolean {
  return completedPhases.includes('split') && !completedPhases.includes('review');
}

/** Goes back to `phase`, unless the run has not got that far. Landed sections stay landed. */
export function reopenPhase(data: PipelineData, phase: Phase): void {
  if (!isPast(data, phase)) return;
  const isRedone = (other: Phase) => PHASES.indexOf(other) >= PHASES.indexOf(phase);
  data.phase = phase;
  data.completedPhases = data.completedPhases.filter((other) => !isRedone(other));
  if (isRedone('decompose'))
    update(data, { interview: newInterview(), unitPlans: [], plan: undefined, amendment: undefined });
  if (!isRedone('review')) return;
  data.planReview = newReview((data.amendment?.review ?? data.planReview).round);
  if (data.amendment) data.amendment.review = undefined;
}

/** By its id, its name or its number. */
export function matchSection<T extends { id: string; name: string }>(sections: readonly T[], wanted: string) {
  const number = Number(/^(?:section-)?(\d+)$/.exec(wanted)?.[1]);
  return (
    sections.find(({ id, name }) => id === wanted || name === wanted || id === `section-${wanted}`) ??
    sections.find(({ id }) => Number(sectionNumber(id)) === number)
  );
}

export function findSection(sections: readonly SectionState[], wanted: string, otherwise = ''): SectionState {
  const found = matchSection(sections, wanted);
  if (found) return found;
  const ids = sections.map(({ id }) => id);
  throw new UsageError(`The plan has no section "${wanted}".`, `Use one of: ${listed(ids, 20)}. ${otherwise}`.trim());
}
