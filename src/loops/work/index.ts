import { agentFor } from '../../agents/team.ts';
import { tierOf } from '../../reviewers/panel.ts';
import { announceCalls } from '../../runs/announce.ts';
import type { Finish, Invocation } from '../../runs/run.ts';
import type { Settings } from '../../runs/settings.ts';
import type { Listener } from '../../state/events.ts';
import { findKilledHolder } from '../../state/lock.ts';
import { storeOf } from '../../state/store.ts';
import { describeUsage } from '../../state/usage.ts';
import { Paused } from '../../system/errors.ts';
import { plural } from '../../system/text.ts';
import { LOOP_DEFAULTS } from '../defaults.ts';
import { describeLimits, driveIterations, iterationView, type Limits } from '../driver.ts';
import { checkScope } from '../folder/pathspecs.ts';
import { runInFolder } from '../folder-run.ts';
import { reviewerOf, workOnce } from './iteration.ts';
import { IterationLog } from './iteration-log.ts';
import { Mirror } from './mirror.ts';
import { openWork, type WorkOpening, type WorkRequest } from './open.ts';
import type { WorkData, WorkRun } from './state.ts';
import { FILES, StateFolder } from './state-folder.ts';
import { StateLock } from './state-lock.ts';

/** Works towards an objective until the work, a fresh review and the validation all agree that it is met. */
export function runWork(
  invocation: Invocation,
  request: WorkRequest = { cwd: invocation.location.root, resume: true },
): Promise<number> {
  let opening: WorkOpening | undefined;
  let lock: StateLock | undefined;
  let mirror: Mirror | undefined;
  // The state folder is locked before the record is saved, so a kill may show only in the checkout's lock.
  const killed = findKilledHolder(storeOf(invocation.location));
  const listener: Listener = (event) => {
    invocation.listener(event);
    if (event.type === 'iteration_started') lock?.renew();
    mirror?.show(event);
  };
  return runInFolder<WorkData>(
    { ...invocation, listener },
    {
      kind: 'work',
      view: () => iterationView('work'),
      async open(stored) {
        opening = openWork(stored, request, invocation.location.root);
        const { record, notices = [] } = opening;
        lock = new StateLock(new StateFolder(record.data.stateDir), { id: record.id, cwd: record.data.cwd });
        const wasKilled = () =>
          killed?.kind === 'work' ||
          (stored()?.state === 'running' && stored()?.data.stateDir === record.data.stateDir);
        const reclaim = request.reclaimLock || (lock.isHalfMade() && wasKilled());
        return { record, notices: [...notices, ...lock.acquire(reclaim)] };
      },
      check: ({ workspace: { root } }, { loops }) => checkScope(invocation.location.root, root, loops.progressScope),
      beforeStart(session, settings) {
        opening?.prepareFolder();
        mirror = new Mirror(session, new StateFolder(session.data.stateDir), settings, limitsOf(settings));
      },
      announce(run) {
        const { session, settings, team } = run;
        const worker = agentFor(team, 'work');
        const reviewer = reviewerOf(team);
        session.record.tier = tierOf(worker === reviewer ? 0 : 1);
        session.notice('info', `Work: ${worker}. Review: ${reviewer}. ${describeLimits(limitsOf(settings))}`);
        announceCalls(run, [worker, reviewer]);
      },
      drive,
      summarize({ session: { data, record } }) {
        const totals = `${plural(data.finished, 'iteration')}, ${describeUsage(record.usage)}.`;
        return [data.history.at(-1), `${totals} The loop's files are in ${data.stateDir}.`].join('\n').trim();
      },
    },
  ).finally(() => lock?.release());
}

function limitsOf({ loops }: Settings): Limits {
  return {
    iterations: loops.maxIterations ?? LOOP_DEFAULTS.work_iterations,
    stagnant: loops.maxStagnantIterations,
    failures: loops.maxConsecutiveFailures,
    sleepMs: loops.sleepMs,
  };
}

async function drive(run: WorkRun): Promise<Finish> {
  const { session, workspace, settings } = run;
  const { data } = session;
  const { progressScope, progressArtifact } = settings.loops;
  const folder = new StateFolder(data.stateDir);
  // The user's edits to these files are not progress, and must not be undone as if a reviewer had made them.
  workspace.exclude(data.stateDir, data.objective.file, data.acceptance.file, data.feedbackFile);
  const log = new IterationLog(session, folder, progressArtifact);
  return driveIterations(run, {
    limits: limitsOf(settings),
    scope: progressScope,
    beforeEach: () => checkStopFile(folder),
    iterate: (iteration) => workOnce(run, log, iteration),
    afterEach: (number, verdict) => log.close(number, verdict),
  });
}

function checkStopFile(folder: StateFolder): void {
  if (!folder.has(FILES.stop)) return;
  folder.remove(FILES.stop);
  throw new Paused(`Paused, as ${folder.path(FILES.stop)} asked.`, 'Go on with `angry-ralph resume`.');
}
