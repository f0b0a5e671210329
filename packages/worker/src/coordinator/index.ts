// The run's side of the protocol. `angry-ralph` loads this module into its own process.
import type { Coordinator } from '../../../../src/runs/workers.ts';
import { messageOf } from '../../../../src/system/errors.ts';
import type { Git } from '../../../../src/system/git/git.ts';
import { Exchange, refPrefixOf } from '../exchange.ts';
import { connectTo } from '../temporal.ts';
import { RemoteSection } from './remote-section.ts';
import { SectionWorkflow } from './section-workflow.ts';
import { WorkerMonitor } from './worker-monitor.ts';

export { version } from '../version.ts';

const CLEANUP_TIMEOUT_MS = 10_000;

export const connect: Coordinator['connect'] = async (run, remote, attachments) => {
  const { session, branch } = run;
  const exchange = new Exchange(branch.git, remote.exchange, session.signal);
  // This checks that pushing works, and uploads the history that all the sections share.
  await exchange.put(refPrefixOf(session.record.id), {}, [], await branch.tip());
  const clearExchange = () =>
    removeRefs(branch.git, remote.exchange, session.record.id).catch((error) =>
      session.notice('warning', `This run's refs are still in the exchange. ${messageOf(error)}`),
    );
  const server = await connectTo(remote.address).catch(async (error) => {
    await clearExchange();
    throw error;
  });
  const monitor = new WorkerMonitor(run, server, remote.address);
  await monitor.start();
  return {
    build(task) {
      const section = new RemoteSection(task, { server, exchange, attachments });
      return monitor.track((signal) => section.build(signal));
    },
    async close() {
      monitor.stop();
      await Promise.all([clearExchange(), server.close()]);
    },
  };
};

export const abandon: Coordinator['abandon'] = async (git, remote, { id, assignments = {} }) => {
  const server = await connectTo(remote.address);
  try {
    for (const { workflow } of Object.values(assignments)) await new SectionWorkflow(server, workflow).terminate();
  } finally {
    await server.close();
  }
  await removeRefs(git, remote.exchange, id);
};

/** Does not use the run's signal, since it has to work after that has aborted. */
async function removeRefs(git: Git, url: string, runId: string): Promise<void> {
  const exchange = new Exchange(git, url, AbortSignal.timeout(CLEANUP_TIMEOUT_MS));
  await exchange.remove(await exchange.list(refPrefixOf(runId)));
}
