import type { RunKind } from './store.ts';
import type { UsageTotals } from './usage.ts';

export type Tier = 'adversarial' | 'partial' | 'self-reflection';
export type RunState = 'running' | 'interrupted' | 'waiting' | 'paused' | 'failed' | 'complete';

export interface SectionProgress {
  id: string;
  status: 'pending' | 'running' | 'done' | 'failed' | 'blocked' | 'skipped';
  commit: string | null;
  /** Who is building it on another machine. Null while it waits for a worker. */
  worker?: string | null;
}

export interface CallFields {
  call: string;
  step: string;
  agent: string;
  attempt: number;
  section?: string;
  unit?: string;
  worker?: string;
}

export function agentAt({ agent, worker }: Pick<CallFields, 'agent' | 'worker'>): string {
  return worker ? `${agent} on ${worker}` : agent;
}

export interface CommandFields {
  purpose: 'tests' | 'setup' | 'check' | 'start';
  command: string;
  /** What sets this run of the tests apart, such as `on the old code`. */
  note?: string;
  section?: string;
  worker?: string;
}

export function describePurpose({ purpose, note }: CommandFields): string {
  return note ? `${purpose} (${note})` : purpose;
}

export interface GateFindingFields {
  gate: string;
  rule: string;
  file?: string;
  line?: number;
  message: string;
  remedy: string;
}

interface ReviewFindingFields {
  id: string;
  severity: string;
  title: string;
  detail: string;
  file: string | null;
  line: number | null;
  sources: string[];
  status: string;
}

/** Everything that a run reports. The terminal, `--json` and the journal render these events and nothing else. */
export type RunEvent =
  | {
      type: 'run_started';
      run: string;
      kind: RunKind;
      resumed: boolean;
      phases: string[];
      finished_phases: string[];
      usage: UsageTotals;
    }
  | {
      type: 'run_ended';
      state: RunState;
      exit_code: number;
      message: string;
      remedy?: string;
      summary?: string;
      pull_request?: string;
    }
  | { type: 'phase_started' | 'phase_finished'; phase: string }
  | { type: 'sections_planned'; sections: SectionProgress[] }
  | { type: 'section_started'; section: string }
  | {
      type: 'section_finished';
      section: string;
      status: SectionProgress['status'];
      commit: string | null;
      reason?: string;
    }
  /** `max` is null in a loop with no cap. */
  | { type: 'iteration_started'; iteration: number; max: number | null }
  | {
      type: 'iteration_finished';
      iteration: number;
      outcome: 'done' | 'unfinished' | 'blocked' | 'failed';
      changed_files: number;
      reason: string;
    }
  | ({ type: 'call_started' } & CallFields)
  /** Too frequent for the journal. */
  | { type: 'call_activity'; call: string; text: string }
  | ({ type: 'call_finished'; outcome: string; message?: string; duration_ms: number; usage: UsageTotals } & CallFields)
  | { type: 'wait_started'; agent: string; reason: string; until: string }
  | { type: 'wait_finished'; agent: string }
  | ({ type: 'command_started' } & CommandFields)
  | ({ type: 'command_finished'; result: string; duration_ms: number } & CommandFields)
  | { type: 'gates_judged'; step: string; section?: string; accepted: boolean; findings: GateFindingFields[] }
  | {
      type: 'review_finished';
      step: string;
      section?: string;
      round: number;
      tier: Tier;
      reviewers: string[];
      findings: ReviewFindingFields[];
    }
  | {
      type: 'probe_judged';
      section?: string;
      path: string;
      reviewer: string;
      verdict: string;
      finding?: string;
      reason?: string;
    }
  | { type: 'dispute_judged'; section?: string; test: string; judge: string; upheld: boolean; reason: string }
  | { type: 'hypothesis_judged'; id: string; title: string; sources: string[]; verdict: string; reason?: string }
  | { type: 'question_answered'; question: string; answer: string; assumed: boolean }
  | { type: 'committed'; commit: string; subject: string; section?: string }
  | { type: 'notice'; level: 'info' | 'warning'; text: string; about?: NoticeTopic };

/**
 * Marks a notice that the report repeats. In order: evidence that is weaker than usual, an undone change that the user
 * should look at, an agent's leftovers that were set aside, something to do in the checkout, and a missing sandbox.
 */
export type NoticeTopic = 'evidence' | 'undone' | 'set-aside' | 'checkout' | 'unconfined';

export type Emit = (event: RunEvent) => void;

export type TimedEvent = RunEvent & { time: string };
export type Listener = (event: TimedEvent) => void;

/** The `reviewer` of a `probe_judged` event that is about a scenario, and the source of its findings. */
export const EXAMINER = 'examiner';
