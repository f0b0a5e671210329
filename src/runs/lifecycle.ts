import { Caller } from '../agents/calls/caller.ts';
import { Dispatcher } from '../agents/calls/dispatcher.ts';
import { Mailbox } from '../agents/host/mailbox.ts';
import { Prompts } from '../agents/prompts.ts';
import { archiveRun } from '../state/archive.ts';
import { type Claim, claimCheckout } from '../state/claim.ts';
import { addNotice, noticesAbout, readJournal } from '../state/journal.ts';
import { type AnySession, stateAfter } from '../state/session.ts';
import { runFolderOf } from '../state/store.ts';
import { markEndUnsaved } from '../state/unsaved-end.ts';
import { asStop } from '../system/errors.ts';
import { bullets, fillDocument } from '../system/markdown.ts';
import { findProject } from '../test-runners/projects.ts';
import { describeUnfinishedWork, type Notify } from '../workspace/incident.ts';
import { Sandbox } from '../workspace/sandbox/index.ts';
import { describeFoundAgents } from './announce.ts';
import { offerRepository } from './new-repository.ts';
import { beginSession, chooseRecord, resolveSettingsAndTeam } from './opening.ts';
import { projectHooks } from './project.ts';
import { recoverKilledRun } from './recovery.ts';
import type {
  EnvironmentHooks,
  Finish,
  Invocation,
  ProjectRunDefinition,
  RunDefinition,
  RunEnvironment,
  RunOf,
} from './run.ts';

/** Starts or resumes a run whose work goes through the gates, which requires a git repository. */
export async function runInRepository<Data>(
  invocation: Invocation,
  definition: ProjectRunDefinition<Data>,
): Promise<number> {
  const located = invocation.location.gitDir ? invocation : await offerRepository(invocation, definition);
  if (typeof located === 'number') return located;
  const { location, cwd = location.root, flags } = located;
  const placed = { ...located, flags: { ...flags, project: findProject(location.root, cwd) } };
  return runLifecycle(projectHooks(placed, definition), placed, definition);
}

/**
 * Runs any kind of run, from taking the lock to the summary, and returns the exit code. An error before the run has
 * started is thrown; a later one is recorded as the run's ending.
 */
export async function runLifecycle<Data, P extends RunEnvironment>(
  hooks: EnvironmentHooks<Data, P>,
  invocation: Invocation,
  definition: RunDefinition<Data, P>,
): Promise<number> {
  const claim = await claimCheckout(invocation.location, definition.kind);
  const claimedAt = new Date().toISOString();
  try {
    const { run, dispatcher } = await openRun(hooks, invocation, definition, claim);
    return await driveRun(hooks, definition, run, dispatcher);
  } catch (error) {
    markEndUnsaved(runFolderOf(invocation.location, definition.kind), claimedAt);
    throw error;
  } finally {
    claim.release();
  }
}

async function openRun<Data, P extends RunEnvironment>(
  hooks: EnvironmentHooks<Data, P>,
  invocation: Invocation,
  definition: RunDefinition<Data, P>,
  claim: Claim,
) {
  const { location } = invocation;
  const { record, isResumed, replacesRun, filesToArchive, notices } = await chooseRecord(invocation, definition);
  if (claim.endedOrphans) notices.push('Ended the processes that an interrupted run had left behind.');
  // Notices are buffered until the journal is open, because one may say where the user's files were saved.
  const early: Parameters<Notify>[] = [];
  let tell: Notify = (...notice) => void early.push(notice);
  const notify: Notify = (text, about) => tell(text, about);

  const folder = runFolderOf(location, definition.kind);
  let environment: P | undefined;
  try {
    const mailbox = new Mailbox(folder);
    const hasRequests = isResumed && mailbox.requests().length > 0;
    const staysInCheckout = () => !invocation.resolveSettings(record.flags).worktree;
    const wasRecovered = !(hasRequests && staysInCheckout()) && (await recoverKilledRun(location, claim, notify));
    // Recovery has set the host agent's work aside, so its pending reply no longer applies.
    if (wasRecovered) mailbox.clear();
    // Read the settings after recovery, which may have undone a killed agent's edit to the configuration.
    const { settings, team } = resolveSettingsAndTeam(invocation, record);
    const prompts = new Prompts(location.root);
    const sandbox = await Sandbox.open(settings.sandbox);
    environment = await hooks.open({ record, settings, sandbox, keepHostWork: hasRequests && !wasRecovered, notify });
    await definition.check?.(environment, settings);
    const archive = replacesRun && archiveRun(location, definition.kind, filesToArchive);
    if (archive) await hooks.afterArchiving?.(environment);
    if (archive && filesToArchive) notices.push(`The earlier run was archived in ${archive}.`);
    const { session, questions } = await beginSession(invocation, definition, { record, isResumed, settings, team });
    tell = (text, about) => session.notice(about === 'undone' ? 'warning' : 'info', text, about);
    for (const notice of early.splice(0)) tell(...notice);
    for (const text of notices) session.notice('info', text);
    if (sandbox.warning) session.notice('warning', sandbox.warning, 'unconfined');
    for (const text of describeFoundAgents(team)) session.notice('warning', text);
    const dispatcher = new Dispatcher(session, environment.workspace, team, settings.calls);
    const caller = new Caller(session, environment.workspace, dispatcher, prompts, team);
    return { run: { ...environment, session, settings, team, prompts, caller, questions }, dispatcher };
  } catch (error) {
    await environment?.close({ stopHost: false });
    const time = new Date().toISOString();
    for (const [text, about] of early) {
      invocation.listener({ time, type: 'notice', level: 'warning', text });
      if (isResumed) addNotice(location.root, folder, record.kind, text, about);
    }
    throw error;
  }
}

async function driveRun<Data, P extends RunEnvironment>(
  hooks: EnvironmentHooks<Data, P>,
  definition: RunDefinition<Data, P>,
  run: RunOf<Data, P>,
  dispatcher: Dispatcher,
): Promise<number> {
  const { session, questions } = run;
  let finish: Finish;
  try {
    await hooks.start(run);
    await dispatcher.open(run.settings);
    finish = await definition.drive(run);
  } catch (error) {
    const { exitCode, message, remedy } = asStop(session.signal.aborted ? session.signal.reason : error);
    finish = { exitCode, message, remedy, state: stateAfter(exitCode) };
  }
  const stopHost = finish.state !== 'interrupted' || session.isCancelled;
  const savedAt = await run.close({ stopHost });
  dispatcher.close({ stopHost });
  if (savedAt) session.notice('info', describeUnfinishedWork(savedAt));
  await hooks.end?.(run);
  session.documents.restoreMissing();
  questions.publish();
  session.end(finish.state, { ...finish, savedAt }, withNotices(session, definition.summarize(run, finish)));
  return finish.exitCode;
}

/** Appends to a summary what the run has set aside, and what the user must do in their checkout. */
export function withNotices(session: AnySession, summary = ''): string | undefined {
  const events = readJournal(session.location.root, session);
  const notices = fillDocument('summary-notices', {
    set_aside: bullets(noticesAbout(events, 'undone', 'set-aside')),
    checkout: bullets(noticesAbout(events, 'checkout')),
  });
  return notices.trim() ? `${summary.trimEnd()}\n\n${notices}`.trimStart() : summary || undefined;
}
