import type { Prompts } from '../../agents/prompts.ts';
import type { FindingDecision } from '../../agents/replies/index.ts';
import { describeFinding } from '../../gates/finding.ts';
import { testLabel } from '../../gates/results/test-names.ts';
import { type Finding, renderFindings } from '../../reviewers/findings.ts';
import type { Mended, ReviewState } from '../../reviewers/loop.ts';
import type { Panel } from '../../reviewers/panel.ts';
import { applyProbes, failingFiles, runProbes } from '../../reviewers/probes.ts';
import type { Git } from '../../system/git/git.ts';
import { diffText } from '../../system/git/trees.ts';
import { bullets, fenced } from '../../system/markdown.ts';
import { isLockFile } from '../../system/paths.ts';
import { update } from '../../system/update.ts';
import type { TestBench } from '../bench/index.ts';
import { type Cycle, type CycleState, enterStep, GaveUp, grantMoreTries, judgeAgain } from './cycle.ts';
import { driveCycle } from './drive.ts';
import { withFiles, withoutProbes } from './kept-probes.ts';
import { renderRulings, requiredTests } from './prompt.ts';

const MAX_DIFF_LENGTH = 300_000;

/** The change for a reviewer: whole files' diffs while they fit, and the names of the rest. */
export async function describeChange(git: Git, from: string, to: string): Promise<string> {
  const shown: string[] = [];
  const leftOut: string[] = [];
  let room = MAX_DIFF_LENGTH;
  for (const diff of (await diffText(git, from, to, ['--find-renames'])).toString().split(/^(?=diff --git )/m)) {
    const path = /^diff --git .* "?b\/(.*?)"?$/m.exec(diff)?.[1] ?? '';
    if (isLockFile(path) || diff.length > room) leftOut.push(path);
    else {
      shown.push(diff);
      room -= diff.length;
    }
  }
  const rest =
    leftOut.length > 0 ? `Also changed, and left out here; read them in the workspace:\n${bullets(leftOut)}` : '';
  return fenced(shown.join('') + rest, 'diff');
}

/** The parts of a code review's prompt that come from the cycle. */
export async function reviewMaterial({ run, bench, job, state }: Cycle) {
  const tree = state.accepted?.tree ?? state.tree;
  await run.workspace.show(tree);
  return {
    context: fenced(job.context(), 'markdown'),
    brief: fenced(job.brief, 'markdown'),
    diff: await describeChange(run.workspace.git, state.base, tree),
    tests: fenced(bullets(requiredTests(state).map(testLabel))),
    doubts: fenced(bullets((state.accepted?.doubts ?? []).map(describeFinding))),
    rulings: fenced(renderRulings(state)),
    probes: probeInstructions(run.prompts, bench),
  };
}

export function probeInstructions(prompts: Prompts, bench: TestBench): string {
  return prompts.render('probes', { test_command: fenced(bench.description, 'sh') });
}

/** Runs the reviewers' probes on the work. Those that fail join the frozen tests. */
export async function probeCycle({ run, bench, job, state }: Cycle, review: ReviewState, panel: Panel): Promise<void> {
  const { session, workspace } = run;
  await workspace.show(state.tree);
  const judged = await runProbes(session, { workspace, bench, section: job.section }, panel, review.findings);
  const anchor = await withFiles(workspace, state.anchor, failingFiles(judged));
  const tree = await withFiles(workspace, state.tree, failingFiles(judged));
  update(state, { anchor, tree, probes: [...state.probes, ...applyProbes(review.findings, panel, judged)] });
}

/** One `repair` step, through the gates. Undefined where the tries ran out; the last accepted tree still stands. */
export async function repairCycle(cycle: Cycle, id: number, findings: readonly Finding[]): Promise<Mended | undefined> {
  const { run, job, state } = cycle;
  if (state.repair?.id !== id) {
    const from = state.accepted?.tree ?? state.base;
    state.repair = {
      id,
      ids: findings.map((finding) => finding.id),
      findings: renderFindings(findings),
      from,
      decisions: [],
    };
    // A test that was being rewritten when the tries ran out still has to be.
    if (state.shelved) grantMoreTries(state);
    else enterStep(state, 'repair');
    run.session.save();
  }
  try {
    await driveCycle(cycle);
  } catch (error) {
    if (!(error instanceof GaveUp)) throw error;
    run.session.notice('warning', `${job.label}: the repair was given up. ${error.message}`);
  }
  const rulings = findings.flatMap((finding) => releaseFromProbes(state, finding) ?? []);
  if (state.step !== 'accepted') return undefined;
  return { changed: state.tree !== state.repair.from, decisions: [...state.repair.decisions, ...rulings] };
}

/** A finding whose probes were all found wrong falls with them. If other tests in them failed, it is an opinion again. */
function releaseFromProbes({ probes, disputes }: CycleState, finding: Finding): FindingDecision | undefined {
  const ruling = disputes.findLast(({ probe }) => probe?.findings.includes(finding.id));
  if (!finding.probe || !ruling || probes.some((probe) => probe.finding === finding.id)) return undefined;
  finding.probe = undefined;
  if (!ruling.probe?.hadOtherFailures) finding.status = 'closed';
  const reason = `Its probe was dropped, since ${ruling.judge} found "${ruling.test}" wrong: ${ruling.reason}`;
  return { finding: finding.id, action: 'dismissed', reason };
}

/** After a repair that was given up or overruled, what is committed is the last tree that passed. */
export async function fallBackToAccepted({ run: { workspace }, state }: Cycle): Promise<void> {
  const { accepted } = state;
  if (!accepted || (state.step === 'accepted' && state.tree === accepted.tree)) return;
  const held = await workspace.git.readObjects(state.probes.map(({ path }) => `${accepted.tree}:${path}`));
  const unmet = state.probes.filter((_, index) => !held[index]);
  const anchor = await withoutProbes(workspace, state.anchor, unmet);
  const probes = state.probes.filter((probe) => !unmet.includes(probe));
  enterStep(state, 'repair');
  update(state, { step: 'accepted', tree: accepted.tree, anchor, probes, shelved: undefined });
  if (accepted.isStale) judgeAgain(state, accepted.tree);
}
