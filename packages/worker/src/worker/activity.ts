import { Context } from '@temporalio/activity';
import { messageOf } from '../../../../src/system/errors.ts';
import { Git } from '../../../../src/system/git/git.ts';
import { trimMiddle } from '../../../../src/system/text.ts';
import { Exchange } from '../exchange.ts';
import type { Handover, Progress } from '../payloads.ts';
import type { Order } from '../protocol.ts';
import type { Server } from '../temporal.ts';
import { buildHere } from './build-here.ts';
import type { WorkerConfig } from './config.ts';
import { log, logEvent } from './log.ts';
import { openProject, openRepository, type Project } from './project.ts';
import { Publisher, Replaced } from './publisher.ts';
import { createSender, type Send } from './sender.ts';

const HEARTBEAT_MS = 1000;
const FETCHED_REF = 'refs/angry-ralph/fetched';

/** The workflow's one activity. Temporal gives it to another worker when it throws, or when its heartbeat stops. */
export class BuildActivity {
  private project?: Project;

  constructor(
    private readonly config: WorkerConfig,
    private readonly home: string,
    private readonly server: Server,
  ) {}

  /** Gives the end of the usage limit that it met, if it met one. */
  async run(order: Order): Promise<number | undefined> {
    const context = Context.current();
    const signal = context.cancellationSignal;
    const send = createSender(this.server, this.config.name, signal);
    const heartbeat = setInterval(() => context.heartbeat(), HEARTBEAT_MS);
    try {
      return await this.build(order, send, signal);
    } catch (error) {
      await this.close();
      const reason = signal.aborted ? 'It was told to stop.' : trimMiddle(messageOf(error), 2000);
      log(`Dropped a section of run ${order.run}: ${reason}`);
      signal.throwIfAborted();
      await send({ kind: 'failed', reason });
      throw new Error(`${this.config.name}: ${reason}`);
    } finally {
      clearInterval(heartbeat);
    }
  }

  async close(): Promise<void> {
    const { project } = this;
    this.project = undefined;
    await project?.workspace.close({ stopHost: true });
  }

  private async build(order: Order, send: Send, signal: AbortSignal): Promise<number | undefined> {
    const { config } = this;
    const reply = await send({ kind: 'started' });
    if (reply.kind !== 'accepted') throw new Replaced();
    const location = await openRepository(this.home, order);
    const git = new Git(location.root);
    const exchange = new Exchange(git, config.exchange);
    const download = new Exchange(git, config.exchange, signal);
    const handover = await download.get<Handover>(order.refs, order.commit, FETCHED_REF);
    if (!handover) throw new Error('The section is not in its exchange. Give it the same --exchange as the run.');
    const progress = reply.latest ? await download.get<Progress>(order.refs, reply.latest, FETCHED_REF) : undefined;
    const { state, calls } = progress ?? { state: handover.input.state, calls: handover.calls };
    log(`Building ${handover.input.job.label} of run ${order.run}`);

    if (this.project?.run !== order.run) await this.close();
    this.project ??= await openProject(location, { run: order.run, baseCommit: state.baseCommit }, config);
    const { project } = this;
    const publisher = new Publisher({ order, git, exchange, send, secrets: project.secrets }, { state, calls });
    return buildHere(handover, { config, project, publisher, send, listener: logEvent, signal });
  }
}
