import type { Run } from '../../../../src/runs/run.ts';
import { awakeMs } from '../../../../src/system/clock.ts';
import { Paused } from '../../../../src/system/errors.ts';
import { formatDuration, listed } from '../../../../src/system/text.ts';
import { ROSTER_QUEUE } from '../protocol.ts';
import type { Server } from '../temporal.ts';
import { version } from '../version.ts';

const INTERVAL_MS = 5000;
/** A worker polls once a minute, and the server lists it for five minutes after its last poll. */
const STALE_MS = 90_000;
const ACTIVITY_QUEUE = 2;

/** Tells the user who is there to build, and pauses a run that has waited too long for anybody. */
export class Roster {
  private readonly gaveUp = new AbortController();
  readonly signal = this.gaveUp.signal;
  /** How many sections are with the workers, or waiting for one. */
  sections = 0;
  private lastServedAt = awakeMs();
  private timer?: NodeJS.Timeout;

  constructor(
    private readonly run: Run,
    private readonly server: Server,
    private readonly address: string,
  ) {}

  async open(): Promise<void> {
    const problem = await this.look();
    if (problem) this.run.session.notice('warning', problem);
    this.timer = setInterval(() => this.check(), INTERVAL_MS);
  }

  close(): void {
    clearInterval(this.timer);
    this.timer = undefined;
  }

  private async check(): Promise<void> {
    const problem = this.sections > 0 ? await this.look() : undefined;
    if (!problem) this.lastServedAt = awakeMs();
    const waitedMs = awakeMs() - this.lastServedAt;
    if (!problem || !this.timer) return;
    const { maxWaitMs } = this.run.settings.calls;
    // A server that has just started again has yet to hear from its workers.
    if (waitedMs > 1.5 * INTERVAL_MS) this.run.session.notice('warning', problem);
    if (waitedMs <= maxWaitMs) return;
    const remedy = 'Go on with `angry-ralph resume` once a worker is there, or build here by adding `--temporal none`.';
    this.gaveUp.abort(new Paused(`Paused after --max-wait (${formatDuration(maxWaitMs)}). ${problem}`, remedy));
  }

  /** Gives the reason why nothing can be built, if there is one. */
  private async look(): Promise<string | undefined> {
    const workers = await this.listWorkers().catch(() => undefined);
    if (!workers) return `The Temporal server at ${this.address} does not answer.`;
    const [ours, others] = [
      workers.filter((it) => it.version === version),
      workers.filter((it) => it.version !== version),
    ];
    for (const other of others) {
      const text = `The worker ${other.name} has version ${other.version}, and gets no work from this run, which has ${version}.`;
      if (!this.signal.aborted) this.run.session.notice('warning', text);
    }
    if (ours.length === 0)
      return `No worker of version ${version} is available at ${this.address}. Start one with angry-ralph-worker.`;
    if (!this.timer)
      this.run.session.notice(
        'info',
        `Workers: ${listed(
          ours.map(({ name }) => name),
          10,
        )}.`,
      );
    return undefined;
  }

  private async listWorkers(): Promise<{ name: string; version: string }[]> {
    const { client, request } = this.server;
    const query = {
      namespace: client.options.namespace,
      taskQueue: { name: ROSTER_QUEUE },
      taskQueueType: ACTIVITY_QUEUE,
    };
    const { pollers } = await request(AbortSignal.timeout(INTERVAL_MS), () =>
      client.workflowService.describeTaskQueue(query),
    );
    return pollers.flatMap(({ identity, lastAccessTime }) => {
      const [name = '', itsVersion = ''] = identity?.split(' ') ?? [];
      const isStale = Date.now() - Number(lastAccessTime?.seconds) * 1000 > STALE_MS;
      return isStale ? [] : { name, version: itsVersion };
    });
  }
}
