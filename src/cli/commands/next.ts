import { constants } from 'node:os';
import { Mailbox, replyFileOf } from '../../agents/host/mailbox.ts';
import { readQueue } from '../../queue/state.ts';
import { describeQueue, endingOf, listItemRuns, readQueueStatus } from '../../queue/status.ts';
import { typedFileOf } from '../../state/conversation/typed.ts';
import { ofType, readJournal } from '../../state/journal.ts';
import { findLockHolder } from '../../state/lock.ts';
import { type FoundRun, listRuns } from '../../state/runs.ts';
import { stateAfter } from '../../state/session.ts';
import { storeOf } from '../../state/store.ts';
import { pause } from '../../system/clock.ts';
import { EXIT, UsageError } from '../../system/errors.ts';
import { readJson } from '../../system/files.ts';
import type { Location } from '../../system/git/locate.ts';
import { describeNext, type Next } from '../../ui/next.ts';
import { printResult } from '../../ui/result.ts';
import { type CommandInput, type Options, resolveLocation } from '../input.ts';
import { startDetached } from '../running/detach.ts';
import { requireOutsideSandbox } from '../sandbox.ts';

/** Stays below the command timeout of interactive agents, which is 60 s or more. */
const MAX_WAIT_MS = 45_000;
const POLL_MS = 100;
const CTRL_C = 128 + constants.signals.SIGINT;

export default async function next({ options }: CommandInput): Promise<number> {
  requireOutsideSandbox(resolveLocation(options).location);
  const found = await waitForNext(options);
  printResult(options, found, describeNext(found));
  return EXIT.done;
}

async function waitForNext(options: Options): Promise<Next> {
  let hasRestarted = false;
  for (const giveUpAt = Date.now() + MAX_WAIT_MS; Date.now() < giveUpAt; await pause(POLL_MS)) {
    // Resolved on every poll, since the run may create the repository.
    const { cwd, location } = resolveLocation(options);
    const [run] = listRuns(location);
    const isStarting = !run?.holder && findLockHolder(storeOf(location)) !== undefined;
    if (isStarting) continue;
    const fromQueue = run?.holder ? undefined : lookAtQueue(location, run);
    if (fromQueue?.type === 'working') continue;
    if (fromQueue) return fromQueue;
    if (!run)
      throw new UsageError('There is no run here.', 'Start one with `angry-ralph <spec> --builder host --detach`.');
    const found = run.holder ? findRequest([run]) : findQuestion(run, location.root);
    if (found) return { ...found, warnings: lateWarnings(location.root, run) };
    if (run.holder) continue;
    if (hasRestarted || !shouldRestart(run)) return { ...endOf(run), warnings: lateWarnings(location.root, run) };
    hasRestarted = true;
    await startDetached(['resume', '--kind', run.record.kind, '--cwd', cwd]).catch((error) => {
      // Another `next` may have been quicker.
      if (!findLockHolder(storeOf(location))) throw error;
    });
  }
  return { type: 'working', state: 'running' };
}

/** Undefined unless a queue is running, or has ended since the checkout's own latest run. */
function lookAtQueue(location: Location, ownRun?: FoundRun): Next | undefined {
  const status = readQueueStatus(location);
  if (!status) return undefined;
  if (status.state === 'running') return findRequest(listItemRuns(location)) ?? { type: 'working', state: 'running' };
  if (ownRun && (ownRun.state !== 'complete' || ownRun.record.updatedAt > status.updated_at)) return undefined;
  const summary = describeQueue(status);
  if (status.message)
    return { type: 'end', state: 'interrupted', exit_code: null, message: status.message, remedy: null, summary };
  const { exitCode, message, remedy = null } = endingOf(readQueue(location));
  return { type: 'end', state: stateAfter(exitCode), exit_code: exitCode, message, remedy, summary };
}

function findRequest(runs: readonly FoundRun[]): Next | undefined {
  const [request, ...others] = runs
    .flatMap(({ folder, holder }) => new Mailbox(folder).waiting().filter(({ pid }) => pid === holder?.pid))
    .map(({ pid: _pid, ...waiting }) => ({ ...waiting, reply_file: replyFileOf(waiting) }));
  if (!request) return undefined;
  return {
    type: 'request',
    state: 'running',
    ...request,
    also_waiting: others,
    schema: request.schema_file ? readJson(request.schema_file) : null,
  };
}

function findQuestion({ folder, record, state }: FoundRun, root: string): Next | undefined {
  if (state !== 'waiting') return undefined;
  const mailbox = new Mailbox(folder);
  const open = record.openQuestions.find(({ id }) => mailbox.replyTo(id) === undefined);
  if (!open) return undefined;
  const { id, text, detail = null, options, assumption = null } = open;
  const reply_file = typedFileOf(root, id);
  return { type: 'question', state, id, question: text, detail, options, assumption, reply_file };
}

/** A detached run has no terminal, so what it warned of since the host's last request is passed on. */
function lateWarnings(root: string, run: FoundRun): string[] {
  const events = readJournal(root, run);
  const answered = ofType(events, 'call_finished').findLast(({ agent }) => agent === 'host')?.call;
  const since = events.findLastIndex(
    (event) => event.type === 'run_started' || (event.type === 'call_started' && event.call === answered),
  );
  return ofType(events.slice(since + 1), 'notice').flatMap(({ level, text }) => (level === 'warning' ? text : []));
}

/** Restarts a run that died without the user stopping it, or whose open questions have all been answered. */
function shouldRestart({ record: { end, openQuestions }, state }: FoundRun): boolean {
  if (state === 'waiting') return openQuestions.length > 0;
  return state === 'interrupted' && !end?.cancelled && end?.exitCode !== EXIT.usage && end?.exitCode !== CTRL_C;
}

function endOf({ record: { end }, state }: FoundRun): Next {
  const message = end?.message ?? 'The run was killed again after it was restarted.';
  return {
    type: 'end',
    state,
    exit_code: end?.exitCode ?? null,
    message,
    remedy: end?.remedy ?? null,
    summary: end?.summary ?? null,
  };
}
