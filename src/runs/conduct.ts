import { Caller } from '../agents/calls/caller.ts';
import { Dispatcher } from '../agents/calls/dispatcher.ts';
import { Mailbox } from '../agents/host/mailbox.ts';
import { Prompts } from '../agents/prompts.ts';
import type { Workplace } from '../agents/workplace.ts';
import { archiveRun } from '../state/archive.ts';
import { type Claim, claimCheckout } from '../state/claim.ts';
import { stateAfter } from '../state/session.ts';
import { markEndUnsaved } from '../state/silent-end.ts';
import { runFolderOf } from '../state/store.ts';
import { asStop } from '../system/errors.ts';
import { describeIncident, describeUnfinishedWork } from '../system/workspace/incident.ts';
import { offerRepository } from './new-repository.ts';
import { beginSession, chooseRecord, resolveCrew } from './opening.ts';
import type { Course, Finish, Invocation, Run, RunDefinition, RunOf } from './run.ts';
import { guardedCheckout, type Site } from './site.ts';

/** Conducts a run whose work is judged before it stays. That takes a git repository. */
export async function conduct<Data>(invocation: Invocation, definition: RunDefinition<Data>): Promise<number> {
  const located = invocation.location.gitDir ? invocation : await offerRepository(invocation, definition);
  if (typeof located === 'number') return located;
  return conductAt(guardedCheckout(definition.makesCommits), located, definition);
}

/**
 * Takes a run of any kind from the lock to its end, and gives the exit code.
 * What goes wrong before the run has started is thrown; what goes wrong after is its ending.
 */
export async function conductAt<Data, Place extends Workplace>(
  site: Site<NoInfer<Data>, Place>,
  invocation: Invocation,
  definition: Course<Data, Place>,
): Promise<number> {
  const claim = await claimCheckout(invocation.location, definition.kind);
  const claimedAt = new Date().toISOString();
  try {
    return await conductClaimed(site, invocation, definition, claim);
  } catch (error) {
    markEndUnsaved(runFolderOf(invocation.location, definition.kind), claimedAt);
    throw error;
  } finally {
    claim.release();
  }
}

async function conductClaimed<Data, Place extends Workplace>(
  site: Site<Data, Place>,
  invocation: Invocation,
  definition: Course<Data, Place>,
  claim: Claim,
): Promise<number> {
  const { location } = invocation;
  const { record, isResumed, displacesRun, strays, notices } = await chooseRecord(invocation, definition);
  if (claim.endedOrphans) notices.push('Ended the processes that an interrupted run had left behind.');

  const keepLoan = isResumed && new Mailbox(runFolderOf(location, definition.kind)).requests().length > 0;
  // A warning may name the only way back to somebody's files, so it waits for the journal.
  const earlyWarnings: string[] = [];
  let warn = (text: string): void => void earlyWarnings.push(text);
  const notify = (text: string) => warn(text);
  const { kind, data } = record;
  const workspace = await site.open({ location, kind, data, quietSince: claim.quietSince, keepLoan, notify });

  let run: RunOf<Data, Place>;
  let dispatcher: Dispatcher;
  try {
    // Only now, since the recovery may have undone a dead agent's edit to the configuration.
    const { settings, team } = resolveCrew(invocation, record);
    const prompts = new Prompts(location.root);
    await definition.check?.(workspace, settings);
    await site.prepare?.(workspace, settings, invocation);
    const archive = displacesRun && archiveRun(location, definition.kind, strays);
    if (archive) await site.afterArchiving?.(workspace);
    if (archive && strays) notices.push(`The earlier run was archived in ${archive}.`);
    const { session, questions } = beginSession(invocation, definition, { record, isResumed, settings, team });
    dispatcher = new Dispatcher(session, workspace, team, settings.calls);
    const caller = new Caller(session, workspace, dispatcher, prompts, team);
    run = { session, workspace, settings, team, prompts, caller, questions };
  } catch (error) {
    const time = new Date().toISOString();
    for (const text of earlyWarnings) invocation.listener({ time, type: 'notice', level: 'warning', text });
    await workspace.close();
    throw error;
  }

  let finish: Finish;
  try {
    warn = (text) => run.session.notice('warning', text);
    for (const text of earlyWarnings) warn(text);
    for (const text of notices) run.session.notice('info', text);
    site.announce(run);
    await dispatcher.open();
    finish = await definition.drive(run);
  } catch (error) {
    const { exitCode, message, remedy } = asStop(run.session.signal.aborted ? run.session.signal.reason : error);
    finish = { exitCode, message, remedy, state: stateAfter(exitCode) };
  }
  const savedAt = await wrapUp(run, dispatcher, finish);
  run.session.end(finish.state, { ...finish, savedAt }, definition.summarize(run, finish));
  return finish.exitCode;
}

/** Gives the ref that holds the unfinished work, if there was any. */
async function wrapUp(
  { session, workspace, questions }: Run<Workplace>,
  dispatcher: Dispatcher,
  { state }: Finish,
): Promise<string | undefined> {
  const recall = state !== 'interrupted' || session.isCancelled;
  const { incidents, savedAt, wasWriting } = await workspace.close({ recall });
  await dispatcher.close({ recall });
  for (const incident of incidents) session.notice('warning', describeIncident('The interrupted step', incident));
  if (savedAt) session.notice('info', describeUnfinishedWork(savedAt));
  if (wasWriting) session.restoreDocuments('the interrupted step');
  session.documents.restoreMissing();
  questions.publish();
  return savedAt;
}
