import { DefaultLogger, NativeConnection, Runtime, Worker, type WorkerOptions } from '@temporalio/worker';
import { describeFoundAgents } from '../../../../src/runs/announce.ts';
import { pause } from '../../../../src/system/clock.ts';
import { packagePath } from '../../../../src/system/package.ts';
import { type BuildRequest, PRESENCE_QUEUE, taskQueueOf } from '../protocol.ts';
import { connectionSettings, connectTo } from '../temporal.ts';
import { version } from '../version.ts';
import { BuildActivity } from './activity.ts';
import { claimCacheFolder } from './cache-folder.ts';
import type { WorkerConfig } from './config.ts';
import { log } from './log.ts';

/** Builds one section at a time, until the signal aborts. */
export async function serve(config: WorkerConfig, signal: AbortSignal): Promise<void> {
  const { name, address, team, sandbox } = config;
  Runtime.install({
    logger: new DefaultLogger('ERROR'),
    telemetryOptions: { logging: { filter: { core: 'ERROR', other: 'ERROR' } } },
    shutdownSignals: [],
  });
  const server = await connectTo(address);
  const cache = await claimCacheFolder();
  const activity = new BuildActivity(config, cache.folder, server);
  const { namespace, connectionOptions } = connectionSettings(address);
  const connection = await NativeConnection.connect(connectionOptions);
  // A run reads the name and the version from the identity.
  const options = { connection, namespace, identity: `${name} ${version}`, taskQueue: taskQueueOf(version) };

  for (const warning of [sandbox.warning ?? [], describeFoundAgents(team)].flat()) log(`warning: ${warning}`);
  // Workflows use no quota, so this worker keeps running during a usage limit.
  const workflowWorker = await Worker.create({
    ...options,
    workflowBundle: { codePath: packagePath('dist', 'workflow.js') },
    stickyQueueScheduleToStartTimeout: '1s',
  });
  try {
    await workflowWorker.runUntil(async () => {
      while (!signal.aborted) {
        const limitResetsAt = await buildUntilLimit(config, activity, options, signal);
        if (limitResetsAt) await sleepUntil(limitResetsAt, signal);
      }
    });
  } finally {
    await activity.closeProject();
    cache.release();
    await Promise.all([connection.close(), server.close()]);
  }
}

/** Builds sections until the signal aborts or a usage limit is reached. Returns when that limit resets. */
async function buildUntilLimit(
  { name, team }: WorkerConfig,
  activity: BuildActivity,
  options: WorkerOptions,
  signal: AbortSignal,
): Promise<number | undefined> {
  let limitResetsAt: number | undefined;
  const stop = (): void => {
    if (activityWorker.getState() === 'RUNNING') activityWorker.shutdown();
  };
  const build = async (request: BuildRequest) => {
    const outcome = await activity.run(request);
    limitResetsAt = outcome.limitResetsAt;
    // Stop before the activity returns, or Temporal would deliver the next section.
    if (limitResetsAt) stop();
  };
  const activityWorker = await Worker.create({
    ...options,
    activities: { build },
    maxConcurrentActivityTaskExecutions: 1,
    maxHeartbeatThrottleInterval: '1s',
  });
  const presenceWorker = await Worker.create({
    ...options,
    taskQueue: PRESENCE_QUEUE,
    // A worker without activities would not poll.
    activities: { none: async () => undefined },
  });
  const running = activityWorker.run();
  signal.addEventListener('abort', stop);
  if (signal.aborted) stop();
  log(`${name} is ready. Builder: ${team.builder}. Reviewers: ${team.reviewers.join(', ') || 'none'}.`);
  await presenceWorker.runUntil(running);
  signal.removeEventListener('abort', stop);
  return limitResetsAt;
}

/** Polls the wall clock, because one long timer would fire late if the machine slept. */
async function sleepUntil(time: number, signal: AbortSignal): Promise<void> {
  while (Date.now() < time && !signal.aborted) await pause(500);
}
