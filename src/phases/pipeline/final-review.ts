import { isDeepStrictEqual } from 'node:util';
import type { AttachedFile } from '../../agents/port.ts';
import { outcomeOf } from '../../build/outcome.ts';
import { withProbes } from '../../build/probe-files.ts';
import { repairOf, startRepair } from '../../build/repair.ts';
import { probeWork } from '../../build/review.ts';
import { showPage } from '../../build/show-page.ts';
import { type BuildState, newBuild } from '../../build/state.ts';
import { writeBody } from '../../land/body.ts';
import { fixSubject } from '../../land/subject.ts';
import { requirementIdsOf } from '../../plan/assumptions.ts';
import { blockingFindings, type Finding, headlineOf, openFindings, renderFindings } from '../../reviewers/findings.ts';
import { newReview, type Repair, withMoreRounds } from '../../reviewers/loop.ts';
import { describeChange, probeInstructions } from '../../reviewers/material.ts';
import { panelFor } from '../../reviewers/panel.ts';
import { buildAndLand, type Landed, rebaseOntoTip } from '../../runs/landing.ts';
import { withNotices } from '../../runs/lifecycle.ts';
import { followBranch } from '../../runs/project.ts';
import { logByReviewer, REVIEWS_FOLDER } from '../../runs/review-log.ts';
import { runReviewLoop } from '../../runs/review-loop.ts';
import { Task } from '../../runs/task.ts';
import { Rejected } from '../../system/errors.ts';
import { bullets, fenced, fillDocument } from '../../system/markdown.ts';
import { plural } from '../../system/text.ts';
import { accept, recordPage } from './acceptance.ts';
import { renderContext } from './documents/brief.ts';
import { listOpenFindings, renderSummary } from './documents/summary.ts';
import { forgetRemovedScenarios } from './examine.ts';
import { finalJob } from './final-job.ts';
import { type Pipeline, planOf, specOf } from './state.ts';

const FINAL_FOLDER = `${REVIEWS_FOLDER}/final`;
const UNRESOLVED_FILE = `${FINAL_FOLDER}/unresolved.md`;

/** The whole work against the whole spec: review, repair, test, commit and review again. */
export async function finalReview(pipeline: Pipeline): Promise<void> {
  const { session, workspace, data } = pipeline;
  const { final } = data;
  await followBranch(pipeline);
  await accept(pipeline);
  let screenshots: AttachedFile[] | undefined;
  const isCovered = final.isCovered && isOneReviewEnough(pipeline);
  if (!isCovered && final.reviewedTree !== undefined) await reviewAgain(pipeline);

  if (isCovered)
    session.notice('info', 'The review of the only section had the whole spec, and stands as the final review.');
  else
    await runReviewLoop(pipeline, {
      step: 'review-final',
      review: final.review,
      requirementIds: requirementIdsOf(planOf(pipeline)),
      log: logByReviewer(pipeline, (round) => `${FINAL_FOLDER}/iteration-${round}`, FINAL_FOLDER),
      async prompt(earlier) {
        await followBranch(pipeline);
        const runner = pipeline.commands.runner();
        await (runner.settings.start ? runner.install() : runner.provide());
        const page = await showPage(runner, pipeline.prompts);
        screenshots = page?.files;
        return reviewPrompt(pipeline, { earlier, page: page?.text ?? '' });
      },
      files: () => screenshots,
      probe: () => probe(pipeline),
      repair: () => repair(pipeline),
    });
  await workspace.restore(workspace.commitTree);
  await recordPage(pipeline);
  await forgetRemovedScenarios(pipeline);
  final.reviewedTree = workspace.commitTree;
  final.isCovered = undefined;

  const unresolved = listOpenFindings(pipeline).map(
    ({ where, findings }) => `## ${where}\n\n${renderFindings(findings)}`,
  );
  session.writeDocument(UNRESOLVED_FILE, fillDocument('unresolved', { findings: unresolved.join('\n\n') || 'None.' }));
  session.writeDocument(`${FINAL_FOLDER}/review-summary.md`, withNotices(session, renderSummary(pipeline)) ?? '');
  const blocking = blockingFindings(final.review.findings);
  if (blocking.length === 0) return;
  throw new Rejected(
    `The final review left ${plural(blocking.length, 'critical finding')} open:\n${bullets(blocking.map(headlineOf))}`,
    `Read ${session.documents.placeOf(UNRESOLVED_FILE)}. \`angry-ralph resume\` repairs and reviews again, also after commits of your own.`,
  );
}

/** Whether the only section's review can stand as the final one: same reviewers, and no final review so far. */
export function isOneReviewEnough({
  session: { data },
  settings,
  team,
}: Pick<Pipeline, 'session' | 'settings' | 'team'>) {
  const hasSamePanel = isDeepStrictEqual(panelFor(team, 'review-section'), panelFor(team, 'review-final'));
  return !settings.thorough && data.sections.length === 1 && data.final.review.round === 0 && hasSamePanel;
}

