import { realpathSync } from 'node:fs';
import { relative } from 'node:path';
import { agentFor } from '../../agents/team.ts';
import { announceCalls } from '../../runs/announce.ts';
import type { Finish, Invocation, Opening } from '../../runs/run.ts';
import { newRecord, type RunRecord } from '../../state/record.ts';
import { nothingToResume } from '../../state/runs.ts';
import { describeUsage } from '../../state/usage.ts';
import { EXIT, NeedsPerson, UsageError } from '../../system/errors.ts';
import { runInFolder } from '../folder-run.ts';
import { documentPaths, renderTasks, withoutTags, workCommand } from './documents.ts';
import { STAGE_WORK, write } from './stages.ts';
import { type ImproverData, type ImproverRun, STAGES } from './state.ts';

const GO_ON = 'Go on';

interface ImproverRequest {
  cwd: string;
  /** With none, it goes on with the last one. */
  idea?: string;
  fresh: boolean;
}

/** Turns a rough idea into a prompt for `work`. Without a request, it resumes. */
export function improvePrompt(invocation: Invocation, request?: ImproverRequest): Promise<number> {
  return runInFolder<ImproverData>(invocation, {
    kind: 'prompt',
    view: () => ({
      phases: STAGES,
      progress: ({ finished }) => ({ phase: STAGES[finished] ?? 'complete', sections: [] }),
    }),
    open: async (stored) => open(request?.fresh && request.idea ? undefined : stored(), request),
    announce(run) {
      const agents = STAGES.map((stage) => agentFor(run.team, `prompt-${stage}`));
      announceCalls(run, agents);
    },
    drive,
    summarize({ session: { data, record } }, { state }) {
      if (state !== 'complete') return undefined;
      const command = workCommand(data, realpathSync('.'));
      return `It took ${describeUsage(record.usage)}. Read the prompt and the commands, then run:\n\n${command}`;
    },
  });
}

/** The same idea again goes on where it paused. */
function open(stored: RunRecord<ImproverData> | undefined, request?: ImproverRequest): Opening<ImproverData> {
  const unfinished = stored?.state === 'complete' ? undefined : stored;
  const idea = withoutTags(request?.idea ?? '');
  if (stored && request?.idea === undefined) return { record: stored };
  if (!request) throw nothingToResume('prompt');
  if (idea === '')
    throw new UsageError('No idea was given, or it is empty.', 'Run `angry-ralph prompt "<rough idea>"`.');
  const { cwd } = request;
  if (unfinished?.data.idea === idea && unfinished.data.cwd === cwd) return { record: unfinished };
  const data = { cwd, idea, finished: 0, isUnseen: false, remarks: [], name: '', plan: '', draft: '' };
  return { record: newRecord('prompt', data) };
}

async function drive(run: ImproverRun): Promise<Finish> {
  const { session, workspace } = run;
  const { data } = session;
  workspace.exclude(documentPaths(data).folder);
  for (const stage of STAGES.slice(data.finished)) {
    await pauseForReview(run);
    session.emit({ type: 'phase_started', phase: stage });
    await STAGE_WORK[stage](run);
    data.finished += 1;
    data.isUnseen = stage === 'plan' || stage === 'critique';
    write(run, documentPaths(data).task, renderTasks(data));
    session.save();
    session.emit({ type: 'phase_finished', phase: stage });
  }
  const message = `The prompt is in ${relative(data.cwd, documentPaths(data).final)}.`;
  return { state: 'complete', exitCode: EXIT.done, message };
}

/** Asks the user at a terminal. Without one the run stops, and resuming it counts as "go on". */
async function pauseForReview({ session, questions, settings }: ImproverRun): Promise<void> {
  const { data } = session;
  const paths = documentPaths(data);
  const plan = relative(data.cwd, paths.plan);
  const draft = relative(data.cwd, paths.draft);
  const subject = data.draft ? `the draft in ${draft}, and its critique at the end of ${plan}` : `the plan in ${plan}`;
  const open = { question: `Review ${subject}. Edit as you like, or say what to change.`, options: [GO_ON] };
  const questionKey = `pause-${data.finished}`;
  const isPausing = data.isUnseen && !settings.auto;
  if (isPausing && !questions.person) {
    data.isUnseen = false;
    questions.leaveOpen(questionKey, open);
    throw new NeedsPerson(`Paused for your review of ${subject}.`, 'Edit as you like, then run `angry-ralph resume`.');
  }
  const [said] = isPausing ? await questions.ask(questionKey, [open]) : [questions.takeAnswer(questionKey, open)];
  if (said && said.answer !== GO_ON) data.remarks.push(said.answer);
  data.isUnseen = false;
}
