import type { Run } from '../../../../src/runs/run.ts';
import { awakeMs } from '../../../../src/system/clock.ts';
import { Paused } from '../../../../src/system/errors.ts';
import { formatDuration, listed } from '../../../../src/system/text.ts';
import { PRESENCE_QUEUE } from '../protocol.ts';
import type { Server } from '../temporal.ts';
import { version } from '../version.ts';

const INTERVAL_MS = 5000;
/** A server that has just restarted lists no workers, so one failed check is not worth a warning. */
const WARN_AFTER_MS = 1.5 * INTERVAL_MS;
/** A worker polls once a minute, but the server lists it for five minutes after its last poll. */
const STALE_MS = 90_000;
const TASK_QUEUE_TYPE_ACTIVITY = 2;
const MAX_NAMES_SHOWN = 10;

interface WorkerInfo {
  name: string;
  version: string;
}

/** Tells the user which workers are available, and pauses a run that has had none for `--max-wait`. */
export class WorkerMonitor {
  private readonly timedOut = new AbortController();
  private activeSections = 0;
  private waitingSince = awakeMs();
  private timer?: NodeJS.Timeout;

  constructor(
    private readonly run: Run,
    private readonly server: Server,
    private readonly address: string,
  ) {}

  async start(): Promise<void> {
    const { names, problem } = await this.findWorkers();
    if (problem) this.run.session.notice('warning', problem);
    else this.run.session.notice('info', `Workers: ${listed(names, MAX_NAMES_SHOWN)}.`);
    this.timer = setInterval(() => this.check(), INTERVAL_MS);
  }

  stop(): void {
    clearInterval(this.timer);
    this.timer = undefined;
  }

  /** Runs a build that needs a worker. Its signal aborts when the run stops or has waited too long. */
  async track<T>(build: (signal: AbortSignal) => Promise<T>): Promise<T> {
    this.activeSections += 1;
    try {
      return await build(AbortSignal.any([this.run.session.signal, this.timedOut.signal]));
    } finally {
      this.activeSections -= 1;
    }
  }

  private async check(): Promise<void> {
    const problem = this.activeSections > 0 ? (await this.findWorkers()).problem : undefined;
    if (!this.timer) return;
    if (!problem) {
      this.waitingSince = awakeMs();
      return;
    }
    const waitedMs = awakeMs() - this.waitingSince;
    if (waitedMs > WARN_AFTER_MS) this.run.session.notice('warning', problem);
    const { maxWaitMs } = this.run.settings.calls;
    if (waitedMs <= maxWaitMs) return;
    const remedy = 'Run `angry-ralph resume` once a worker is available, or add `--temporal none` to build here.';
    this.timedOut.abort(new Paused(`Paused after --max-wait (${formatDuration(maxWaitMs)}). ${problem}`, remedy));
  }

  /** Returns the workers of this version, or the reason why there are none. Warns about other versions. */
  private async findWorkers(): Promise<{ names: string[]; problem?: string }> {
    const workers = await listWorkers(this.server).catch(() => undefined);
    if (!workers) return { names: [], problem: `The Temporal server at ${this.address} does not answer.` };
    for (const other of workers.filter((worker) => worker.version !== version)) {
      const text = `The worker ${other.name} has version ${other.version}, so it gets no work from this run (${version}).`;
      this.run.session.notice('warning', text);
    }
    const names = workers.filter((worker) => worker.version === version).map(({ name }) => name);
    if (names.length > 0) return { names };
    const problem = `No worker of version ${version} is available at ${this.address}. Start one with angry-ralph-worker.`;
    return { names, problem };
  }
}

async function listWorkers({ client, request }: Server): Promise<WorkerInfo[]> {
  const { pollers } = await request(AbortSignal.timeout(INTERVAL_MS), () =>
    client.workflowService.describeTaskQueue({
      namespace: client.options.namespace,
      taskQueue: { name: PRESENCE_QUEUE },
      taskQueueType: TASK_QUEUE_TYPE_ACTIVITY,
    }),
  );
  return pollers.flatMap(({ identity, lastAccessTime }) => {
    const isStale = Date.now() - Number(lastAccessTime?.seconds) * 1000 > STALE_MS;
    const [name = '', workerVersion = ''] = identity?.split(' ') ?? [];
    return isStale ? [] : { name, version: workerVersion };
  });
}
