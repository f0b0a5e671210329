import { AgentFailed } from '../agents/calls/ask.ts';
import type { Finish } from '../runs/run.ts';
import type { RunView } from '../state/session.ts';
import { pause } from '../system/clock.ts';
import { EXIT, Rejected } from '../system/errors.ts';
import { plural } from '../system/text.ts';
import { update } from '../system/update.ts';
import type { Change, FolderSnapshot } from './folder/tracker.ts';
import type { FolderData, FolderRun } from './folder-run.ts';

/** What `loop` and `work` both keep. None of it grows with the number of iterations. */
export interface Iterations extends FolderData {
  finished: number;
  /** Consecutive iterations that changed nothing. */
  stagnant: number;
  /** Consecutive iterations that got no usable reply. */
  failures: number;
  /** The iteration under way: how the folder stood before it, and how the agent left it. */
  current?: { before: FolderSnapshot; after?: FolderSnapshot };
  /** Why the last iteration did not finish the work. */
  shortfall: string;
  /** The closing message, once the work is done. */
  done?: string;
}

/** For `iterations` and `stagnant`, 0 is no limit. */
export interface Limits {
  iterations: number;
  stagnant: number;
  failures: number;
  sleepMs: number;
}

export interface Iteration {
  number: number;
  before: FolderSnapshot;
  /** What changed in scope. Called as soon as the agent is done, so that nobody else's writing counts. */
  measure(): Promise<{ changes: Change[]; after: FolderSnapshot }>;
}

export interface Verdict {
  outcome: 'done' | 'unfinished' | 'blocked' | 'failed';
  reason: string;
  remedy?: string;
}

export interface Loop {
  limits: Limits;
  /** Git pathspecs. With none, any change is progress. */
  scope: readonly string[];
  iterate(iteration: Iteration): Promise<Verdict>;
  /** May throw, to stop before an iteration begins. */
  beforeEach?(): void;
  /** What it changes in the record is saved together with the iteration's end. */
  afterEach?(number: number, verdict: Verdict): void;
}

export function noIterations(cwd: string): Iterations {
  return { cwd, finished: 0, stagnant: 0, failures: 0, shortfall: '' };
}

export function iterationView<Data extends Iterations>(phase: string): RunView<Data> {
  return {
    phases: [phase],
    progress: ({ done, finished, current }) => ({
      phase: done ? 'complete' : phase,
      sections: [],
      iteration: finished + (current ? 1 : 0),
    }),
  };
}

export function describeLimits({ iterations, stagnant }: Limits): string {
  const cap = iterations > 0 ? `At most ${plural(iterations, 'iteration')}` : 'No cap on iterations';
  return stagnant > 0 ? `${cap}; it stops after ${stagnant} in a row without progress.` : `${cap}.`;
}

/** Iterates until the work is done or blocked, or a limit is reached. */
export async function driveIterations(run: FolderRun<Iterations>, loop: Loop): Promise<Finish> {
  const { session } = run;
  const { data, record } = session;
  const { limits } = loop;
  session.emit({ type: 'phase_started', phase: record.kind });
  for (let isFirst = true; !data.done; isFirst = false) {
    if (limits.iterations > 0 && data.finished >= limits.iterations) throw capReached(data, limits);
    if (!isFirst && limits.sleepMs > 0) await pause(limits.sleepMs, session.signal);
    loop.beforeEach?.();
    const verdict = await runIteration(run, loop);
    if (verdict.outcome === 'blocked')
      return { state: 'waiting', exitCode: EXIT.waiting, message: verdict.reason, remedy: verdict.remedy };
    const stop = data.done ? undefined : stuck(data, loop, verdict);
    if (!stop) continue;
    // Reset the counts, so that a resumed run gets the full allowance again.
    update(data, { stagnant: 0, failures: 0 });
    throw stop;
  }
  session.emit({ type: 'phase_finished', phase: record.kind });
  return { state: 'complete', exitCode: EXIT.done, message: data.done };
}

async function runIteration({ session, workspace }: FolderRun<Iterations>, loop: Loop): Promise<Verdict> {
  const { data } = session;
  const number = data.finished + 1;
  const now = await workspace.snapshot();
  const current = data.current ?? { before: now };
  data.current = current;
  session.save();
  session.emit({ type: 'iteration_started', iteration: number, max: loop.limits.iterations || null });

  const { before } = current;
  let changes: Change[] | undefined;
  const measure = async () => {
    if (!current.after) {
      current.after = workspace.latest;
      session.save();
    }
    changes ??= await workspace.tracker.changes(before, current.after, loop.scope);
    return { changes, after: current.after };
  };
  const verdict = await loop.iterate({ number, before, measure }).catch((error): Verdict => {
    if (error instanceof AgentFailed) return { outcome: 'failed', reason: error.message, remedy: error.remedy };
    throw error;
  });
  const changed = (await measure()).changes.length;

  const { outcome, reason } = verdict;
  data.finished = number;
  data.current = undefined;
  data.stagnant = changed > 0 || outcome === 'blocked' ? 0 : data.stagnant + 1;
  data.failures = outcome === 'failed' ? data.failures + 1 : 0;
  if (outcome === 'done') data.done = reason;
  else data.shortfall = reason;
  loop.afterEach?.(number, verdict);
  session.save();
  session.emit({ type: 'iteration_finished', iteration: number, outcome, changed_files: changed, reason });
  return verdict;
}

function capReached({ finished, shortfall }: Iterations, { iterations }: Limits): Rejected {
  return new Rejected(
    `Not done after ${plural(finished, 'iteration')}: the cap of --max-iterations is reached. ${shortfall}`,
    `The work so far is in place. Go on with \`angry-ralph resume --max-iterations ${finished + iterations}\`.`,
  );
}

function stuck({ failures, stagnant }: Iterations, { limits, scope }: Loop, { reason, remedy = '' }: Verdict) {
  if (failures >= limits.failures)
    return new Rejected(failures > 1 ? `Stopped after ${failures} consecutive failures. ${reason}` : reason, remedy);
  if (limits.stagnant === 0 || stagnant < limits.stagnant) return undefined;
  const where = scope.some((spec) => spec !== '.') ? ` in the progress scope (${scope.join(', ')})` : '';
  return new Rejected(
    `Stalled: no progress in ${plural(stagnant, 'iteration')} in a row, which changed no file${where}. ${reason}`,
    'Make the task more specific, then run `angry-ralph resume`. Ignored files do not count; for work that leaves no other trace, add --max-stagnant-iterations 0.',
  );
}
