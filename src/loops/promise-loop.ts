import { agentFor } from '../agents/team.ts';
import { announceCalls } from '../runs/announce.ts';
import type { Invocation, Opening } from '../runs/run.ts';
import type { Settings } from '../runs/settings.ts';
import { newRecord, type RunRecord } from '../state/record.ts';
import { nothingToResume } from '../state/runs.ts';
import { describeUsage } from '../state/usage.ts';
import { plural, trimMiddle } from '../system/text.ts';
import { LOOP_DEFAULTS } from './defaults.ts';
import {
  describeLimits,
  driveIterations,
  type Iteration,
  type Iterations,
  iterationView,
  type Limits,
  noIterations,
  type Verdict,
} from './driver.ts';
import { type FolderRun, runInFolder } from './folder-run.ts';
import { givesPromise, promiseInstructions, promiseTag } from './promise.ts';
import { noticeBareFileName, readAgain, type Source } from './source.ts';
import { failed, nameResults, showResults, validate } from './validate.ts';

const MAX_LAST_MESSAGE = 4000;

interface LoopRequest {
  cwd: string;
  prompt: Source;
  fresh: boolean;
}

interface LoopData extends Iterations {
  prompt: Source;
  lastMessage: string;
  /** The output of the validation that rejected the last iteration's promise. */
  refusal: string;
}

/** Gives one prompt to a fresh agent until it promises that the task is done. Without a request, it resumes. */
export function runLoop(invocation: Invocation, request?: LoopRequest): Promise<number> {
  return runInFolder<LoopData>(invocation, {
    kind: 'loop',
    view: () => iterationView('loop'),
    open: async (stored) => open(request?.fresh ? undefined : stored(), request),
    announce(run) {
      const { session, settings, team } = run;
      const agent = agentFor(team, 'loop');
      const promise = promiseTag(settings.loops.promise);
      session.notice('info', `Agent: ${agent}. ${describeLimits(limitsOf(settings))} The promise is ${promise}.`);
      announceCalls(run, [agent]);
    },
    drive: (run) =>
      driveIterations(run, {
        limits: limitsOf(run.settings),
        scope: [],
        iterate: (iteration) => iterate(run, iteration),
      }),
    summarize({ session: { data, record } }) {
      const totals = `${plural(data.finished, 'iteration')}, ${describeUsage(record.usage)}.`;
      return [data.lastMessage, totals].filter(Boolean).join('\n\n');
    },
  });
}

/** The same command again goes on with a loop that was cut short. One that came to its end starts anew. */
function open(stored: RunRecord<LoopData> | undefined, request: LoopRequest | undefined): Opening<LoopData> {
  if (!request) {
    if (!stored) throw nothingToResume('loop');
    return { record: stored };
  }
  const { cwd, prompt } = request;
  const earlier = stored && !['complete', 'failed'].includes(stored.state) ? stored.data : undefined;
  const isSame = earlier?.prompt.file ? earlier.prompt.file === prompt.file : earlier?.prompt.text === prompt.text;
  if (stored && isSame && earlier?.cwd === cwd) return { record: stored };
  const record = newRecord('loop', { ...noIterations(cwd), prompt, lastMessage: '', refusal: '' });
  const archived = earlier ? ['An unfinished loop with another prompt was archived.'] : [];
  return { record, notices: [...archived, ...noticeBareFileName(prompt, cwd)] };
}

function limitsOf({ loops }: Settings): Limits {
  const iterations = loops.maxIterations ?? LOOP_DEFAULTS.loop_iterations;
  // A failure here is a call that has had all its retries, as in the pipeline.
  return { iterations, stagnant: loops.maxStagnantIterations, failures: 1, sleepMs: loops.sleepMs };
}

async function iterate(run: FolderRun<LoopData>, { number, measure }: Iteration): Promise<Verdict> {
  const { session, caller, prompts, team, settings } = run;
  const { data } = session;
  const { promise, validateCommands } = settings.loops;
  const task = readAgain(session, data.prompt, { label: 'prompt' });
  const footer = prompts.render('loop', {
    iteration: number,
    instructions: promiseInstructions(promise),
    commands: validateCommands.map((command) => `    ${command}`).join('\n'),
    refusal: data.refusal,
  });
  const prompt = `${task}${task.endsWith('\n') ? '' : '\n'}\n${footer}`;
  const { reply } = await caller.ask({ step: 'loop', agent: agentFor(team, 'loop'), turn: number, prompt });
  await measure();
  data.lastMessage = trimMiddle(reply.trim(), MAX_LAST_MESSAGE);
  data.refusal = '';
  if (!givesPromise(reply, promise, prompt)) return { outcome: 'unfinished', reason: 'No promise was given.' };

  const faults = failed(await validate(run));
  data.refusal = showResults(faults);
  if (faults.length > 0)
    return { outcome: 'unfinished', reason: `The promise did not count: validation failed, ${nameResults(faults)}.` };
  const proof = validateCommands.length > 0 ? 'validation passed' : 'nothing checked it (see --validate-cmd)';
  return { outcome: 'done', reason: `The promise was given in iteration ${number}, and ${proof}.` };
}
