import { outcomeOf } from '../../../build/outcome.ts';
import { type BuildState, newBuild } from '../../../build/state.ts';
import type { Job } from '../../../build/types.ts';
import { requirementIdsOf } from '../../../plan/assumptions.ts';
import { changedContracts } from '../../../plan/difference.ts';
import type { Section } from '../../../plan/plan.ts';
import { joinFindings } from '../../../reviewers/findings.ts';
import { newReview } from '../../../reviewers/loop.ts';
import { buildAndLand, rebaseOntoTip } from '../../../runs/landing.ts';
import { buildOn } from '../../../runs/remote-build.ts';
import { logByRound, REVIEWS_FOLDER } from '../../../runs/review-log.ts';
import { type NotLanded, Task } from '../../../runs/task.ts';
import type { Git } from '../../../system/git/git.ts';
import { update } from '../../../system/update.ts';
import type { Workspace } from '../../../workspace/workspace.ts';
import { renderBrief, renderContext } from '../documents/brief.ts';
import { showLoop } from '../documents/view.ts';
import { recordScenarios, scenariosOf } from '../examine.ts';
import { isOneReviewEnough } from '../final-review.ts';
import { type Delivery, type Pipeline, planOf, type SectionState, specOf } from '../state.ts';
import { describeSection } from './message.ts';

/** Builds a section from its current state, and lands it. Returns the reason if it does not land. */
export async function buildSection(
  pipeline: Pipeline,
  section: SectionState,
  workspace: Workspace,
  wasInterrupted: boolean,
): Promise<NotLanded | undefined> {
  const { session, branch, data } = pipeline;
  const job = jobFor(pipeline, section);
  const earlier = section.delivery && session.attachments.get(section.delivery);
  const task = await openSection(pipeline, section, workspace);
  task.unblock();
  // Interrupted work goes on from its own base, where its stored calls still fit. Landing rebases it anyway.
  const keepsBase = workspace.isHostWriting || (wasInterrupted && !task.state.isCommitting && !workspace.isCheckout);
  const rebased = keepsBase ? undefined : await rebaseOntoTip(task);
  if (rebased === 'conflict') await begin(task, section, earlier);
  const message = () => describeSection(pipeline, section, job, task.state);
  const result = typeof rebased === 'object' ? rebased : await buildAndLand(task, message);
  if (result.kind !== 'landed') return result;

  const { commit } = result;
  const delivery = await describeDelivery(branch.git, task.state, earlier);
  if (commit) data.commits.push({ commit, subject: message().subject });
  else session.notice('info', `${section.id} needed no change, so nothing was committed.`);
  data.branch = branch.name;
  recordScenarios(pipeline, task.state);
  data.final.isCovered =
    job.isWholeWork && task.state.review?.reviewers !== undefined && !task.state.hasChangedSinceReview;
  update(section, {
    status: 'done',
    commit: commit ?? section.commit,
    delivery: session.attachments.put(delivery),
    reviewRounds: task.state.review?.round ?? 0,
    build: undefined,
    isRebuild: undefined,
    wasTakenOut: undefined,
  });
  return undefined;
}

/** The section's task, begun on the branch's tip unless it is under way. */
export async function openSection(pipeline: Pipeline, section: SectionState, workspace: Workspace): Promise<Task> {
  const { session, commands } = pipeline;
  const workers = await pipeline.workers?.();
  const task = new Task(pipeline, {
    buildElsewhere: workers && buildOn(workers),
    workspace,
    commands,
    holder: section,
    scenarios: isOneReviewEnough(pipeline) ? () => scenariosOf(pipeline) : undefined,
    job: () => jobFor(pipeline, section),
    reviewLog: logByRound(pipeline, `${REVIEWS_FOLDER}/sections/${section.id}`),
    onPrompt: (iteration, prompt) =>
      showLoop(session, { active: true, phase: 'execute', iteration, current_section: section.id }, prompt),
  });
  if (!section.build) await begin(task, section, section.delivery && session.attachments.get(section.delivery));
  return task;
}

async function begin(task: Task, section: SectionState, earlier?: Delivery): Promise<void> {
  const { branch } = task.run;
  const { kind, changedContracts } = task.options.job();
  const tip = await branch.tip();
  const covers = earlier?.covers.filter(({ contract }) => !changedContracts?.includes(contract)) ?? [];
  const review = newReview(section.build?.review?.round ?? section.reviewRounds);
  await task.save({ ...newBuild(kind, tip, await branch.git.treeOf(tip)), covers, review });
}

function jobFor(pipeline: Pipeline, state: SectionState): Job {
  const { sections } = planOf(pipeline);
  const index = sections.findIndex(({ name }) => name === state.name);
  const { kind, type, scope, acceptance, contracts, files } = sections[index] as Section;
  const before = state.isRebuild && state.builtAs ? pipeline.session.attachments.get(state.builtAs.plan) : undefined;
  const built = before?.sections.find(({ name }) => name === state.name)?.contracts ?? [];
  return {
    label: state.id,
    section: state.id,
    kind,
    context: renderContext(pipeline),
    brief: renderBrief(pipeline, state),
    spec: specOf(pipeline),
    contracts: contracts.map(({ name }) => name),
    examples: contracts,
    intent: { type, text: [scope, ...acceptance].join('\n') },
    files,
    isRebuild: state.isRebuild,
    changedContracts: changedContracts(built, contracts),
    mustLeaveTestCommand: sections[index + 1]?.kind === 'feature',
    reviewStep: 'review-section',
    requirementIds: requirementIdsOf(planOf(pipeline)),
    isWholeWork: isOneReviewEnough(pipeline),
    mustStart: sections.length === 1,
  };
}

async function describeDelivery(git: Git, state: BuildState, earlier?: Delivery): Promise<Delivery> {
  const changes = await git.changes(state.base, state.tree);
  const files = new Set([...(earlier?.files ?? []), ...changes.filter(({ after }) => after).map(({ path }) => path)]);
  return {
    ...outcomeOf(state, earlier),
    summary: state.summary,
    files: [...files],
    covers: state.covers,
    findings: joinFindings(earlier?.findings, state.review?.findings),
  };
}
