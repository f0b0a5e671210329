import { activeNotes } from '../../state/notes.ts';
import type { AnySession } from '../../state/session.ts';
import { pause } from '../../system/clock.ts';
import { bullets, fenced } from '../../system/markdown.ts';
import { formatDuration, oneLine, trimMiddle } from '../../system/text.ts';
import { update } from '../../system/update.ts';
import { describeUnfinishedWork, type Incident } from '../../workspace/incident.ts';
import type { AttachedFile } from '../port.ts';
import type { Prompts } from '../prompts.ts';
import { jsonSchemaOf, type Step } from '../replies/index.ts';
import { readReply } from '../replies/read.ts';
import type { Team } from '../team.ts';
import type { AgentWorkspace } from '../workspace.ts';
import {
  AgentAtLimit,
  AgentFailed,
  AgentTimedOut,
  AgentUnavailable,
  type Answer,
  type Ask,
  type Request,
} from './ask.ts';
import type { Dispatcher } from './dispatcher.ts';
import { writeAttached } from './prompt-folder.ts';
import { RetryPolicy } from './retry-policy.ts';
import type { StoredCall } from './stored-call.ts';
import { LONGEST_OPTIONAL_WAIT_MS, type Unavailability } from './unavailable.ts';

const WAIT_SLICE_MS = 1000;

function earlierReset<T extends { until?: number }>(a: T, b: T): T {
  return (b.until ?? 0) < (a.until ?? 0) ? b : a;
}

/** Turns calls into replies: retries, limit waits, fallbacks and schema checks, written once for every agent. */
export class Caller {
  constructor(
    private readonly session: AnySession,
    private readonly workspace: AgentWorkspace,
    readonly dispatcher: Dispatcher,
    private readonly prompts: Prompts,
    private readonly team: Team,
    private readonly limits = new Map<string, { until: number; message: string }>(),
  ) {}

  /** Returns a caller for another workspace. Both share what they learn about usage limits. */
  at(workspace: AgentWorkspace): Caller {
    return new Caller(this.session, workspace, this.dispatcher, this.prompts, this.team, this.limits);
  }

  /** Every later call of the run gets these files beside its prompt. */
  attach(files: () => AttachedFile[]): void {
    this.dispatcher.writeAttached = (call) => this.attachFiles(call, 'files', files());
  }

  private attachFiles(call: string, prompt: string, files: AttachedFile[] = []): string {
    const lines = writeAttached(this.session, call, files);
    return lines.length > 0 ? `\n${this.prompts.render(prompt, { files: fenced(bullets(lines)) })}` : '';
  }

  /** An agent's commands get as long as the tests, whose deadline grows with their baseline. */
  followTestDeadline(deadlineMs: () => number): void {
    this.dispatcher.commandMs = deadlineMs;
  }

