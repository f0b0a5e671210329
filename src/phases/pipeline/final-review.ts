import { blockingFindings, type Finding, headlineOf, openFindings, renderFindings } from '../../reviewers/findings.ts';
import { grantMoreRounds, type Mended, newReview, runReviewLoop } from '../../reviewers/loop.ts';
import { minutesByReviewer, REVIEWS_FOLDER } from '../../reviewers/minutes.ts';
import { Rejected } from '../../system/errors.ts';
import { bullets, fenced, fillDocument } from '../../system/markdown.ts';
import { plural } from '../../system/text.ts';
import { catchUp } from '../cycle/catch-up.ts';
import { describeChange, probeCycle, probeInstructions, repairCycle } from '../cycle/code-review.ts';
import { Blocked, type Cycle, type CycleState, GaveUp, newCycle } from '../cycle/cycle.ts';
import { waitForPerson } from '../cycle/drive.ts';
import { withProbes } from '../cycle/kept-probes.ts';
import { landCycle } from '../cycle/land.ts';
import { outcomeOf } from '../cycle/outcome.ts';
import { fixSubject } from '../cycle/subject.ts';
import { renderContext } from './documents/brief.ts';
import { listOpenFindings, renderSummary } from './documents/summary.ts';
import { moveLane } from './lanes.ts';
import { type Pipeline, planOf, specOf } from './state.ts';

const FINAL_FOLDER = `${REVIEWS_FOLDER}/final`;

/** The whole work against the whole spec: review, mend, test, commit and review again. */
export async function finalReview(pipeline: Pipeline): Promise<void> {
  const { session, workspace, settings, data } = pipeline;
  const { final } = data;
  await moveLane(pipeline);
  if (final.reviewedTree !== undefined) await reviewAgain(pipeline);

  await runReviewLoop(pipeline, {
    step: 'review-final',
    state: final.review,
    maxRounds: settings.maxReviewIterations,
    ...minutesByReviewer(session, (round) => `${FINAL_FOLDER}/iteration-${round}`, FINAL_FOLDER),
    prompt: (earlier) => reviewPrompt(pipeline, earlier),
    tryProbes: async (panel) => probeCycle((await openCycle(pipeline)).cycle, final.review, panel),
    mend: (id, findings) => mend(pipeline, id, findings),
  });
  await workspace.setAside('final-review');
  final.reviewedTree = workspace.headTree;

  const unresolved = listOpenFindings(pipeline).map(
    ({ where, findings }) => `## ${where}\n\n${renderFindings(findings)}`,
  );
  session.writeDocument(
    `${FINAL_FOLDER}/unresolved.md`,
    fillDocument('unresolved', { findings: unresolved.join('\n\n') || 'None.' }),
  );
  session.writeDocument(`${FINAL_FOLDER}/review-summary.md`, renderSummary(pipeline));
  const blocking = blockingFindings(final.review.findings);
  if (blocking.length === 0) return;
  throw new Rejected(
    `The final review left ${plural(blocking.length, 'critical finding')} open:\n${bullets(blocking.map(headlineOf))}`,
    `Read ${FINAL_FOLDER}/unresolved.md. \`angry-ralph resume\` repairs and reviews again, also after commits of your own.`,
  );
}

/** The review has ended once. What it left open is still owed: a commit of the user's does not wipe the slate. */
async function reviewAgain(pipeline: Pipeline): Promise<void> {
  const { workspace, data } = pipeline;
  const { final } = data;
  if (final.reviewedTree !== workspace.headTree) {
    const { round, mends, findings } = final.review;
    await restartCycle(pipeline, final.cycle);
    final.review = { ...newReview(round), mends, findings: openFindings(findings).length > 0 ? findings : [] };
  } else if (blockingFindings(final.review.findings).length > 0) grantMoreRounds(final.review);
  final.reviewedTree = undefined;
}

/** Starts the repair from HEAD, with the probes that `earlier` had yet to pass. */
async function restartCycle({ workspace, data }: Pipeline, earlier: CycleState | undefined): Promise<CycleState> {
  const { probes = [], anchor = workspace.headTree } = earlier ?? {};
  const tree = await withProbes(workspace, workspace.headTree, probes, anchor);
  data.final.cycle = { ...newCycle('repair', workspace), tree, anchor: tree, probes };
  return data.final.cycle;
}

async function reviewPrompt(pipeline: Pipeline, earlier: string): Promise<string> {
  const { workspace, prompts, bench, data } = pipeline;
  await workspace.show(workspace.headTree);
  const carried = listOpenFindings(pipeline).filter(
    ({ findings }) => !findings.some((finding) => openFindings(data.final.review.findings).includes(finding)),
  );
  return prompts.render('review-final', {
    spec: fenced(specOf(pipeline), 'markdown'),
    context: fenced(renderContext(pipeline), 'markdown'),
    requirements: fenced(bullets(planOf(pipeline).requirements.map(({ id, text }) => `${id}: ${text}`))),
    diff: await describeChange(workspace.git, data.baseTree ?? workspace.headTree, workspace.headTree),
    carried: fenced(
      bullets(
        carried.flatMap(({ where, findings }) => findings.map(({ title, detail }) => `${where}: ${title}\n${detail}`)),
      ),
    ),
    probes: probeInstructions(prompts, bench),
    earlier,
  });
}

async function mend(pipeline: Pipeline, id: number, findings: readonly Finding[]): Promise<Mended | undefined> {
  const { session, settings, data } = pipeline;
  const { cycle, landed } = await openCycle(pipeline);
  const subject = fixSubject(settings, `address final review findings (iteration ${data.final.review.round})`);
  try {
    const mended = await repairCycle(cycle, id, findings);
    if (!mended) return undefined;
    const commit = landed ?? (await landCycle(cycle, subject, data.final.review));
    if (commit) data.commits.push({ commit, subject });
    data.final.repairs.push(session.attachments.put(outcomeOf(cycle.state)));
    data.final.cycle = undefined;
    return mended;
  } catch (error) {
    if (error instanceof Blocked) throw waitForPerson(cycle, error);
    if (!(error instanceof GaveUp)) throw error;
    session.notice('warning', `${cycle.job.label} could not be committed. ${error.message}`);
    return undefined;
  }
}

async function openCycle(pipeline: Pipeline): Promise<{ cycle: Cycle; landed?: string }> {
  const { workspace, bench, data } = pipeline;
  data.final.cycle ??= newCycle('repair', workspace);
  const job = {
    label: 'The final repair',
    kind: 'repair' as const,
    context: () => renderContext(pipeline),
    brief: specOf(pipeline),
    spec: () => specOf(pipeline),
    contracts: [],
    files: [],
    frozenSince: data.baseTree,
  };
  const cycle = { run: pipeline, bench, job, state: data.final.cycle };
  const earlier = { ...cycle.state };
  const caughtUp = await catchUp(cycle);
  if (caughtUp === 'restarted') cycle.state = await restartCycle(pipeline, earlier);
  return { cycle, landed: typeof caughtUp === 'object' ? caughtUp.commit : undefined };
}