/** Reopens a finished review. Its open findings stay open, even after the user has made commits. */
async function reviewAgain(pipeline: Pipeline): Promise<void> {
  const { workspace, data } = pipeline;
  const { final } = data;
  if (final.reviewedTree !== workspace.commitTree) {
    const { round, repairs, findings } = final.review;
    final.build = await beginRepair(pipeline);
    final.review = { ...newReview(round), repairs, findings: openFindings(findings).length > 0 ? findings : [] };
  } else if (blockingFindings(final.review.findings).length > 0) final.review = withMoreRounds(final.review);
  final.reviewedTree = undefined;
}

/** Starts a repair at the branch's tip, with the probes that an earlier repair had yet to pass. */
async function beginRepair({ workspace, branch, data }: Pipeline): Promise<BuildState> {
  const tip = await branch.tip();
  const base = await branch.git.treeOf(tip);
  const { probes = [], frozen = base } = data.final.build ?? {};
  const tree = await withProbes(branch.git, base, probes, frozen);
  await workspace.options.pins.add(tree);
  return { ...newBuild('repair', tip, base), tree, frozen: tree, probes };
}

async function reviewPrompt(pipeline: Pipeline, material: { earlier: string; page: string }): Promise<string> {
  const { workspace, prompts, commands, data } = pipeline;
  const carried = listOpenFindings(pipeline).filter(
    ({ findings }) => !findings.some((finding) => openFindings(data.final.review.findings).includes(finding)),
  );
  return prompts.render('review-final', {
    spec: fenced(specOf(pipeline), 'markdown'),
    context: fenced(renderContext(pipeline), 'markdown'),
    requirements: fenced(bullets(planOf(pipeline).requirements.map(({ id, text }) => `${id}: ${text}`))),
    diff: await describeChange(workspace.git, data.baseTree ?? workspace.commitTree, workspace.commitTree),
    carried: fenced(
      bullets(
        carried.flatMap(({ where, findings }) => findings.map(({ title, detail }) => `${where}: ${title}\n${detail}`)),
      ),
    ),
    probes: probeInstructions(prompts, commands.description),
    ...material,
  });
}

async function probe(pipeline: Pipeline): Promise<Finding[]> {
  const { workspace, data } = pipeline;
  if (!data.final.review.panel?.reviews.some(({ reply }) => reply.probes.length > 0)) return data.final.review.findings;
  const { task } = await openRepair(pipeline);
  const { findings, kept, tree, frozen } = await probeWork(task.context, task.state, data.final.review);
  await workspace.options.pins.add(tree, frozen);
  // Not saved here: it must be stored together with the findings.
  data.final.build = { ...task.state, tree, frozen, probes: [...task.state.probes, ...kept] };
  return findings;
}

async function repair(pipeline: Pipeline): Promise<Repair> {
  const { session, workspace, settings, data } = pipeline;
  const { review } = data.final;
  const { task, landed } = await openRepair(pipeline);
  if (task.state.repair?.id !== review.repairs + 1) await task.save(startRepair(task.state, review));
  const subject = fixSubject(settings, `address final review findings (iteration ${review.round})`);
  const titles = review.findings.filter(({ id }) => task.state.repair?.ids.includes(id)).map(({ title }) => title);
  const body = writeBody(titles.length > 0 ? `The review of the whole work found:\n${bullets(titles)}` : '');
  const result = landed ?? (await buildAndLand(task, () => ({ subject, body, reviewers: review.reviewers })));
  const { state } = task;
  if (result.kind === 'gave-up') {
    if (result.cause === 'agent') throw new Rejected(result.reason, result.remedy ?? '');
    session.notice('warning', `The final repair could not be committed. ${result.reason}`);
    return repairOf(state, review, false);
  }
  if (result.kind !== 'landed') throw task.waitForPerson(result);
  await workspace.moveTo(result.commit ?? state.baseCommit);
  if (result.commit) data.commits.push({ commit: result.commit, subject });
  data.final.repairs.push(session.attachments.put(outcomeOf(state)));
  data.final.build = undefined;
  return repairOf(state, review, true);
}

async function openRepair(pipeline: Pipeline): Promise<{ task: Task; landed?: Landed }> {
  const { workspace, commands, data } = pipeline;
  const task = new Task(pipeline, { workspace, commands, holder: data.final, job: () => finalJob(pipeline) });
  data.final.build ??= await beginRepair(pipeline);
  task.unblock();
  const rebased = workspace.isHostWriting ? undefined : await rebaseOntoTip(task);
  if (rebased === 'conflict') await task.save(await beginRepair(pipeline));
  return { task, landed: typeof rebased === 'object' ? rebased : undefined };
}
