import { DefaultLogger, NativeConnection, Runtime, Worker } from '@temporalio/worker';
import { describeFoundAgents } from '../../../../src/runs/announce.ts';
import { pause } from '../../../../src/system/clock.ts';
import { packagePath } from '../../../../src/system/package.ts';
import { type Order, queueOf, ROSTER_QUEUE } from '../protocol.ts';
import { connectTo, optionsFor } from '../temporal.ts';
import { version } from '../version.ts';
import { BuildActivity } from './activity.ts';
import type { WorkerConfig } from './config.ts';
import { claimHome } from './home.ts';
import { log } from './log.ts';

/** Builds one section at a time, until the signal. */
export async function serve(config: WorkerConfig, signal: AbortSignal): Promise<void> {
  const { name, address, team, sandbox } = config;
  const logging = { filter: { core: 'ERROR', other: 'ERROR' } } as const;
  Runtime.install({ logger: new DefaultLogger('ERROR'), telemetryOptions: { logging }, shutdownSignals: [] });
  const server = await connectTo(address);
  const home = await claimHome();
  const activity = new BuildActivity(config, home.folder, server);
  const { namespace, ...options } = optionsFor(address);
  const connection = await NativeConnection.connect(options.connection);
  const shared = { connection, namespace, identity: `${name} ${version}`, taskQueue: queueOf(version) };

  /** Gives the end of the usage limit that has stopped it. */
  const takeWork = async (): Promise<number> => {
    let limitEndsAt = 0;
    const stop = (): void => {
      if (builder.getState() === 'RUNNING') builder.shutdown();
    };
    const build = async (order: Order) => {
      limitEndsAt = (await activity.run(order)) ?? 0;
      // Before the activity's slot is free, or it would be given the next section.
      if (limitEndsAt) stop();
    };
    const builder = await Worker.create({
      ...shared,
      activities: { build },
      maxConcurrentActivityTaskExecutions: 1,
      maxHeartbeatThrottleInterval: '1s',
    });
    const roster = await Worker.create({
      ...shared,
      taskQueue: ROSTER_QUEUE,
      activities: { none: async () => undefined },
    });
    const running = builder.run();
    signal.addEventListener('abort', stop);
    if (signal.aborted) stop();
    log(`${name} is ready. Builder: ${team.builder}. Reviewers: ${team.reviewers.join(', ') || 'none'}.`);
    await roster.runUntil(running);
    signal.removeEventListener('abort', stop);
    return limitEndsAt;
  };

  for (const text of [sandbox.warning ?? [], describeFoundAgents(team)].flat()) log(`warning: ${text}`);
  // Workflows cost no quota, so they are served throughout a usage limit.
  const workflows = await Worker.create({
    ...shared,
    workflowBundle: { codePath: packagePath('dist', 'workflow.js') },
    stickyQueueScheduleToStartTimeout: '1s',
  });
  try {
    await workflows.runUntil(async () => {
      while (!signal.aborted) await sleepUntil(await takeWork(), signal);
    });
  } finally {
    await activity.close();
    home.release();
    await Promise.all([connection.close(), server.close()]);
  }
}

/** By the wall clock, in slices: a reset comes at its time whether or not the machine slept. */
async function sleepUntil(time: number, signal: AbortSignal): Promise<void> {
  while (Date.now() < time && !signal.aborted) await pause(500);
}
