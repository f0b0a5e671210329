import { AgentFailed, AgentUnavailable } from '../../agents/caller.ts';
import { reviewersFor } from '../../agents/team.ts';
import { testsNamed } from '../../gates/contract-tests.ts';
import { diffText, editTree, replayChange } from '../../system/git/trees.ts';
import { fenced } from '../../system/markdown.ts';
import { trimMiddle } from '../../system/text.ts';
import { type Cycle, type CycleState, type Dispute, enterStep, turnOf } from './cycle.ts';
import { noteRefusal } from './setback.ts';

const MAX_DISPUTES = 3;
const MAX_TESTS_LENGTH = 100_000;

/** A builder says that a frozen test or a probe contradicts the spec. Another model decides, where there is one. */
export async function settleDispute(cycle: Cycle, pending: NonNullable<CycleState['pending']>): Promise<void> {
  const { run, job, state } = cycle;
  const test = pending.test?.trim();
  if (!test) return noteRefusal(state, 'You answered "dispute" and named no test. Give its name in `test`.');
  const earlier = state.disputes.find((dispute) => dispute.test === test && !dispute.upheld);
  if (earlier || state.disputes.length >= MAX_DISPUTES) {
    const why = earlier
      ? `It has been judged, and stands: ${earlier.reason}`
      : `This work has had its ${MAX_DISPUTES} disputes.`;
    return noteRefusal(
      state,
      `The dispute of "${test}" was not heard. ${why} Make the test pass, or answer "blocked".`,
    );
  }

  const dispute = await hear(cycle, test, pending.summary);
  const { judge, upheld, reason } = dispute;
  const probe = upheld
    ? state.probes.find(({ path, tests }) => test.includes(path) || testsNamed(test, tests).length > 0)
    : undefined;
  if (probe) await dropProbe(cycle, probe.path);
  state.disputes.push({ ...dispute, probe: probe?.path });
  run.session.emit({ type: 'dispute_judged', section: job.section, test, judge, upheld, reason });

  if (!upheld)
    noteRefusal(state, `You disputed "${test}". ${judge} judged it against the spec, and it stands: ${reason}`);
  else if (probe && state.pending) state.pending.status = 'done';
  else if (job.kind !== 'feature' || state.step === 'red' || state.step === 'accepted') state.pending = undefined;
  else {
    Object.assign(state, { shelved: { tree: state.tree, step: state.step }, tree: state.anchor });
    enterStep(state, 'red');
  }
}

/** Red has passed, and its tree is frozen. Code that waited for a rewritten test comes back on top, where it fits. */
export async function unshelve({ run, state }: Cycle): Promise<void> {
  const { git, tree: anchor } = run.workspace;
  const replayed = state.shelved && (await replayChange(git, state.anchor, state.shelved.tree, anchor));
  if (replayed) await run.workspace.pin(replayed);
  enterStep(state, replayed ? (state.shelved?.step ?? 'green') : 'green');
  Object.assign(state, { anchor, tree: replayed ?? anchor, shelved: undefined });
}

async function hear({ run, job, state }: Cycle, test: string, claim: string): Promise<Dispute> {
  const { team, caller, prompts, workspace } = run;
  const tests = await diffText(
    workspace.git,
    job.frozenSince ?? state.base,
    state.step === 'red' ? state.tree : state.anchor,
  );
  const prompt = prompts.render('judge', {
    spec: fenced(job.spec(), 'markdown'),
    brief: fenced(job.brief, 'markdown'),
    tests: fenced(trimMiddle(tests.toString(), MAX_TESTS_LENGTH), 'diff'),
    test: fenced(test),
    claim: fenced(claim),
  });
  const request = { step: 'judge', section: job.section, turn: turnOf(state), prompt } as const;
  const ask = async (agent: string): Promise<Dispute> => {
    const { reply, agent: judge } = await caller.ask({ ...request, agent });
    return { test, claim, judge, upheld: reply.test_is_wrong, reason: reply.reason };
  };
  for (const agent of reviewersFor(team, 'judge')) {
    try {
      return await ask(agent);
    } catch (error) {
      if (!(error instanceof AgentFailed || error instanceof AgentUnavailable)) throw error;
      run.session.notice('warning', `No ruling from ${agent}: ${error.message}`);
    }
  }
  return ask(team.builder);
}

async function dropProbe({ run, state }: Cycle, path: string): Promise<void> {
  const { workspace } = run;
  const [anchor, tree] = [
    await editTree(workspace.git, state.anchor, [{ path }]),
    await editTree(workspace.git, state.tree, [{ path }]),
  ];
  for (const kept of [anchor, tree]) await workspace.pin(kept);
  Object.assign(state, { anchor, tree, probes: state.probes.filter((probe) => probe.path !== path) });
}
