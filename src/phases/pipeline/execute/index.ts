import { AgentFailed } from '../../../agents/calls/caller.ts';
import { answerFileOf } from '../../../state/answer-file.ts';
import { Unanswered } from '../../../state/questions.ts';
import { NeedsPerson, Rejected, type Stop } from '../../../system/errors.ts';
import { bullets } from '../../../system/markdown.ts';
import { listed, oneLine, plural } from '../../../system/text.ts';
import { update } from '../../../system/update.ts';
import { UserFileInTheWay } from '../../../system/workspace/incident.ts';
import { grantMore } from '../../cycle/approve.ts';
import { Blocked, GaveUp } from '../../cycle/cycle.ts';
import { moveLane } from '../lanes.ts';
import { saveIndex } from '../split.ts';
import type { Pipeline, SectionState } from '../state.ts';
import { workThrough } from './queue.ts';
import { buildSection } from './section.ts';

/** Builds each section whose dependencies have landed. One that does not land stops only those that depend on it. */
export async function execute(pipeline: Pipeline): Promise<'outdated' | undefined> {
  const { session, workspace, data } = pipeline;
  announceCommands(pipeline);
  if (data.isExhausted) tryAgain(pipeline);
  for (const section of data.sections.filter(({ status }) => status === 'blocked')) section.status = 'pending';
  await moveLane(pipeline);
  data.baseTree ??= workspace.headTree;

  let agentFailures = 0;
  const ending = await workThrough(pipeline, async (section, slot) => {
    const wasInterrupted = section.status === 'running';
    update(section, { status: 'running', reason: undefined, slot: pipeline.laneAt && slot });
    session.emit({ type: 'section_started', section: section.id });
    const lane = (await pipeline.laneAt?.(slot)) ?? pipeline;
    try {
      await buildSection(lane, section, wasInterrupted);
      agentFailures = 0;
    } catch (error) {
      // An agent that fails on one section may do another; one that fails on two in a row is broken.
      if (error instanceof AgentFailed && ++agentFailures > 1) {
        data.isExhausted = true;
        throw error;
      }
      await putDown(lane, section, error);
    }
    session.save();
    saveIndex(pipeline);
    const { id, status, commit, reason } = section;
    session.emit({ type: 'section_finished', section: id, status, commit, reason });
  });

  if (ending) return ending;

  const unfinished = data.sections.filter(({ status }) => status !== 'done');
  data.isExhausted = unfinished.length > 0;
  if (data.isExhausted) throw explain(unfinished, session.record.openQuestions.length > 0);
  return undefined;
}

async function putDown({ session, workspace }: Pipeline, section: SectionState, error: unknown): Promise<void> {
  if (error instanceof GaveUp) section.status = error.bySkipping ? 'skipped' : 'failed';
  else if (error instanceof AgentFailed) section.status = 'failed';
  else if (error instanceof Blocked || error instanceof Unanswered || error instanceof UserFileInTheWay)
    section.status = 'blocked';
  else throw error;
  section.reason = reasonOf(section, error);
  session.save();
  const savedAt = await workspace.setAside(section.id);
  if (savedAt) session.notice('info', `The work on ${section.id} so far is kept. See it with: git show ${savedAt}`);
}

/** Always shown beside the section's id, with which its questions begin too. */
function reasonOf({ id }: SectionState, error: Error): string {
  if (error instanceof Unanswered) return error.questions.map(({ text }) => text.replace(`${id}: `, '')).join(' ');
  return error instanceof UserFileInTheWay ? `${error.message} ${error.remedy}` : error.message;
}

function tryAgain({ session, data }: Pipeline): void {
  data.isExhausted = false;
  session.record.epoch += 1;
  for (const section of data.sections.filter(({ status }) => status === 'failed' || status === 'skipped')) {
    section.status = 'pending';
    grantMore(section.cycle, section.review);
  }
}

/** The plan's commands are the one thing from a model that reaches a shell, so they are shown before they run. */
function announceCommands({ session, bench, data }: Pipeline): void {
  bench.requireCommands('no section can be judged without one');
  session.notice('info', `Test command: ${bench.description}`);
  if (bench.setup) session.notice('info', `Setup command: ${bench.setup}`);
  session.emit({
    type: 'sections_planned',
    sections: data.sections.map(({ id, status, commit }) => ({ id, status, commit })),
  });
}

function explain(unfinished: readonly SectionState[], hasQuestions: boolean): Stop {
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
    `${hasQuestions ? `Answer in ${answerFileOf('pipeline')}, or remove` : 'Remove'} the cause, then run \`angry-ralph resume\`.`,
  );
}
