import { changedContracts } from '../../../plan/difference.ts';
import type { Section } from '../../../plan/plan.ts';
import { sectionNumber } from '../../../plan/plan.ts';
import { joinFindings } from '../../../reviewers/findings.ts';
import { newReview, type ReviewState } from '../../../reviewers/loop.ts';
import { minutesByRound, REVIEWS_FOLDER } from '../../../reviewers/minutes.ts';
import { update } from '../../../system/update.ts';
import { buildAndReview } from '../../cycle/approve.ts';
import { catchUp } from '../../cycle/catch-up.ts';
import { type Cycle, type Job, newCycle } from '../../cycle/cycle.ts';
import { landCycle } from '../../cycle/land.ts';
import { outcomeOf } from '../../cycle/outcome.ts';
import { renderBrief, renderContext } from '../documents/brief.ts';
import { showLoop } from '../documents/view.ts';
import { moveLane } from '../lanes.ts';
import { type Delivery, type Pipeline, planOf, type SectionState, specOf } from '../state.ts';

/** Red, green, gates, review, repair and one commit, from wherever the section stands. */
export async function buildSection(pipeline: Pipeline, section: SectionState, wasInterrupted: boolean): Promise<void> {
  const { session, workspace, worktree, settings, bench, data } = pipeline;
  // Interrupted work goes on from its own base, where its stored calls still fit. Landing replays it anyway.
  await moveLane(pipeline, wasInterrupted && !section.cycle?.isCommitting ? section.cycle?.baseCommit : undefined);
  const job = jobFor(pipeline, section);
  const earlier = section.delivery && session.attachments.get(section.delivery);
  const covers = earlier ? earlier.covers.filter(({ contract }) => !job.changedContracts?.includes(contract)) : [];
  section.cycle ??= { ...newCycle(job.kind, workspace), covers };
  const cycle: Cycle = { run: pipeline, bench, job, state: section.cycle };
  const caughtUp = await catchUp(cycle);
  if (!section.review || caughtUp === 'restarted')
    section.review = newReview(section.review?.round ?? section.reviewRounds);
  const { review } = section;
  session.save();

  const subject = subjectOf(pipeline, section, job);
  let commit = typeof caughtUp === 'object' ? caughtUp.commit : null;
  if (!commit) {
    const { suite } = await bench.baseline(cycle.state.red);
    // So that the builder can run the tests. A failure shows again when its work is judged.
    if (worktree && suite.length > 0 && !workspace.isLent) await bench.install(section.id);
    const minutes = minutesByRound(session, `${REVIEWS_FOLDER}/sections/${section.id}`);
    await buildAndReview(cycle, {
      step: 'review-section',
      state: review,
      maxRounds: settings.maxSectionReviewIterations,
      ...minutes,
    });
    commit = await landCycle(cycle, subject, review);
  }

  const delivery = await describeDelivery(cycle, review, earlier);
  if (commit) data.commits.push({ commit, subject });
  else session.notice('info', `${section.id} needed no change, so nothing was committed.`);
  data.branch = (worktree?.trunk ?? workspace.head).branch;
  update(section, {
    status: 'done',
    commit: commit ?? section.commit,
    delivery: session.attachments.put(delivery),
    reviewRounds: review.round,
    cycle: undefined,
    review: undefined,
    isRebuild: undefined,
  });
}

function jobFor(pipeline: Pipeline, state: SectionState): Job {
  const { sections } = planOf(pipeline);
  const index = sections.findIndex(({ name }) => name === state.name);
  const { kind, contracts, files } = sections[index] as Section;
  const before = state.isRebuild && state.builtAs ? pipeline.session.attachments.get(state.builtAs.plan) : undefined;
  const built = before?.sections.find(({ name }) => name === state.name)?.contracts ?? [];
  return {
    label: state.id,
    section: state.id,
    kind,
    context: () => renderContext(pipeline),
    brief: renderBrief(pipeline, state),
    spec: () => specOf(pipeline),
    contracts: contracts.map(({ name }) => name),
    files,
    isRebuild: state.isRebuild,
    changedContracts: changedContracts(built, contracts),
    mustLeaveTestCommand: sections[index + 1]?.kind === 'feature',
    onPrompt: (iteration, prompt) =>
      showLoop(pipeline.session, { active: true, phase: 'execute', iteration, current_section: state.id }, prompt),
  };
}

function subjectOf({ settings }: Pipeline, { id, name }: SectionState, { kind }: Job): string {
  const values: Record<string, string> = {
    section: id,
    number: sectionNumber(id),
    name,
    type: kind === 'chore' ? 'chore' : 'feat',
  };
  return settings.commitMessage.replace(/\{(\w+)\}/g, (whole, key: string) => values[key] ?? whole);
}

async function describeDelivery(
  { run, state }: Cycle,
  { findings }: ReviewState,
  earlier?: Delivery,
): Promise<Delivery> {
  const changes = await run.workspace.git.changes(state.base, state.tree);
  const files = new Set([...(earlier?.files ?? []), ...changes.filter(({ after }) => after).map(({ path }) => path)]);
  return {
    ...outcomeOf(state, earlier),
    summary: state.summary,
    files: [...files],
    covers: state.covers,
    findings: joinFindings(earlier?.findings, findings),
  };
}
