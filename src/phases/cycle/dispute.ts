import { posix } from 'node:path';
import { AgentFailed, AgentUnavailable } from '../../agents/calls/caller.ts';
import { reviewersFor } from '../../agents/team.ts';
import { testsNamed } from '../../gates/red/contract-tests.ts';
import { isTestPath } from '../../gates/source/file-kinds.ts';
import type { KeptProbe } from '../../reviewers/probes.ts';
import { diffText, mergeChange, revertPaths } from '../../system/git/trees.ts';
import { fenced } from '../../system/markdown.ts';
import { trimMiddle } from '../../system/text.ts';
import { update } from '../../system/update.ts';
import { type Cycle, type CycleState, type Dispute, enterStep, turnOf } from './cycle.ts';
import { withoutProbes, withProbes } from './kept-probes.ts';
import { noteRefusal } from './setback.ts';

const MAX_DISPUTES = 3;
const MAX_TESTS_LENGTH = 100_000;

/** A builder says that a frozen test or a probe contradicts the spec. Another model decides, where there is one. */
export async function settleDispute(cycle: Cycle, pending: NonNullable<CycleState['pending']>): Promise<void> {
  const { run, job, state } = cycle;
  const test = pending.test?.trim() || impliedTest(state, pending.summary);
  if (!test) return noteRefusal(state, 'You answered "dispute" and named no test. Give its name in `test`.');
  const refusal = refuseHearing(state, test);
  if (refusal) {
    return noteRefusal(
      state,
      `The dispute of "${test}" was not heard. ${refusal} Make the test pass, or answer "blocked".`,
    );
  }

  const probe = state.probes.find(
    ({ path, tests }) => test.includes(posix.basename(path)) || testsNamed(test, tests).length > 0,
  );
  const work = await withFrozenTests(cycle);
  await run.workspace.show(work);
  const dispute = await hear(cycle, test, pending.summary, probe?.reviewer);
  const { judge, upheld, reason } = dispute;
  if (!upheld)
    noteRefusal(state, `You disputed "${test}". ${judge} judged it against the spec, and it stands: ${reason}`);
  else if (probe) await dropProbe(cycle, probe, dispute, work);
  else if (job.kind !== 'feature' || (state.step !== 'green' && state.step !== 'repair')) state.pending = undefined;
  else {
    const tree = await withoutProbes(run.workspace, state.anchor, state.probes);
    update(state, { shelved: { tree: work, step: state.step }, tree });
    enterStep(state, 'red');
  }
  state.disputes.push(dispute);
  run.session.emit({ type: 'dispute_judged', section: job.section, test, judge, upheld, reason });
}

/** Red has passed, and its tree is frozen. Code that waited for a rewritten test comes back on top, where it fits. */
export async function unshelve({ run: { workspace }, state }: Cycle): Promise<void> {
  const anchor = await withProbes(workspace, workspace.tree, state.probes, state.anchor);
  const merged = state.shelved && (await mergeChange(workspace.git, state.anchor, state.shelved.tree, anchor));
  const replayed = merged?.conflicts.length === 0 ? merged.tree : undefined;
  if (replayed) await workspace.pin(replayed);
  enterStep(state, replayed ? (state.shelved?.step ?? 'green') : 'green');
  update(state, { anchor, tree: replayed ?? anchor, shelved: undefined });
}

/** A dispute that names no test may still leave no doubt: there is only one, or its words name only one. */
function impliedTest({ red, probes }: CycleState, claim: string): string | undefined {
  const names = [...new Set([...red, ...probes.flatMap(({ tests }) => tests)].map(({ name }) => name))];
  const meant = names.length > 1 ? names.filter((name) => claim.includes(name)) : names;
  return meant.length === 1 ? meant[0] : undefined;
}

function refuseHearing({ disputes }: CycleState, test: string): string | undefined {
  const lost = disputes.find((dispute) => dispute.test === test && !dispute.upheld);
  if (lost) return `It has been judged, and stands: ${lost.reason}`;
  return disputes.length >= MAX_DISPUTES ? `This work has had its ${MAX_DISPUTES} disputes.` : undefined;
}

/** A builder may have "corrected" the test that it disputes. The judge must see the test as it was frozen. */
async function withFrozenTests({ run: { workspace }, job, state }: Cycle): Promise<string> {
  if (state.step === 'red') return state.tree;
  const written = await workspace.git.changes(job.frozenSince ?? state.base, state.anchor);
  const frozen = new Set(written.map(({ path }) => path).filter(isTestPath));
  return revertPaths(workspace.git, state.anchor, state.tree, (path) => frozen.has(path));
}

async function hear({ run, job, state }: Cycle, test: string, claim: string, author?: string): Promise<Dispute> {
  const { team, caller, prompts, workspace } = run;
  const written = state.step === 'red' ? state.tree : state.anchor;
  const tests = await diffText(workspace.git, job.frozenSince ?? state.base, written);
  const spec = job.spec();
  const prompt = prompts.render('judge', {
    spec: fenced(spec, 'markdown'),
    brief: job.brief === spec ? '' : fenced(job.brief, 'markdown'),
    context: fenced(job.context(), 'markdown'),
    tests: fenced(trimMiddle(tests.toString(), MAX_TESTS_LENGTH), 'diff'),
    test: fenced(test),
    claim: fenced(claim),
  });
  const request = { step: 'judge', section: job.section, turn: turnOf(state), prompt } as const;
  const ask = async (agent: string): Promise<Dispute> => {
    const { reply, agent: judge } = await caller.ask({ ...request, agent, hasStandIn: agent !== team.builder });
    return { test, claim, judge, upheld: reply.test_is_wrong, reason: reply.reason };
  };
  const authorLast = (a: string, b: string) => Number(a === author) - Number(b === author);
  for (const agent of reviewersFor(team, 'judge').sort(authorLast)) {
    try {
      return await ask(agent);
    } catch (error) {
      if (!(error instanceof AgentFailed || error instanceof AgentUnavailable)) throw error;
      run.session.notice('warning', `No ruling from ${agent}: ${error.message}`);
    }
  }
  return ask(team.builder);
}

async function dropProbe({ run, state }: Cycle, probe: KeptProbe, dispute: Dispute, work: string): Promise<void> {
  const anchor = await withoutProbes(run.workspace, state.anchor, [probe]);
  const tree = await withoutProbes(run.workspace, work, [probe]);
  const disputed = testsNamed(dispute.test, probe.tests).length;
  const findings = state.probes.filter(({ path }) => path === probe.path).map(({ finding }) => finding);
  dispute.probe = { findings, hadOtherFailures: disputed > 0 && disputed < probe.tests.length };
  update(state, { anchor, tree, probes: state.probes.filter(({ path }) => path !== probe.path) });
  // The builder may have stopped at the dispute, so it is called again where the repair holds anything else.
  const isAllOfIt = state.repair?.ids.every((id) => findings.includes(id)) && !dispute.probe.hadOtherFailures;
  state.pending = isAllOfIt && state.pending ? { ...state.pending, status: 'done' } : undefined;
}
