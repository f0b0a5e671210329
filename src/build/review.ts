import { describeFinding } from '../gates/finding.ts';
import { testLabel } from '../gates/results/test-names.ts';
import type { ReviewState } from '../reviewers/loop.ts';
import { describeChange, probeInstructions } from '../reviewers/material.ts';
import { runProbes } from '../reviewers/probes.ts';
import { askReviewers, type Round, reportRound } from '../reviewers/round.ts';
import { runScenarios, type TriedScenario } from '../reviewers/scenarios.ts';
import { editTree } from '../system/git/trees.ts';
import { bullets, fenced } from '../system/markdown.ts';
import { withoutProbes } from './probe-files.ts';
import { renderRulings, specFor } from './prompt.ts';
import { showPage } from './show-page.ts';
import { type BuildState, requiredTests } from './state.ts';
import type { Context, Observation } from './types.ts';

/** One round of review of the accepted tree. */
export async function review(context: Context, state: BuildState): Promise<Observation> {
  const { workspace, commands, prompts, job } = context;
  await commands.provide();
  const page = job.isWholeWork ? await showPage(commands, prompts) : undefined;
  const material = {
    page: page?.text ?? '',
    spec: specFor(job),
    whole: job.isWholeWork ? prompts.render('review-whole') : '',
    context: fenced(job.context, 'markdown'),
    brief: fenced(job.brief, 'markdown'),
    diff: await describeChange(workspace.git, state.base, state.tree),
    tests: fenced(bullets(requiredTests(state).map(testLabel))),
    doubts: fenced(bullets((state.accepted?.doubts ?? []).map(describeFinding))),
    rulings: fenced(renderRulings(state)),
    probes: probeInstructions(prompts, commands.description),
  };
  const render = async (earlier: string) => prompts.render(job.reviewStep, { ...material, earlier });
  return {
    kind: 'reviewed',
    panel: await askReviewers(context, { ...roundOf(context, state), files: () => page?.files }, render),
  };
}

export async function probe(context: Context, state: BuildState): Promise<Observation> {
  const round = roundOf(context, state);
  const offered = state.scenarios ? undefined : await context.scenarios?.();
  let probed = { ...(await probeWork(context, state, round.review)), scenarios: state.scenarios };
  if (offered) {
    const { workspace, commands, emit } = context;
    await workspace.restore(probed.tree);
    const { findings, tried, kept, files } = await runScenarios(commands, emit, offered, probed.findings);
    probed = {
      findings,
      kept: [...probed.kept, ...kept],
      tree: await editTree(workspace.git, probed.tree, [...files.failed, ...files.passed]),
      // One that passes is not frozen, so that the builder can fit it to the project's linter.
      frozen: await editTree(workspace.git, probed.frozen, files.failed),
      scenarios: tried,
    };
  }
  reportRound(context.emit, round, probed.findings);
  return { kind: 'probed', ...probed };
}

/** Runs the reviewers' probes on the work. Those that fail join the frozen tests. */
export async function probeWork({ workspace, commands, emit }: Context, state: BuildState, round: ReviewState) {
  await workspace.moveTo(state.baseCommit, state.tree);
  const { findings, kept, files } = await runProbes(commands, emit, round);
  const { git } = workspace;
  return {
    findings,
    kept,
    tree: await editTree(git, state.tree, files),
    frozen: await editTree(git, state.frozen, files),
  };
}

/** Goes back to the last tree that passed, and drops the probes that it does not contain. */
export async function fallBack({ workspace: { git } }: Context, state: BuildState): Promise<Observation> {
  const tree = state.accepted?.tree ?? state.base;
  const held = await git.readObjects(state.probes.map(({ path }) => `${tree}:${path}`));
  const unmet = state.probes.filter((_, index) => !held[index]);
  const probes = state.probes.filter((kept) => !unmet.includes(kept));
  const files = new Set(state.scenarios ? await git.listFiles(tree) : []);
  const scenarios = state.scenarios?.map(
    (tried): TriedScenario =>
      tried.verdict === 'passed' && !files.has(tried.path)
        ? { ...tried, verdict: 'inconclusive', reason: 'It passes alone, and the gates refused the work with it.' }
        : tried,
  );
  return { kind: 'fell-back', tree, probes, scenarios, frozen: await withoutProbes(git, state.frozen, unmet) };
}

function roundOf({ job, limits, reviewLog: log }: Context, state: BuildState): Round {
  const { reviewStep: step, section, requirementIds } = job;
  return {
    step,
    section,
    review: state.review as ReviewState,
    thorough: limits.review.thorough,
    isSmall: job.kind === 'change',
    requirementIds,
    log,
  };
}
