import type { WorkReply } from '../agents/replies/index.ts';
import type { Incident } from '../workspace/incident.ts';
import { refuse, startStep } from './failure.ts';
import type { BuildState, Stage, WorkStep } from './state.ts';
import type { Job, Observation } from './types.ts';

const MAX_DISPUTES = 3;

/** A dispute goes to a judge if it names a test, and that test has not been judged before. */
export function openDispute(state: BuildState, step: WorkStep, reply: WorkReply, incidents: Incident[]): BuildState {
  const { summary } = reply;
  const test = reply.test?.trim() || impliedTest(state, summary);
  if (!test) {
    return refuse(state, step, {
      summary,
      notes: ['You answered "dispute" and named no test. Give its name in `test`.'],
    });
  }
  const objection = whyRejected(state, test);
  if (!objection) return { ...state, stage: { kind: 'dispute', step, test, claim: summary, incidents } };
  const note = `The dispute of "${test}" was not heard. ${objection} Make the test pass, or answer "blocked".`;
  return refuse(state, step, { summary, notes: [note] });
}

export function afterDispute(
  before: BuildState,
  stage: Stage & { kind: 'dispute' },
  seen: Observation,
  job: Job,
): BuildState {
  if (!('dispute' in seen)) throw new Error(`A build cannot see "${seen.kind}" in its dispute stage.`);
  const { step, claim: summary, incidents } = stage;
  const { test, judge, reason, probe } = seen.dispute;
  const state: BuildState = { ...before, stage: { kind: 'write', step }, disputes: [...before.disputes, seen.dispute] };
  if (seen.kind === 'test-stands') {
    const note = `You disputed "${test}". ${judge} judged it against the spec, and it stands: ${reason}`;
    return refuse(state, step, { summary, notes: [note] });
  }
  if (seen.kind === 'test-wrong') {
    // If there is no red step to go back to, the builder may correct the test itself.
    if (job.kind !== 'feature' || (step !== 'green' && step !== 'repair')) return state;
    return startStep({ ...state, shelved: { tree: seen.code, step }, tree: seen.tests }, 'red');
  }
  const { tree, frozen, path } = seen;
  const dropped = { ...state, tree, frozen, probes: state.probes.filter((kept) => kept.path !== path) };
  // The builder may have stopped at the dispute, so call it again if the repair covers other findings.
  const wasWholeRepair = state.repair?.ids.every((id) => probe?.findings.includes(id)) && !probe?.hadOtherFailures;
  return wasWholeRepair ? { ...dropped, stage: { kind: 'check', step, summary, incidents } } : dropped;
}

/** The test that a dispute must mean: the only one, or the only one that its text mentions. */
function impliedTest({ red, probes }: BuildState, claim: string): string | undefined {
  const names = [...new Set([...red, ...probes.flatMap(({ tests }) => tests)].map(({ name }) => name))];
  const meant = names.length > 1 ? names.filter((name) => claim.includes(name)) : names;
  return meant.length === 1 ? meant[0] : undefined;
}

function whyRejected({ disputes }: BuildState, test: string): string | undefined {
  const lost = disputes.find((dispute) => dispute.test === test && !dispute.upheld);
  if (lost) return `It has been judged, and stands: ${lost.reason}`;
  return disputes.length >= MAX_DISPUTES ? `This work has had its ${MAX_DISPUTES} disputes.` : undefined;
}
