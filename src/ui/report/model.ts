import type { Page } from '../../build/commands/page.ts';
import type { BuildOutcome } from '../../build/outcome.ts';
import type { Finding } from '../../reviewers/findings.ts';
import type { GateFindingFields, RunState, SectionProgress, Tier } from '../../state/events.ts';
import type { RunKind } from '../../state/store.ts';
import type { UsageSummary } from '../../state/usage.ts';
import type { Topic, Weight } from './topics.ts';

/** A run's report. The HTML page, the Markdown and `--json` all render exactly this. */
export interface Report extends Pick<Work, 'title' | 'overview' | 'sections' | 'requirements' | 'findings' | 'app'> {
  run: RunFacts;
  verdict: Verdict;
  figures: Figure[];
  concerns: Concern[];
  commits: Commit[];
  rejections: Rejection[];
  timeline: Timeline;
  usage: UsageSummary;
  warnings: string[];
}

export interface RunFacts {
  id: string;
  kind: RunKind;
  state: RunState;
  phase: string | null;
  branch: string | null;
  startedAt: string;
  updatedAt: string;
  activeMs: number;
  tier: Tier | null;
  reviewers: string[];
}

export type Tone = 'good' | 'warn' | 'bad' | 'idle';

/** The answer to "may I merge this?" */
export interface Verdict {
  answer: 'yes' | 'look-first' | 'no' | 'not-yet' | 'unproven' | 'nothing';
  tone: Tone;
  headline: string;
  reason: string;
  remedy?: string;
}

export interface Figure {
  value: string;
  label: string;
}

/** One kind of thing that the reader should know before merging. */
export interface Concern {
  topic: Topic;
  title: string;
  weight: Weight;
  /** Such as `2 assumptions`. */
  tally: string;
  items: Item[];
}

export interface Item {
  where?: string;
  text: string;
  detail?: string;
}

/** The part of a report that depends on the kind of run. */
export interface Work {
  title: string;
  overview: string;
  /** As a full ref, where the run has recorded it. */
  branch?: string | null;
  sections: SectionReport[];
  requirements: RequirementReport[];
  findings: FindingReport[];
  app?: { command: string; screenshots: Page['screenshots'] };
  outcomes: { label: string; outcome: BuildOutcome }[];
  commits: { commit: string; subject: string }[];
  /** Concerns that cannot be derived from the fields above. */
  concerns: Partial<Record<Topic, Item[]>>;
  /** It may have changed files that no gate has seen. */
  isUnjudged?: boolean;
}

export interface SectionReport extends SectionProgress {
  name: string;
  kind: 'feature' | 'chore';
  scope: string;
  /** The builder's own words. */
  summary: string;
  reason?: string;
  /** Section ids. */
  dependsOn: string[];
  files: string[];
  acceptance: string[];
  contracts: ContractReport[];
}

export interface ContractReport {
  name: string;
  input: string;
  expected: string;
  test: string | null;
  evidence: 'red, then green' | 'held already' | 'scenario' | 'no test seen' | 'not built';
  /** The number of tests, where the entry is a whole scenario file. */
  count?: number;
}

export interface RequirementReport {
  id: string;
  text: string;
  /** The ids of the sections that build it. */
  sections: string[];
  /** The passing tests and scenarios that name it. */
  tests: ContractReport[];
  verdict: 'proven' | 'built, untested' | 'partly built' | 'not built';
}

export interface FindingReport extends Omit<Finding, 'status' | 'decision' | 'probe'> {
  where: string;
  fate: string;
  standing: 'blocking' | 'open' | 'overruled' | 'dismissed' | 'settled';
  /** The builder's answer, and what a reviewer's test showed. */
  remarks: string[];
}

export interface Commit {
  commit: string;
  subject: string;
  /** The ids of the runs that its trailers name. */
  runs: string[];
  sections: string[];
  /** Seen red, then green. */
  tests: string[];
  files: string[];
  added: number;
  removed: number;
  /** `rewritten`: it carries the run's trailers, and is not the commit that the run made. */
  origin: 'run' | 'rewritten' | 'other';
}

export interface Rejection {
  call?: string;
  section?: string;
  step: string;
  agent?: string;
  attempt?: number;
  /** What the agent said of its work. */
  claim: string;
  findings: GateFindingFields[];
}

export interface Span {
  /** An agent's name, with its worker's where it has one; null for what the program ran itself. */
  agent: string | null;
  call?: string;
  step: string;
  section?: string;
  /** On the timeline's clock, which stands still while the run is stopped. */
  startMs: number;
  durationMs: number;
  result: string;
  /** The call failed, or the gates refused its work. */
  hasFailed: boolean;
}

export interface Timeline {
  totalMs: number;
  /** The points at which the run was resumed, or the next run began. */
  resumedAtMs: number[];
  spans: Span[];
}
