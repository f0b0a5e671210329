import { describeFinding, type GateFinding } from '../../gates/finding.ts';
import { bullets } from '../../system/markdown.ts';
import { oneLine, printable, trimMiddle } from '../../system/text.ts';
import { describeIncident } from '../../system/workspace/incident.ts';
import type { Cycle, CycleState } from './cycle.ts';

const MAX_REPEATS = 3;
const MAX_HISTORY = 8;
const MAX_FINDINGS_LENGTH = 12_000;
const MAX_OUTPUT_LENGTH = 6000;

export interface Verdict {
  blocking: GateFinding[];
  /** What the test command printed. */
  output?: string;
}

/** Keeps what the next try needs to know: the evidence, trimmed, and what has been tried. */
export function recordSetback({ run, state }: Cycle, { blocking, output }: Verdict): void {
  const asides = (state.pending?.incidents ?? []).filter(
    ({ kind }) => kind === 'ignored-files' || kind === 'user-files',
  );
  const notes = asides.map(({ kind, paths }) =>
    kind === 'user-files'
      ? `These files hold the user's uncommitted work, so your change to them was undone: ${paths.join(', ')}. Do without it, or answer "blocked".`
      : describeIncident('You', { kind, paths }),
  );
  const findings = trimMiddle(bullets([...blocking.map(describeFinding), ...notes]), MAX_FINDINGS_LENGTH);
  const printed = output?.trim()
    ? `\n\nThe test command printed:\n${trimMiddle(output.trim(), MAX_OUTPUT_LENGTH)}`
    : '';
  state.tree = run.workspace.tree;
  noteRefusal(state, printable(findings + printed), blocking);
}

export function noteRefusal(state: CycleState, evidence: string, findings: readonly GateFinding[] = []): void {
  const earlier = state.setback;
  // Messages are left out: they hold timings and temporary paths.
  const signature = [
    state.tree,
    ...findings.map(({ gate, rule, file, line }) => `${gate}/${rule}@${file}:${line}`),
  ].join(' ');
  const rules = [...new Set(findings.map(({ gate, rule }) => `${gate}/${rule}`))].join(', ');
  const attempt = `${oneLine(state.pending?.summary ?? '', 240) || '(no summary)'}${rules && ` Refused by: ${rules}.`}`;
  state.setback = {
    evidence,
    signature,
    repeats: signature === earlier?.signature ? earlier.repeats + 1 : 1,
    files: [...new Set(findings.flatMap(({ gate, file }) => (gate === 'green' && file) || []))],
    history: [...(earlier?.history ?? []), attempt].slice(-MAX_HISTORY),
  };
  state.pending = undefined;
}

export function isStuck({ setback }: CycleState): boolean {
  return (setback?.repeats ?? 0) >= MAX_REPEATS;
}
