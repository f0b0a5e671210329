import { describeFinding, type GateFinding } from '../gates/finding.ts';
import { bullets } from '../system/markdown.ts';
import { oneLine, plural, printable, trimMiddle } from '../system/text.ts';
import type { BuildState, FailedTests, WorkStep } from './state.ts';

const MAX_REPEATS = 3;
const MAX_HISTORY = 8;
const MAX_FINDINGS_LENGTH = 12_000;
const MAX_OUTPUT_LENGTH = 6000;

interface Refusal {
  /** The builder's own account of the try. */
  summary: string;
  findings?: readonly GateFinding[];
  notes?: readonly string[];
  /** What the test command printed. */
  output?: string;
  failed?: FailedTests;
}

/** Sends the work back to the builder, with what the next try needs to know. */
export function refuse(state: BuildState, step: WorkStep, refusal: Refusal): BuildState {
  const { summary, findings = [], notes = [], output = '' } = refusal;
  const earlier = state.lastFailure;
  const reasons = trimMiddle(bullets([...findings.map(describeFinding), ...notes]), MAX_FINDINGS_LENGTH);
  const printed = output.trim() && `\n\nThe test command printed:\n${trimMiddle(output.trim(), MAX_OUTPUT_LENGTH)}`;
  // Messages are left out: they hold timings and temporary paths.
  const places = findings.map(({ gate, rule, file, line }) => `${gate}/${rule}@${file}:${line}`);
  const signature = [state.tree, ...places].join(' ');
  const rules = [...new Set(findings.map(({ gate, rule }) => `${gate}/${rule}`))].join(', ');
  const attempt = `${oneLine(summary, 240) || '(no summary)'}${rules && ` Refused by: ${rules}.`}`;
  const lastFailure = {
    evidence: printable(reasons + printed),
    signature,
    repeats: signature === earlier?.signature ? earlier.repeats + 1 : 1,
    files: [...new Set(findings.flatMap(({ gate, file }) => (gate === 'green' && file ? [file] : [])))],
    history: [...(earlier?.history ?? []), attempt].slice(-MAX_HISTORY),
    failed: { ...earlier?.failed, ...refusal.failed },
  };
  return { ...state, stage: { kind: 'write', step }, lastFailure };
}

export function startStep(state: BuildState, step: WorkStep): BuildState {
  return { ...state, stage: { kind: 'write', step }, tries: 0, lastFailure: undefined };
}

/** The user may have fixed the environment, so earlier failures no longer count as signs of flakiness. */
export function withMoreTries(state: BuildState): BuildState {
  return { ...state, tries: 0, lastFailure: state.lastFailure && { ...state.lastFailure, repeats: 0, failed: {} } };
}

/** Undefined while the builder may try again. */
export function whyOutOfTries(
  { tries, lastFailure }: BuildState,
  step: WorkStep,
  maxTries: number,
): string | undefined {
  const isStuck = (lastFailure?.repeats ?? 0) >= MAX_REPEATS;
  if (isStuck) return `In its ${step} step, the same tree failed the same way three times.`;
  return tries >= maxTries
    ? `In its ${step} step, ${plural(tries, 'try', 'tries')} did not pass the gates.`
    : undefined;
}
