import { posix } from 'node:path';
import { AgentFailed } from '../../../agents/calls/ask.ts';
import { agentFor } from '../../../agents/team.ts';
import { freePath, type TestFile, tryTestFile } from '../../../reviewers/try-test-file.ts';
import { fenced } from '../../../system/markdown.ts';
import { trimMiddle } from '../../../system/text.ts';
import { update } from '../../../system/update.ts';
import { moveToBuggyCode } from '../bug.ts';
import type { Hypothesis, Verdict } from './hypothesis.ts';
import { caseMaterial, saveHypotheses } from './propose.ts';
import type { Diagnosis } from './state.ts';

const MAX_MESSAGE_LENGTH = 1500;

/**
 * Runs each hypothesis's test. Until a cause is confirmed, the builder gets one try to replace a missing or
 * inconclusive test.
 */
export async function testHypotheses(diagnosis: Diagnosis): Promise<void> {
  const { hypotheses } = diagnosis.data;
  for (const hypothesis of hypotheses.filter(({ verdict }) => !verdict)) {
    // The user's own cause is always worth a call.
    if (hypothesis.tests.length === 0 && hypothesis.sources.length === 0) await experiment(diagnosis, hypothesis);
    await decide(diagnosis, hypothesis);
  }
  const undecided = hypotheses.filter(({ verdict, hadExperiment }) => verdict?.kind === 'undecided' && !hadExperiment);
  for (const hypothesis of undecided) {
    if (confirmingTests(hypotheses).length > 0) return;
    await experiment(diagnosis, hypothesis);
    if (!hypothesis.verdict) await decide(diagnosis, hypothesis);
  }
}

export function confirmingTests(hypotheses: readonly Hypothesis[]): TestFile[] {
  const tests = hypotheses.flatMap(({ verdict }) => (verdict?.kind === 'confirmed' ? verdict.test : []));
  return [...new Map(tests.map((test) => [test.path, test])).values()];
}

async function decide(diagnosis: Diagnosis, hypothesis: Hypothesis): Promise<void> {
  const { id, title, sources } = hypothesis;
  const verdict = await runDecidingTests(diagnosis, hypothesis);
  hypothesis.verdict = verdict;
  saveHypotheses(diagnosis);
  const reason = verdict.kind === 'undecided' ? verdict.reason : undefined;
  diagnosis.session.emit({ type: 'hypothesis_judged', id, title, sources, verdict: verdict.kind, reason });
}

/** Reviewers who agree on a cause each bring a test. One failure confirms it, whatever the others show. */
async function runDecidingTests(diagnosis: Diagnosis, { tests }: Hypothesis): Promise<Verdict> {
  const { commands, data } = diagnosis;
  await moveToBuggyCode(diagnosis);
  const kept = confirmingTests(data.hypotheses);
  let verdict: Verdict = { kind: 'undecided', reason: 'It has no test.' };
  for (const { path, content } of tests) {
    const others = kept.filter((other) => other.content !== content);
    const duplicate = kept.find((other) => other.content === content);
    const test = duplicate ?? { path: freePath(posix.normalize(path), others), content };
    const result = await tryTestFile(commands.runner(), test, others);
    if (result.verdict === 'failed')
      return { kind: 'confirmed', test, message: trimMiddle(result.message, MAX_MESSAGE_LENGTH) };
    if (result.verdict === 'passed') verdict = { kind: 'eliminated' };
    else if (verdict.kind === 'undecided') verdict = { kind: 'undecided', reason: result.reason };
  }
  return verdict;
}

async function experiment(diagnosis: Diagnosis, hypothesis: Hypothesis): Promise<void> {
  const { session, caller, prompts, team } = diagnosis;
  const { id, title, notes, tests, verdict } = hypothesis;
  const prompt = prompts.render('experiment', {
    ...caseMaterial(diagnosis),
    hypothesis: fenced(`${title}\n\n${notes}`, 'markdown'),
    earlier: tests.map(({ path, content }) => fenced(`${path}\n\n${content}`)).join('\n\n'),
    problem: fenced(verdict?.kind === 'undecided' ? verdict.reason : ''),
  });
  try {
    const { reply } = await caller.ask({ step: 'experiment', agent: agentFor(team, 'experiment'), turn: id, prompt });
    if (reply.test) update(hypothesis, { tests: [reply.test], verdict: undefined });
    else session.notice('info', `No test can decide ${id}: ${reply.reason}`);
  } catch (error) {
    if (!(error instanceof AgentFailed)) throw error;
    session.notice('warning', `No test for ${id}: ${error.message}`);
  }
  hypothesis.hadExperiment = true;
  saveHypotheses(diagnosis);
}
