import { describeFinding, type GateFinding } from '../gates/finding.ts';
import type { Proof } from '../gates/red/index.ts';
import { testLabel } from '../gates/results/test-names.ts';
import { bullets } from '../system/markdown.ts';
import { atPlace, oneLine } from '../system/text.ts';
import type { BuildState, Dispute } from './state.ts';

const DEPARTURES = ['test-adapted', 'test-removed', 'unplanned-deletion', 'uncommitted-dependency'];
/** Rules that good work often trips. They are reported, but need no action from the user. */
const ROUTINE = ['file-untouched', 'untested-lines', 'unknown-name', 'no-test-command', 'marker', 'no-assertion'];

/** What a person should know about work that has landed, beyond its commit. */
export interface BuildOutcome {
  /** Each contract's test. */
  proofs: Proof[];
  guards: string[];
  /** Older tests that were adapted or removed, and files that were deleted outside the plan. */
  departures: GateFinding[];
  /** The gates' other uncertain findings, even if no reviewer raised them. Absent in older records, as is `routine`. */
  doubts?: GateFinding[];
  routine?: GateFinding[];
  waived: GateFinding[];
  flaky: string[];
  disputes: Dispute[];
}

/**
 * `earlier` is the outcome of this section's previous commit, which is still in the history and so is still reported.
 */
export function outcomeOf({ proofs, accepted, disputes }: BuildState, earlier?: BuildOutcome): BuildOutcome {
  const distinct = (before: GateFinding[] = [], now: GateFinding[] = []) => [
    ...new Map([...before, ...now].map((finding) => [describeFinding(finding), finding])).values(),
  ];
  const reported = earlier && [...earlier.departures, ...(earlier.doubts ?? []), ...(earlier.routine ?? [])];
  const all = distinct(reported, accepted?.doubts);
  return {
    proofs,
    guards: proofs.filter(({ guard }) => guard).map(({ test }) => testLabel(test)),
    departures: all.filter(({ rule }) => DEPARTURES.includes(rule)),
    doubts: all.filter(({ rule }) => !DEPARTURES.includes(rule) && !ROUTINE.includes(rule)),
    routine: all.filter(({ rule }) => ROUTINE.includes(rule)),
    waived: distinct(earlier?.waived, accepted?.waived),
    flaky: [...new Set([...(earlier?.flaky ?? []), ...(accepted?.flaky ?? [])])],
    disputes: [...(earlier?.disputes ?? []), ...disputes],
  };
}

/** Renders outcomes as values for a summary template. */
export function renderOutcomes(outcomes: readonly { label: string; outcome: BuildOutcome }[]) {
  const list = (pick: (outcome: BuildOutcome) => string[]) =>
    bullets(outcomes.flatMap(({ label, outcome }) => pick(outcome).map((text) => `${label}: ${oneLine(text, 400)}`)));
  const brief = ({ file, line, message, gate, rule }: GateFinding) =>
    atPlace({ file, line }, `${message} [${gate}/${rule}]`);
  return {
    guards: list(({ guards }) => guards),
    departures: list(({ departures }) => departures.map(brief)),
    doubts: list(({ doubts = [] }) => doubts.map(brief)),
    routine: list(({ routine = [] }) => routine.map(brief)),
    waived: list(({ waived }) => waived.map(brief)),
    flaky: list(({ flaky }) => flaky),
    disputes: list(({ disputes }) =>
      disputes.map(
        ({ test, judge, upheld, reason }) => `"${test}" ${upheld ? 'was wrong' : 'stands'} (${judge}): ${reason}`,
      ),
    ),
  };
}