  /** Adds the user's notes and, unless the step's reply is plain text, the reply format to a task. */
  fullPrompt(step: Step, task: string, problem?: string): string {
    const { project } = this.session.record.flags;
    const prompt = project ? `${task}\n${this.prompts.render('project', { folder: `\`${project}\`` })}` : task;
    const shape = jsonSchemaOf(step);
    if (!shape) return [prompt, this.notes()].filter(Boolean).join('\n');
    const schema = fenced(JSON.stringify(shape), 'json');
    return `${prompt}\n${this.notes()}${this.prompts.render('reply', { schema, problem: fenced(problem) })}`;
  }

  readonly ask: Ask = (request) => this.askUntilUsable(request);

  private async askUntilUsable<S extends Step>(request: Request<S>): Promise<Answer<S>> {
    const { step, section, unit } = request;
    const requestKey = JSON.stringify([this.session.record.epoch, step, section ?? unit, request.agent, request.turn]);
    const earlier = this.dispatcher.store.forRequest(requestKey);
    const retries = new RetryPolicy(this.dispatcher.policy.timeoutRetries, request.crashRetries);
    const incidents: Incident[] = [];
    const attach = (call: string) => this.attachFiles(call, 'screenshots', request.files);
    let firstWaitAt: number | undefined;
    let problem: string | undefined;

    for (;;) {
      const stored = await this.takeStored(earlier);
      const agent = stored?.agent ?? (await this.availableAgent(request, firstWaitAt));
      const prompt = this.fullPrompt(step, request.prompt, problem);
      const call =
        stored ??
        (await this.dispatcher.dispatch(this.workspace, { step, section, unit, agent, requestKey, prompt, attach }));
      const { outcome } = call;

      if (outcome.kind === 'reply') {
        incidents.push(...call.incidents);
        const read = readReply(step, outcome.text);
        if ('reply' in read) return { reply: read.reply, agent, isPlainText: read.isPlainText ?? false, incidents };
        problem = read.problem;
        if (!retries.allowsRetry('malformed')) throw this.failure(call, problem);
        this.session.notice('warning', `Asking ${agent} again for its ${step} reply. ${oneLine(problem, 200)}`);
        continue;
      }

      if (call.before) await this.undoBrokenCall(call.before);
      if (outcome.kind === 'needs-person') {
        const unavailability = this.unavailabilityOf(agent, request);
        if (unavailability) throw new AgentUnavailable(unavailability.message, unavailability.remedy);
        throw new AgentUnavailable(
          `${agent} cannot work: ${outcome.message}`,
          `${outcome.remedy} Then run \`angry-ralph resume\`.`,
        );
      }
      if (outcome.kind === 'limit') {
        firstWaitAt ??= Date.now();
        this.limits.set(agent, { until: retries.endOfLimit(outcome, Date.now()), message: outcome.message });
        continue;
      }
      const failure = call.uncharged ? 'uncharged' : outcome.kind;
      if (failure === 'passing') {
        const wait = retries.nextTransientDelay(this.toleratedOutageMs(agent, request));
        if (wait === undefined) throw this.failure(call, outcome.message);
        await this.waitUntil(Date.now() + wait, agent, outcome.message);
      } else if (!retries.allowsRetry(failure)) throw this.failure(call, outcome.message);
    }
  }

  private async undoBrokenCall(before: string): Promise<void> {
    const { workspace, session } = this;
    if (!workspace.save || workspace.tree === before) return;
    session.notice('info', describeUnfinishedWork(await workspace.save('broken-call')), 'set-aside');
    await workspace.restore?.(before);
  }

  /** An agent that has never answered is more likely misconfigured than in an outage. */
  private toleratedOutageMs(agent: string, { hasAlternative }: Request<Step>): number {
    const { store, policy } = this.dispatcher;
    return store.answered.has(agent) && !hasAlternative ? policy.maxWaitMs : 0;
  }

  /** Notes are read for every call, since the user may add one at any time. */
  private notes(): string {
    const notes = activeNotes(this.session.folder).map(({ text }) => text);
    for (const text of notes) this.session.notice('info', `Your note is in every prompt now: ${oneLine(text, 200)}`);
    return notes.length > 0 ? `${this.prompts.render('notes', { notes: bullets(notes) })}\n` : '';
  }

  /** Returns the next reusable call that an earlier process stored for this request, and restores its file changes. */
  private async takeStored(earlier: StoredCall[]): Promise<StoredCall | undefined> {
    for (let call = earlier.shift(); call; call = earlier.shift()) {
      const { outcome, uncharged, before, after } = call;
      if (uncharged || outcome.kind === 'needs-person' || outcome.kind === 'passing') continue;
      if (!this.workspace.restore) return call;
      if (before !== undefined && before !== this.workspace.tree) continue;
      if (after && outcome.kind === 'reply') await this.workspace.restore(after);
      return call;
    }
    return undefined;
  }

  /** The agent itself, or a fallback while it is at a usage limit. With all at their limits, waits for the first reset. */
  private async availableAgent(request: Request<Step>, firstWaitAt = Date.now()): Promise<string> {
    const preferred = request.agent;
    const candidates = [preferred, ...this.team.fallback]
      .filter((name) => !this.unavailabilityOf(name, request))
      .map((name) => ({ name, ...this.limits.get(name) }));
    const unavailability = this.unavailabilityOf(preferred, request);
    if (unavailability && (!unavailability.until || candidates.length === 0))
      throw new AgentUnavailable(unavailability.message, unavailability.remedy);
    const free = candidates.find(({ until = 0 }) => until <= Date.now());
    if (free && free.name !== preferred)
      this.session.notice('warning', `${preferred} is at its usage limit; ${free.name} stands in.`);
    if (free) return free.name;

    const { name, until = 0, message = '' } = candidates.reduce(earlierReset);
    const { policy } = this.dispatcher;
    const { maxLimitWaitMs: maxWaitMs = policy.maxWaitMs, replayFrom } = policy;
    if (request.hasAlternative && until - firstWaitAt > Math.min(maxWaitMs, LONGEST_OPTIONAL_WAIT_MS) && !replayFrom) {
      const remedy = `It is left out until ${new Date(until).toLocaleString()}.`;
      throw new AgentUnavailable(`${name} is at a usage limit. It said: ${message}`, remedy);
    }
    if (until - firstWaitAt > maxWaitMs && !replayFrom) {
      const paused = new AgentAtLimit(
        `Paused: ${name} is at a usage limit, and the wait would pass --max-wait (${formatDuration(maxWaitMs)}). It said: ${message}`,
        `Run \`angry-ralph resume\` after ${new Date(until).toLocaleString()}, or now with a longer --max-wait or a --fallback agent.`,
      );
      throw update(paused, { until });
    }
    await this.waitUntil(until, name, message);
    if (this.limits.get(name)?.until === until) this.limits.delete(name);
    return this.availableAgent(request, firstWaitAt);
  }

  private unavailabilityOf(agent: string, { hasAlternative }: Request<Step>): Unavailability | undefined {
    return hasAlternative ? this.dispatcher.store.unavailable.of(agent) : undefined;
  }

  /** Polls the wall clock, because timers stop while the machine sleeps and a limit's reset does not. */
  private async waitUntil(until: number, agent: string, reason: string): Promise<void> {
    if (this.dispatcher.policy.replayFrom) return;
    this.session.emit({
      type: 'wait_started',
      agent,
      reason: oneLine(reason, 200),
      until: new Date(until).toISOString(),
    });
    while (Date.now() < until) {
      this.dispatcher.enforceBudget();
      await pause(Math.min(WAIT_SLICE_MS, until - Date.now()), this.session.signal);
    }
    this.session.emit({ type: 'wait_finished', agent });
  }

  private failure({ agent, step, outcome }: StoredCall, cause: string): AgentFailed {
    const Failure = outcome.kind === 'timeout' ? AgentTimedOut : AgentFailed;
    return new Failure(
      `${agent} gave no usable reply in the ${step} step. ${trimMiddle(cause, 1500)}`,
      `Its transcripts are in ${this.session.folder}/calls. Fix what they show, then run \`angry-ralph resume\`.`,
    );
  }
}
