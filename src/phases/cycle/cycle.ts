import type { FindingDecision, WorkReply } from '../../agents/replies/index.ts';
import type { GateFinding } from '../../gates/finding.ts';
import type { Proof } from '../../gates/red/index.ts';
import type { DeclaredTest } from '../../gates/source/declared-test.ts';
import type { KeptProbe } from '../../reviewers/probes.ts';
import type { Run } from '../../runs/run.ts';
import type { Attachment } from '../../state/attachments.ts';
import { update } from '../../system/update.ts';
import type { Incident } from '../../system/workspace/incident.ts';
import type { Workspace } from '../../system/workspace/workspace.ts';
import type { TestRef } from '../../test-runners/types.ts';
import type { Evidence } from '../bench/baseline.ts';
import type { TestBench } from '../bench/index.ts';

export type WorkStep = 'red' | 'green' | 'repair' | 'merge';

/** One piece of work that ends in one commit: a section, a fix, or a repair after the final review. */
export interface Job {
  /** How messages name it. */
  label: string;
  section?: string;
  /** Only a feature has a red step. */
  kind: 'feature' | 'chore' | 'repair';
  /** What every job of the run shares. It comes first in a prompt, where providers can cache it. */
  context(): string;
  /** What to build. */
  brief: string;
  /** What a disputed test is judged against. */
  spec(): string;
  contracts: string[];
  /** The files that the work was expected to touch. */
  files: string[];
  /** It has landed before, so its contracts may hold already and nothing need change. */
  isRebuild?: boolean;
  /** Those whose input or result is no longer what their tests were written for. */
  changedContracts?: string[];
  /** A chore after which the features begin, so the test command must work by then. */
  mustLeaveTestCommand?: boolean;
  /** Tests written since this tree hold still too. */
  frozenSince?: string;
  /** What its commit says between the subject and the trailers. */
  commitBody?: string;
  /** The prompt for a step, where it is not the one of the step's name. */
  prompts?: Partial<Record<WorkStep, string>>;
  onPrompt?(iteration: number, prompt: string): void;
}

/** The last tree that passed every gate. Only this is ever committed. */
export interface Accepted {
  tree: string;
  evidence: Attachment<Evidence>;
  /** Matches that were not certain, for the reviewer. */
  doubts: GateFinding[];
  waived: GateFinding[];
  flaky: string[];
  /** It has since been replayed on the user's commits, and must be judged again. */
  isStale?: boolean;
}

export interface Dispute {
  test: string;
  claim: string;
  judge: string;
  upheld: boolean;
  /** Where a probe was dropped for it: the findings that it had confirmed, and whether other tests in it failed too. */
  probe?: { findings: string[]; hadOtherFailures: boolean };
  reason: string;
}

/** Finished work that has been replayed on a newer tip, and has yet to pass the gates there. */
export interface Merge {
  conflicts: string[];
  /** The tests that the red step removed, which alone may be missing from a file that conflicted. */
  mayRemove: DeclaredTest[];
}

export interface CycleState {
  baseCommit: string | null;
  base: string;
  /** The work so far. */
  tree: string;
  /** The tree whose tests are frozen: what red left, and the probes that have joined it. */
  anchor: string;
  step: WorkStep | 'accepted';
  /** Numbers the calls. */
  turn: number;
  /** Calls in this step since tries were last granted. */
  tries: number;
  /** A reply that has not been judged yet. */
  pending?: Pick<WorkReply, 'status' | 'summary' | 'test'> & { incidents: Incident[] };
  /** Why the last try was refused, and a line for each one before it. */
  setback?: { evidence: string; signature: string; repeats: number; files: string[]; history: string[] };
  /** The builder's reason for stopping, until a person has had the chance to answer. */
  blocked?: string;
  userFileClashes: number;
  covers: WorkReply['covers'];
  proofs: Proof[];
  /** Seen failing before the code was written. */
  red: TestRef[];
  redFindings: Pick<Accepted, 'doubts' | 'waived'>;
  probes: KeptProbe[];
  disputes: Dispute[];
  /** While a wrong test is rewritten: the code that waits, and the step that takes it up again. */
  shelved?: { tree: string; step: 'green' | 'repair' };
  /** What the current repair is about. */
  repair?: { id: number; ids: string[]; findings: string; from: string; decisions: FindingDecision[] };
  merge?: Merge;
  summary: string;
  accepted?: Accepted;
  /** Review is over, and only the commit is left. */
  isApproved?: boolean;
  isCommitting?: boolean;
}

export interface Cycle {
  run: Run;
  bench: TestBench;
  job: Job;
  state: CycleState;
}

/** The tries are used up, or the person chose to skip. */
export class GaveUp extends Error {
  constructor(
    reason: string,
    readonly bySkipping = false,
  ) {
    super(reason);
  }
}

/** The builder cannot go on without a person. */
export class Blocked extends Error {}

export function newCycle(kind: Job['kind'], { head, headTree }: Workspace): CycleState {
  const firstStep = { feature: 'red', chore: 'green', repair: 'accepted' } as const;
  return {
    baseCommit: head.commit,
    base: headTree,
    tree: headTree,
    anchor: headTree,
    step: firstStep[kind],
    turn: 0,
    tries: 0,
    userFileClashes: 0,
    covers: [],
    proofs: [],
    red: [],
    redFindings: { doubts: [], waived: [] },
    probes: [],
    disputes: [],
    summary: '',
  };
}

/** Tells this call from every other: two repairs after the final review can stand on the same commit. */
export function turnOf({ baseCommit, repair, turn }: CycleState): string {
  return `${baseCommit}/${repair?.id ?? 0}/${turn}`;
}

export function enterStep(state: CycleState, step: WorkStep): void {
  update(state, { step, tries: 0, pending: undefined, setback: undefined });
}

export function grantMoreTries(state: CycleState): void {
  state.tries = 0;
  if (state.setback) state.setback.repeats = 0;
}

/** The tree has changed under us, by a hook or a rebase: it goes through the gates again, with no call. */
export function judgeAgain(state: CycleState, tree: string): void {
  state.tree = tree;
  if (state.step !== 'accepted') return;
  state.step = 'repair';
  state.pending = doneWithoutCall();
}

/** Stands in for a builder's reply, so that the tree is judged as it is. */
export function doneWithoutCall(summary = ''): CycleState['pending'] {
  return { status: 'done', summary, test: null, incidents: [] };
}
