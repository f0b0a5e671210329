import { tryAgain } from '../../../build/next.ts';
import { followBranch } from '../../../runs/project.ts';
import type { NotLanded } from '../../../runs/task.ts';
import { Unanswered } from '../../../state/questions.ts';
import { NeedsPerson, Rejected, type Stop } from '../../../system/errors.ts';
import { bullets } from '../../../system/markdown.ts';
import { listed, oneLine, plural } from '../../../system/text.ts';
import { update } from '../../../system/update.ts';
import type { Workspace } from '../../../workspace/workspace.ts';
import { scenariosOf } from '../examine.ts';
import { saveIndex } from '../split.ts';
import type { Pipeline, SectionState } from '../state.ts';
import { runSectionQueue } from './queue.ts';
import { buildSection } from './section.ts';
import { provesTooLarge, splitTooLarge } from './too-large.ts';

/** Builds each section whose dependencies have landed. One that does not land stops only those that depend on it. */
export async function execute(pipeline: Pipeline): Promise<'outdated' | undefined> {
  const { session, workspace, workspaces, data } = pipeline;
  announceCommands(pipeline);
  session.emit({
    type: 'sections_planned',
    sections: data.sections.map(({ id, status, commit }) => ({ id, status, commit })),
  });
  if (data.isExhausted) reopenStopped(pipeline);
  for (const section of data.sections.filter(({ status }) => status === 'blocked')) section.status = 'pending';
  await followBranch(pipeline);
  if (!data.baseTree) await pipeline.commands.warnOfSkippedScenarios();
  data.baseTree ??= workspace.commitTree;

  // An error from the examiner recurs, and is handled, when its scenarios are needed.
  const examining = scenariosOf(pipeline).catch(() => undefined);
  if (workspace.isCheckout) await examining;

  let agentFailures = 0;
  const ending = await runSectionQueue(pipeline, async (section, slot) => {
    const wasInterrupted = section.status === 'running';
    update(section, { status: 'running', reason: undefined, slot });
    session.emit({ type: 'section_started', section: section.id });
    const own = await workspaces.at(pipeline.workers ? 1 : slot);
    const notLanded = await buildSection(pipeline, section, own, wasInterrupted).catch((error) =>
      asNotLanded(section, error),
    );
    section.isTooLarge = (notLanded && provesTooLarge(pipeline, section, notLanded)) || undefined;
    const hasAgentFailed = notLanded?.kind === 'gave-up' && notLanded.cause === 'agent' && !section.isTooLarge;
    if (!notLanded) agentFailures = 0;
    if (hasAgentFailed) agentFailures += 1;
    // An agent that fails on one section may manage another; one that fails on two in a row is broken.
    if (hasAgentFailed && agentFailures > 1) {
      data.isExhausted = true;
      throw new Rejected(notLanded.reason, notLanded.remedy ?? '');
    }
    if (notLanded) await recordNotLanded(pipeline, section, own, notLanded);
    session.save();
    saveIndex(pipeline);
    const { id, status, commit, reason } = section;
    session.emit({ type: 'section_finished', section: id, status, commit, reason });
  }).finally(() => examining);

  if (ending) return ending;
  if (await splitTooLarge(pipeline)) return 'outdated';

  const unfinished = data.sections.filter(({ status }) => status !== 'done');
  data.isExhausted = unfinished.length > 0;
  if (data.isExhausted)
    throw explain(unfinished, session.record.openQuestions.length > 0 ? pipeline.questions.file : undefined);
  return undefined;
}

async function recordNotLanded(
  { session, settings }: Pipeline,
  section: SectionState,
  workspace: Workspace,
  notLanded: NotLanded,
) {
  if (notLanded.kind !== 'gave-up') section.status = 'blocked';
  else section.status = notLanded.cause === 'agent' || settings.auto ? 'failed' : 'skipped';
  section.reason = notLanded.reason;
  session.save();
  const { tree, base, baseCommit } = section.build ?? {};
  if (tree && tree !== base) {
    const ref = await workspace.options.saved.saveTree(section.id, tree, baseCommit ?? null);
    session.notice('info', `The work on ${section.id} so far is kept. See it with: git show ${ref}`);
  }
  if (!settings.remote) await workspace.restore(workspace.commitTree);
}

/** A question that waits in the answer file stops only its own section. */
function asNotLanded({ id }: SectionState, error: unknown): NotLanded {
  if (!(error instanceof Unanswered)) throw error;
  return { kind: 'blocked', reason: error.questions.map(({ text }) => text.replace(`${id}: `, '')).join(' ') };
}

function reopenStopped({ session, data }: Pipeline): void {
  data.isExhausted = false;
  session.record.epoch += 1;
  for (const section of data.sections.filter(({ status }) => status === 'failed' || status === 'skipped')) {
    section.status = 'pending';
    section.build &&= tryAgain(section.build);
  }
}

/** The plan's commands are the one thing from a model that reaches a shell, so they are shown before they run. */
export function announceCommands({ session, commands }: Pipeline): void {
  const { setup, plannedChecks = [], start } = commands.settings;
  commands.require('no section can be judged without one');
  session.notice('info', `Test command: ${commands.description}`);
  if (setup) session.notice('info', `Setup command: ${setup}`);
  for (const check of plannedChecks) session.notice('info', `Check: ${check}`);
  if (start) session.notice('info', `Start command: ${start.command}`);
}

function explain(unfinished: readonly SectionState[], answerFile?: string): Stop {
  const stopped = unfinished.filter(({ status }) => status !== 'pending');
  const heldUp = unfinished.filter(({ status }) => status === 'pending').map(({ id }) => id);
  const lines = stopped.map(({ id, status, reason = '' }) => `${id}, ${status}: ${oneLine(reason, 1000)}`);
  if (heldUp.length > 0) lines.push(`Not started, since they depend on those: ${listed(heldUp, 10)}`);
  const message = `${plural(unfinished.length, 'section')} did not land.\n${bullets(lines)}`;
  if (!stopped.some(({ status }) => status === 'blocked')) {
    return new Rejected(
      message,
      'Run `angry-ralph resume` for more tries. You may first edit the plan, or choose another --builder.',
    );
  }
  return new NeedsPerson(
    message,
    `${answerFile ? `Answer in ${answerFile}, or remove` : 'Remove'} the cause, then run \`angry-ralph resume\`.`,
  );
}
