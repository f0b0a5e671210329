import type { FindingDecision, WorkReply } from '../agents/replies/index.ts';
import type { GateFinding } from '../gates/finding.ts';
import type { Proof } from '../gates/red/index.ts';
import { uniqueRefs } from '../gates/results/test-names.ts';
import type { DeclaredTest } from '../gates/source/declared-test.ts';
import type { ReviewState } from '../reviewers/loop.ts';
import type { KeptProbe } from '../reviewers/probes.ts';
import { type TriedScenario, validScenarios } from '../reviewers/scenarios.ts';
import type { TestRef } from '../test-runners/types.ts';
import type { Incident } from '../workspace/incident.ts';

export type WorkStep = 'red' | 'green' | 'repair' | 'merge';

/** What happens next. */
export type Stage =
  /** The builder is called, unless it has used up its tries. */
  | { kind: 'write'; step: WorkStep }
  /** The gates judge the tree. `summary` and `incidents` are those of the call that left it. */
  | { kind: 'check'; step: WorkStep; summary: string; incidents: Incident[]; isForScenarios?: boolean }
  /** The builder says that a test contradicts the spec, and another model decides. */
  | { kind: 'dispute'; step: WorkStep; test: string; claim: string; incidents: Incident[] }
  | { kind: 'blocked'; step: WorkStep; reason: string }
  | { kind: 'review' }
  | { kind: 'probe' }
  /** The reviewers or the builder have questions for a person. */
  | { kind: 'questions' }
  /** Review has ended with a critical finding open. */
  | { kind: 'critical' }
  /** A repair was given up or overruled, so the work goes back to the last tree that passed. */
  | { kind: 'fall-back' }
  | { kind: 'built' }
  /** `from` is the stage to resume if more tries are granted. */
  | { kind: 'gave-up'; cause: 'tries' | 'review' | 'no-failing-test' | 'too-large'; reason: string; from: Stage };

export type GaveUp = Stage & { kind: 'gave-up' };

/** The last tree that passed every gate. Only this is ever committed. */
export interface Accepted {
  tree: string;
  /** Uncertain gate findings, which are shown to the reviewer. */
  doubts: GateFinding[];
  waived: GateFinding[];
  flaky: string[];
  /** The runner named none of the new tests, so only the suite as a whole was seen to fail and pass. */
  isByExitCode?: boolean;
  /** The older tests that it was allowed to remove. */
  removed?: DeclaredTest[];
  /** It has since been rebased, and must be judged again. */
  isStale?: boolean;
}

export interface Dispute {
  test: string;
  claim: string;
  judge: string;
  upheld: boolean;
  /** Set if the dispute removed a probe: the findings it had confirmed, and whether other tests in it failed too. */
  probe?: { findings: string[]; hadOtherFailures: boolean };
  reason: string;
}

/** Finished work that has been rebased, and has yet to pass the gates there. */
export interface Merge {
  conflicts: string[];
  /** The tests that the red step removed, which alone may be missing from a file that conflicted. */
  mayRemove: DeclaredTest[];
  /** A lock file conflicted and was taken from the new base, so `setup` must write it again. */
  rewritesLock?: boolean;
}

/** Why the last try was refused, and a line for each one before it. */
export interface Failure {
  evidence: string;
  /** The same tree, refused for the same reasons, has the same signature. */
  signature: string;
  repeats: number;
  files: string[];
  history: string[];
  failed?: FailedTests;
}

/** The labels of the tests that were seen to fail, by the `evidenceKey` of their tree. */
export type FailedTests = Record<string, string[]>;

/** Everything needed to resume a build. Stored as JSON. */
export interface BuildState {
  stage: Stage;
  baseCommit: string | null;
  base: string;
  /** The work so far. */
  tree: string;
  /** The tree whose tests may not change: what red left, and the probes that have joined it. */
  frozen: string;
  /** Numbers the calls. */
  turn: number;
  /** Calls in this step since tries were last granted. */
  tries: number;
  lastFailure?: Failure;
  covers: WorkReply['covers'];
  proofs: Proof[];
  /** The tests that failed before the code was written. */
  red: TestRef[];
  redFindings: Pick<Accepted, 'doubts' | 'waived'>;
  /** A feature in which nothing could fail first. Its tests are guards. */
  isChore?: boolean;
  probes: KeptProbe[];
  /** Absent until the scenarios have been run. */
  scenarios?: TriedScenario[];
  disputes: Dispute[];
  /** While a wrong test is rewritten: the code that was set aside, and the step that continues with it. */
  shelved?: { tree: string; step: 'green' | 'repair' };
  /** What the current repair is about. */
  repair?: { id: number; ids: string[]; findings: string; from: string; decisions: FindingDecision[] };
  merge?: Merge;
  summary: string;
  /** The builder's proposal for the commit. */
  subject?: string;
  accepted?: Accepted;
  /** Absent if the work gets no review of its own. */
  review?: ReviewState;
  /** Review is over, and only the commit is left. */
  isApproved?: boolean;
  /** The builder changed the work after its review, for a merge or a commit hook. */
  hasChangedSinceReview?: boolean;
  /** Its commit may be on the branch already. */
  isCommitting?: boolean;
}

/** A `change` gets its code and its tests from one call. */
export type JobKind = 'feature' | 'chore' | 'change' | 'repair';

const FIRST_STAGES: Record<JobKind, Stage> = {
  feature: { kind: 'write', step: 'red' },
  chore: { kind: 'write', step: 'green' },
  change: { kind: 'write', step: 'green' },
  // A repair has nothing to do until it is given findings.
  repair: { kind: 'built' },
};

export function newBuild(kind: JobKind, baseCommit: string | null, base: string): BuildState {
  return {
    stage: FIRST_STAGES[kind],
    baseCommit,
    base,
    tree: base,
    frozen: base,
    turn: 0,
    tries: 0,
    covers: [],
    proofs: [],
    red: [],
    redFindings: { doubts: [], waived: [] },
    probes: [],
    disputes: [],
    summary: '',
  };
}

/** The stage in which the tree is judged as it is, with no call. */
export function checkStage(step: WorkStep, summary = ''): Stage & { kind: 'check' } {
  return { kind: 'check', step, summary, incidents: [] };
}

/** A unique key for the current call. It includes the repair's id, since two repairs can start from one commit. */
export function turnOf({ baseCommit, repair, turn }: BuildState): string {
  return `${baseCommit}/${repair?.id ?? 0}/${turn}`;
}

/** The tests that must run and pass before the work is committed. */
export function requiredTests({ proofs, red, probes, scenarios }: BuildState): TestRef[] {
  const files = [...probes, ...validScenarios(scenarios, probes)];
  return uniqueRefs([...proofs.map(({ test }) => test), ...red, ...files.flatMap(({ tests }) => tests)]);
}

/** The trees that must outlast `git gc` for the build to carry on. */
export function treesOf({ base, tree, frozen, accepted, shelved }: BuildState): string[] {
  return [...new Set([tree, frozen, accepted?.tree ?? base, shelved?.tree ?? base])].filter((id) => id !== base);
}
