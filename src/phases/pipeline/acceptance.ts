import { tryAgain } from '../../build/next.ts';
import { outcomeOf } from '../../build/outcome.ts';
import { checkStage, newBuild } from '../../build/state.ts';
import { fixSubject } from '../../land/subject.ts';
import { newReview } from '../../reviewers/loop.ts';
import { buildAndLand, rebaseOntoTip } from '../../runs/landing.ts';
import { Task } from '../../runs/task.ts';
import { Rejected } from '../../system/errors.ts';
import { recordScenarios, scenariosOf } from './examine.ts';
import { finalJob } from './final-job.ts';
import type { Pipeline } from './state.ts';

/**
 * Before the final review, the finished work must start and pass the scenarios. Any fixes that this takes land as one
 * commit, together with the valid scenarios.
 */
export async function accept(pipeline: Pipeline): Promise<void> {
  const { session, settings, workspace, branch, commands, data } = pipeline;
  const scenarios = await scenariosOf(pipeline);
  const mustStart = commands.settings.start !== undefined && !data.final.isCovered;
  if (!data.acceptance?.build && (data.final.build || (scenarios.length === 0 && !mustStart))) return;

  data.acceptance ??= { findings: [] };
  const { acceptance } = data;
  const task = new Task(pipeline, {
    workspace,
    commands,
    holder: acceptance,
    job: () => ({ ...finalJob(pipeline), label: 'The finished work', isUnreviewed: true }),
    scenarios: async () => scenarios,
  });
  const begin = async () => {
    const tip = await branch.tip();
    const state = newBuild('repair', tip, await branch.git.treeOf(tip));
    await task.save({
      ...state,
      stage: { ...checkStage('repair'), isForScenarios: true },
      review: { ...newReview(), stage: 'probe' },
    });
  };
  if (!acceptance.build) await begin();
  else if (acceptance.build.stage.kind === 'gave-up') await task.save(tryAgain(acceptance.build));
  task.unblock();
  const rebased = workspace.isHostWriting ? undefined : await rebaseOntoTip(task);
  if (rebased === 'conflict') await begin();

  const message = () => ({
    subject:
      task.state.turn > 0
        ? fixSubject(settings, 'correct what running the finished work showed')
        : fixSubject(settings, 'add scenarios from the spec', 'test'),
  });
  const result = typeof rebased === 'object' ? rebased : await buildAndLand(task, message);
  if (result.kind === 'gave-up') {
    const remedy = 'Run `angry-ralph resume` for more tries. You may first commit a fix of your own.';
    throw new Rejected(`The finished work is not accepted. ${result.reason}`, result.remedy ?? remedy);
  }
  if (result.kind !== 'landed') throw task.waitForPerson(result);

  const { state } = task;
  await workspace.moveTo(result.commit ?? state.baseCommit);
  if (result.commit) {
    data.commits.push({ commit: result.commit, subject: message().subject });
    data.final.repairs.push(session.attachments.put(outcomeOf(state)));
  }
  if (state.turn > 0) data.final.isCovered = false;
  recordScenarios(pipeline, state);
  data.acceptance = { findings: [...acceptance.findings, ...(state.review?.findings ?? [])] };
  session.save();
}

/** For the summary and the report: the app as the run leaves it. */
export async function recordPage({ session, commands, data }: Pipeline): Promise<void> {
  const { start } = commands.settings;
  data.app = start && { start };
  if (!data.app) return;
  const runner = commands.runner();
  await runner.install();
  const served = await runner.tryApp({ capturesPage: true });
  if (served.failure) throw new Rejected(served.failure.message, 'Fix it and commit, then run `angry-ralph resume`.');
  if (served.value?.problem) session.notice('warning', `There are no screenshots. ${served.value.problem}`);
  data.app.page = served.value && session.attachments.put(served.value);
}
