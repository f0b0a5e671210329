import { pathToFileURL } from 'node:url';
import type { AttachedFile } from '../agents/port.ts';
import type { BuildResult } from '../build/types.ts';
import type { RunRecord } from '../state/record.ts';
import { Stop, UsageError } from '../system/errors.ts';
import type { Git } from '../system/git/git.ts';
import { runProcess } from '../system/process.ts';
import { which } from '../system/which.ts';
import type { Run } from './run.ts';
import type { RemoteSettings } from './settings.ts';
import type { Task } from './task.ts';

declare const PACKAGE_VERSION: string;

/** A run's connection to its workers. */
export interface Workers {
  /** Has workers advance the task's state. Returns a result only if the state does not show why they stopped. */
  build(task: Task): Promise<BuildResult | undefined>;
  close(): Promise<void>;
}

/** The module that a run loads from `angry-ralph-worker`, so that this package does not depend on Temporal. */
export interface Coordinator {
  version: string;
  connect(run: Run, remote: RemoteSettings, attachments: () => AttachedFile[]): Promise<Workers>;
  /** Cancels the work that a crashed run left with the workers. */
  abandon(git: Git, remote: RemoteSettings, record: RunRecord): Promise<void>;
}

export async function connectWorkers(
  run: Run,
  remote: RemoteSettings,
  attachments: () => AttachedFile[],
): Promise<Workers> {
  const coordinator = await loadCoordinator();
  const workers = await coordinator.connect(run, remote, attachments).catch(rethrow);
  return { build: (task) => workers.build(task).catch(rethrow), close: () => workers.close() };
}

export async function abandonWorkers(git: Git, remote: RemoteSettings, record: RunRecord): Promise<void> {
  const coordinator = await loadCoordinator();
  await coordinator.abandon(git, remote, record).catch(rethrow);
}

async function loadCoordinator(): Promise<Coordinator> {
  const command = which('angry-ralph-worker');
  const remedy = `Install version ${PACKAGE_VERSION} of it, as docs/workers.md shows, or build here with --temporal none.`;
  if (!command) throw new UsageError('--temporal needs angry-ralph-worker, which is not on the PATH.', remedy);
  const { exitCode, output } = await runProcess({ command, args: ['--print-coordinator'], cwd: '/' });
  if (exitCode !== 0) throw new UsageError(`${command} does not start: ${output.trim()}`, remedy);
  // Node's warnings may come before the path.
  const modulePath = output.trim().split('\n').at(-1) ?? '';
  const coordinator: Coordinator = await import(pathToFileURL(modulePath).href);
  if (coordinator.version === PACKAGE_VERSION) return coordinator;
  throw new UsageError(
    `${command} has version ${coordinator.version}, but angry-ralph has ${PACKAGE_VERSION}.`,
    remedy,
  );
}

/** The worker package bundles its own copy of our error classes, so `instanceof` fails on its errors. */
function rethrow(error: Error & Partial<Stop>): never {
  const { exitCode, message, remedy = '' } = error;
  if (error instanceof Stop || exitCode === undefined) throw error;
  throw new Stop(exitCode, message, remedy);
}
