import { WorkflowNotFoundError } from '@temporalio/client';
import type { Coordinator } from '../../../../src/runs/workers.ts';
import { messageOf } from '../../../../src/system/errors.ts';
import type { Git } from '../../../../src/system/git/git.ts';
import { Exchange, refsOfRun } from '../exchange.ts';
import { connectTo } from '../temporal.ts';
import { RemoteSection } from './remote-section.ts';
import { Roster } from './roster.ts';

/** The run's side. `angry-ralph` loads it into its own process. */

export { version } from '../version.ts';

const CLEAN_UP_MS = 10_000;

export const connect: Coordinator['connect'] = async (run, remote, files) => {
  const { session, branch } = run;
  const exchange = new Exchange(branch.git, remote.exchange, session.signal);
  // Shows that pushing works, and leaves the history there for all the sections.
  await exchange.put(refsOfRun(session.record.id), {}, [], await branch.tip());
  const clearExchange = () =>
    removeRefs(branch.git, remote.exchange, session.record.id).catch((error) =>
      session.notice('warning', `This run's refs are still in the exchange. ${messageOf(error)}`),
    );
  const server = await connectTo(remote.address).catch(async (error) => {
    await clearExchange();
    throw error;
  });
  const roster = new Roster(run, server, remote.address);
  await roster.open();
  return {
    build: (task) => new RemoteSection(task, { server, exchange, roster, files }).build(),
    async close() {
      roster.close();
      await Promise.all([clearExchange(), server.close()]);
    },
  };
};

export const abandon: Coordinator['abandon'] = async (git, remote, { id, assignments = {} }) => {
  const server = await connectTo(remote.address);
  try {
    for (const { workflow } of Object.values(assignments)) {
      const terminate = () => server.client.workflow.getHandle(workflow).terminate('The run was cancelled.');
      await server.request(AbortSignal.timeout(CLEAN_UP_MS), terminate).catch((error) => {
        if (!(error instanceof WorkflowNotFoundError)) throw error;
      });
    }
  } finally {
    await server.close();
  }
  await removeRefs(git, remote.exchange, id);
};

async function removeRefs(git: Git, url: string, run: string): Promise<void> {
  const exchange = new Exchange(git, url, AbortSignal.timeout(CLEAN_UP_MS));
  await exchange.remove(await exchange.list(refsOfRun(run)));
}
