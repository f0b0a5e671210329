import type { Answer, Ask } from '../agents/calls/ask.ts';
import type { Prompts } from '../agents/prompts.ts';
import type { Roles } from '../agents/team.ts';
import type { GateFinding } from '../gates/finding.ts';
import type { Waiver } from '../gates/waivers.ts';
import type { Contract, RequirementIds } from '../plan/plan.ts';
import type { Finding } from '../reviewers/findings.ts';
import type { ReviewQuestion, ReviewRules } from '../reviewers/loop.ts';
import type { Panel, ReviewStep } from '../reviewers/panel.ts';
import type { KeptProbe } from '../reviewers/probes.ts';
import type { ReviewLog } from '../reviewers/round.ts';
import type { Scenario } from '../reviewers/scenarios.ts';
import type { Secret } from '../system/secrets.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { EvidenceCache } from './commands/baseline.ts';
import type { CommandPorts, CommandSettings, ProjectCommands } from './commands/index.ts';
import type { Accepted, BuildState, Dispute, FailedTests, GaveUp, JobKind, WorkStep } from './state.ts';

/** One piece of work that ends in one commit: a section, a fix, or a repair after the final review. */
export interface Job {
  /** How messages name it. */
  label: string;
  section?: string;
  /** Only a feature has a red step. */
  kind: JobKind;
  /** What every job of the run shares. It comes first in a prompt, where providers can cache it. */
  context: string;
  /** What to build. */
  brief: string;
  /** The user's own words, against which the work and a disputed test are judged. */
  spec: string;
  contracts: string[];
  /** The contracts' inputs and expected values, if the plan gives them. */
  examples?: Contract[];
  /**
   * The section's type, scope and acceptance criteria. They decide whether it may remove tests or have no failing test.
   */
  intent?: { type?: string | null; text: string };
  /** The files that the work was expected to touch. */
  files: string[];
  reviewStep: ReviewStep;
  /** The ids of the plan's requirements, by where they come from. */
  requirementIds?: RequirementIds;
  /** There is no other section, so its review is the final one. */
  isWholeWork?: boolean;
  /** The job completes the product, so the app must start. */
  mustStart?: boolean;
  /** The job only fixes what the scenarios show. The final review follows, so it has no review of its own. */
  isUnreviewed?: boolean;
  /** It has landed before, so its contracts may hold already and nothing need change. */
  isRebuild?: boolean;
  /** The job starts from a revert or a merge. The static gates check only what is changed on top of that. */
  isReplay?: boolean;
  /** Later tests of the code that it takes out may go with that code. The reviewer is shown each. */
  isUndo?: boolean;
  /** The contracts whose input or expected result has changed since their tests were written. */
  changedContracts?: string[];
  /** A chore after which the features begin, so the test command must work by then. */
  mustLeaveTestCommand?: boolean;
  /** After a dispute the red step may leave no failing test. A section can live with that, and a fix cannot. */
  needsFailingTest?: boolean;
  /** Tests written since this tree may not change either. */
  frozenSince?: string;
  /** The prompt for a step, where it is not the one of the step's name. */
  prompts?: Partial<Record<WorkStep, string>>;
}

/** Plain JSON, so that it can be sent to a worker. */
export interface BuildInput {
  job: Job;
  team: Roles;
  commands: CommandSettings;
  limits: { tries: number; review: ReviewRules };
  waivers: Waiver[];
  allowFailingBaseline: boolean;
  /** The questions that have an answer already, which is in the job's context. */
  settledQuestions: string[];
  /** From `newBuild`, or from an earlier result or checkpoint. */
  state: BuildState;
  /** The answer to the question in the result that `state` came from. */
  answer?: BuildAnswer;
}

export interface BuildPorts extends CommandPorts {
  workspace: Workspace;
  /** Returns the stored reply if the same turn is asked again. */
  ask: Ask;
  prompts: Prompts;
  evidence: EvidenceCache;
  /** Secrets found in the workspace's ignored files. */
  secrets: readonly Secret[];
  /** Gets every new state before it is acted on. */
  checkpoint(state: BuildState): Promise<void>;
  reviewLog?: ReviewLog;
  /** Called only once the work is finished, so that no builder's prompt can contain the scenarios. */
  scenarios?(): Promise<Scenario[]>;
  onPrompt?(attempt: number, prompt: string): void;
}

/** `key` is the same each time that a build stops at the same place. */
export type BuildQuestion =
  | { kind: 'blocked'; key: string; reason: string }
  | { kind: 'out-of-tries'; key: string; step: WorkStep; reason: string; evidence: string }
  | { kind: 'critical'; key: string; reason: string; findings: Finding[] }
  | { kind: 'review'; key: string; questions: ReviewQuestion[] };

/** A review's questions are `answered` by a person, or else `assumed`. */
export type BuildAnswer = 'more' | 'skip' | 'overrule' | 'answered' | 'assumed';

/** Plain JSON. Pass its `state` to `build` to continue. */
export type BuildResult = { state: BuildState } & (
  | { kind: 'built' }
  | { kind: 'needs-answer'; question: BuildQuestion }
  | { kind: 'gave-up'; cause: GaveUp['cause'] | 'agent'; reason: string; remedy?: string; hasTimedOut?: boolean }
  /** Paused by a budget, a usage limit, or something that the user must fix. */
  | { kind: 'paused'; exitCode: number; reason: string; remedy: string }
);

/** The result of performing a stage. */
export type Observation =
  | { kind: 'replied'; tree: string; answer: Answer<WorkStep> }
  /** `output` is what the tests printed. `notes` say what else the builder should know. */
  | { kind: 'refused'; tree: string; findings: GateFinding[]; output?: string; notes?: string[]; failed?: FailedTests }
  /** `tree` is `frozen`, with the shelved code on top where that still fits. */
  | ({ kind: 'red-passed'; isUnshelved: boolean } & Pick<
      BuildState,
      'tree' | 'frozen' | 'proofs' | 'red' | 'redFindings' | 'isChore'
    >)
  | ({ kind: 'green-passed'; accepted: Accepted } & Pick<BuildState, 'frozen' | 'proofs' | 'red'> &
      Partial<Pick<BuildState, 'redFindings'>>)
  | { kind: 'test-stands'; dispute: Dispute }
  /** `code` is the builder's work, and `tests` the tree on which the test is written again. */
  | { kind: 'test-wrong'; dispute: Dispute; code: string; tests: string }
  | { kind: 'probe-wrong'; dispute: Dispute; path: string; tree: string; frozen: string }
  | { kind: 'reviewed'; panel: Panel }
  | ({ kind: 'probed'; findings: Finding[]; kept: KeptProbe[] } & Pick<BuildState, 'tree' | 'frozen' | 'scenarios'>)
  | ({ kind: 'fell-back' } & Pick<BuildState, 'tree' | 'frozen' | 'probes' | 'scenarios'>)
  | { kind: 'answered'; answer: BuildAnswer };

/** The inputs of `next` other than the state. */
export type Rules = Pick<BuildInput, 'job' | 'team' | 'limits' | 'settledQuestions'>;

/** What a stage works with. */
export interface Context extends Omit<BuildInput, 'commands' | 'state' | 'answer'>, BuildPorts {
  commands: ProjectCommands;
}
