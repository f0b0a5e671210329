import type { Finding } from '../../reviewers/findings.ts';
import type { TimedEvent } from '../../state/events.ts';
import type { RunRecord } from '../../state/record.ts';
import { disputeItem } from './concerns.ts';
import { reportFinding } from './findings.ts';
import type { Work } from './model.ts';

/** What the journal alone tells of a run of any kind. */
export function journalWork({ kind, end }: RunRecord, events: readonly TimedEvent[]): Work {
  const lastRounds = new Map(ofType(events, 'review_finished').map((round) => [round.section ?? round.step, round]));
  const findings = [...lastRounds].flatMap(([where, round]) =>
    round.findings.map((finding) => reportFinding(where, finding as Finding)),
  );
  const disputes = ofType(events, 'dispute_judged').map(disputeItem);
  return {
    title: `The ${kind} run`,
    overview: end?.summary ?? '',
    sections: [],
    requirements: [],
    findings,
    outcomes: [],
    commits: [],
    concerns: [{ title: 'Disputed tests', weight: 'look', items: disputes }],
  };
}

export function ofType<Type extends TimedEvent['type']>(events: readonly TimedEvent[], type: Type) {
  return events.filter((event): event is TimedEvent & { type: Type } => event.type === type);
}
