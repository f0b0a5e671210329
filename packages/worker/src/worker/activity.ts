import { Context } from '@temporalio/activity';
import { messageOf } from '../../../../src/system/errors.ts';
import { Git } from '../../../../src/system/git/git.ts';
import { trimMiddle } from '../../../../src/system/text.ts';
import { Exchange } from '../exchange.ts';
import type { Progress, SectionInput } from '../payloads.ts';
import type { BuildRequest } from '../protocol.ts';
import type { Server } from '../temporal.ts';
import { type BuildOutcome, buildSection } from './build-section.ts';
import type { WorkerConfig } from './config.ts';
import { log } from './log.ts';
import { openProject, openRepository, type Project } from './project.ts';
import { Publisher } from './publisher.ts';
import { createSender, ReplacedError, type Send } from './sender.ts';

const HEARTBEAT_MS = 1000;
const MAX_REASON_LENGTH = 2000;
const FETCHED_REF = 'refs/angry-ralph/fetched';

/** The workflow's one activity. Temporal retries it on any worker if it throws or its heartbeat stops. */
export class BuildActivity {
  /** Stays open between the sections of one run. */
  private project?: Project;

  constructor(
    private readonly config: WorkerConfig,
    private readonly cacheFolder: string,
    private readonly server: Server,
  ) {}

  async run(request: BuildRequest): Promise<BuildOutcome> {
    const context = Context.current();
    const signal = context.cancellationSignal;
    const send = createSender(this.server, this.config.name, signal);
    const heartbeat = setInterval(() => context.heartbeat(), HEARTBEAT_MS);
    try {
      return await this.build(request, send, signal);
    } catch (error) {
      await this.closeProject();
      const reason = signal.aborted ? 'The build was cancelled.' : trimMiddle(messageOf(error), MAX_REASON_LENGTH);
      log(`Dropped a section of run ${request.runId}: ${reason}`);
      signal.throwIfAborted();
      await send({ kind: 'failed', reason });
      throw new Error(`${this.config.name}: ${reason}`);
    } finally {
      clearInterval(heartbeat);
    }
  }

  async closeProject(): Promise<void> {
    const { project } = this;
    this.project = undefined;
    await project?.workspace.close({ stopHost: true });
  }

  private async build(request: BuildRequest, send: Send, signal: AbortSignal): Promise<BuildOutcome> {
    const { config } = this;
    const { runId, refPrefix, inputCommit } = request;
    const reply = await send({ kind: 'started' });
    if (reply.kind !== 'accepted') throw new ReplacedError();

    const location = await openRepository(this.cacheFolder, request);
    const git = new Git(location.root);
    const exchange = new Exchange(git, config.exchange, signal);
    const input = await exchange.get<SectionInput>(refPrefix, inputCommit, FETCHED_REF);
    if (!input) throw new Error("The section is not in this worker's exchange. Use the same --exchange as the run.");
    const { progressCommit } = reply;
    const progress = progressCommit ? await exchange.get<Progress>(refPrefix, progressCommit, FETCHED_REF) : undefined;
    const { checkpoint } = progress ?? input;
    log(`Building ${input.build.job.label} of run ${runId}`);

    if (this.project?.runId !== runId) await this.closeProject();
    this.project ??= await openProject(location, runId, checkpoint.state.baseCommit, config);
    const { project } = this;
    const publisher = new Publisher(checkpoint, {
      request,
      git,
      // Without the signal, because an interrupted push could leave a ref that nobody removes.
      exchange: new Exchange(git, config.exchange),
      send,
      secrets: project.secrets,
    });
    return buildSection({ ...input, checkpoint }, { config, project, publisher, send, signal });
  }
}
