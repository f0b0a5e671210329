import { posix } from 'node:path';
import { AgentFailed, AgentUnavailable } from '../agents/calls/ask.ts';
import { reviewersFor } from '../agents/team.ts';
import { testsNamed } from '../gates/red/contract-tests.ts';
import { isTestPath } from '../gates/source/file-kinds.ts';
import { diffText, revertPaths } from '../system/git/trees.ts';
import { fenced } from '../system/markdown.ts';
import { trimMiddle } from '../system/text.ts';
import { withoutProbes } from './probe-files.ts';
import { type BuildState, type Dispute, type Stage, turnOf } from './state.ts';
import type { Context, Observation } from './types.ts';

const MAX_TESTS_LENGTH = 100_000;

type DisputeStage = Stage & { kind: 'dispute' };

/** A builder says that a frozen test or a probe contradicts the spec. Another model decides, where there is one. */
export async function judgeDispute(context: Context, state: BuildState, stage: DisputeStage): Promise<Observation> {
  const { workspace, job } = context;
  const { git } = workspace;
  const { test } = stage;
  const probe = state.probes.find(
    ({ path, tests }) => test.includes(posix.basename(path)) || testsNamed(test, tests).length > 0,
  );
  const code = stage.step === 'red' ? state.tree : await withFrozenTests(context, state);
  // The builder may also have removed an older test that it disputes.
  await workspace.restore(stage.step === 'red' ? code : await revertPaths(git, state.frozen, code, isTestPath));
  const dispute = await askJudge(context, state, stage, probe?.reviewer);
  const { judge, upheld, reason } = dispute;
  context.emit({ type: 'dispute_judged', section: job.section, test, judge, upheld, reason });
  if (!upheld) return { kind: 'test-stands', dispute };
  if (!probe) return { kind: 'test-wrong', dispute, code, tests: await withoutProbes(git, state.frozen, state.probes) };

  const disputed = testsNamed(test, probe.tests).length;
  const findings = state.probes.filter(({ path }) => path === probe.path).map(({ finding }) => finding);
  return {
    kind: 'probe-wrong',
    dispute: { ...dispute, probe: { findings, hadOtherFailures: disputed > 0 && disputed < probe.tests.length } },
    path: probe.path,
    tree: await withoutProbes(git, code, [probe]),
    frozen: await withoutProbes(git, state.frozen, [probe]),
  };
}

/** A builder may have "corrected" the test that it disputes. The judge must see the test as it was frozen. */
async function withFrozenTests({ workspace: { git }, job }: Context, state: BuildState): Promise<string> {
  const tests = new Set((await git.changedPaths(job.frozenSince ?? state.base, state.frozen)).filter(isTestPath));
  return revertPaths(git, state.frozen, state.tree, (path) => tests.has(path));
}

/** The `author` of a disputed probe is asked last, and the builder only where no reviewer answers. */
async function askJudge(context: Context, state: BuildState, stage: DisputeStage, author?: string): Promise<Dispute> {
  const { team, prompts, workspace, job } = context;
  const { test, claim, step } = stage;
  const tests = await diffText(
    workspace.git,
    job.frozenSince ?? state.base,
    step === 'red' ? state.tree : state.frozen,
  );
  const prompt = prompts.render('judge', {
    spec: fenced(job.spec, 'markdown'),
    brief: job.brief === job.spec ? '' : fenced(job.brief, 'markdown'),
    context: fenced(job.context, 'markdown'),
    tests: fenced(trimMiddle(tests.toString(), MAX_TESTS_LENGTH), 'diff'),
    test: fenced(test),
    claim: fenced(claim),
  });
  const request = { step: 'judge', section: job.section, turn: turnOf(state), prompt } as const;
  const ask = async (agent: string): Promise<Dispute> => {
    const { reply, agent: judge } = await context.ask({ ...request, agent, hasAlternative: agent !== team.builder });
    return { test, claim, judge, upheld: reply.test_is_wrong, reason: reply.reason };
  };
  const authorLast = (a: string, b: string) => Number(a === author) - Number(b === author);
  for (const agent of reviewersFor(team, 'judge').sort(authorLast)) {
    try {
      return await ask(agent);
    } catch (error) {
      if (!(error instanceof AgentFailed || error instanceof AgentUnavailable)) throw error;
      context.emit({ type: 'notice', level: 'warning', text: `No ruling from ${agent}: ${error.message}` });
    }
  }
  return ask(team.builder);
}
