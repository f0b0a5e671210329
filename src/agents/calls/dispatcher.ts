import type { CallFields } from '../../state/events.ts';
import type { AnySession } from '../../state/session.ts';
import { awakeMs, sleepCount } from '../../system/clock.ts';
import { listed, oneLine } from '../../system/text.ts';
import { describeIncident, type Incident, noticeTopicOf } from '../../workspace/incident.ts';
import { asFields } from '../adapters/fields.ts';
import { createSpawnedAgent } from '../adapters/index.ts';
import { billedKey } from '../adapters/inspect.ts';
import { createHostAgent, hostRequestId } from '../host/agent.ts';
import { Mailbox } from '../host/mailbox.ts';
import type { Agent, CallKey, Outcome } from '../port.ts';
import { jsonSchemaOf, mayWrite, type Step } from '../replies/index.ts';
import { readReply } from '../replies/read.ts';
import type { Team } from '../team.ts';
import type { AgentWorkspace } from '../workspace.ts';
import { type Budget, enforceBudget } from './budget.ts';
import { removePromptFolder, writeCallFiles } from './prompt-folder.ts';
import { Recorder } from './recorder.ts';
import { createReplayAgent } from './recording.ts';
import { CallStore, callName } from './store.ts';
import type { StoredCall } from './stored-call.ts';

export interface CallPolicy {
  idleMs: number;
  deadlineMs: number;
  /** The deadline of the project's tests, before their baseline is known. */
  commandMs: number;
  timeoutRetries: number;
  /** The longest that one request may wait for usage limits, or for an outage to end. */
  maxWaitMs: number;
  /** Overrides `maxWaitMs` for usage limits. */
  maxLimitWaitMs?: number;
  budget: Budget;
  recordTo?: string;
  replayFrom?: string;
}

interface Dispatch extends Omit<CallKey, 'attempt'> {
  step: Step;
  requestKey: string;
  prompt: string;
  /** Like `Dispatcher.writeAttached`, for files that only this call gets. */
  attach?(call: string): string;
}

/** Makes single calls: checks the budget, has the workspace watch for changes, and stores the result before it is used. */
export class Dispatcher {
  readonly store: CallStore;
  /** Puts files beside a call's prompt, and returns the text that lists them in the prompt. */
  writeAttached = (_call: string): string => '';
  commandMs = () => this.policy.commandMs;
  /** Set on a worker: the coordinating run approves each call and receives its result. */
  coordinator?: { beforeCall(fields: CallFields): Promise<void>; afterCall(call: StoredCall): Promise<void> };
  /** The names of the calls that workers have in flight. */
  readonly remoteCalls = new Set<string>();
  private readonly mailbox: Mailbox;
  private readonly recorder?: Recorder;
  /** For each workspace: its calls in flight, and the agents that have used it since it was last idle. */
  private readonly visits = new Map<AgentWorkspace, { open: number; suspects: Set<string> }>();

  constructor(
    private readonly session: AnySession,
    firstWorkspace: AgentWorkspace,
    private readonly team: Team,
    readonly policy: CallPolicy,
  ) {
    this.store = new CallStore(session.folder);
    this.mailbox = new Mailbox(session.folder);
    if (policy.recordTo) this.recorder = new Recorder(policy.recordTo, session, firstWorkspace, team, this.store);
    session.record.usage = this.store.usage;
  }

  async open({ thorough }: { thorough: boolean }): Promise<void> {
    const { team, session } = this;
    // A request whose reply was stored just before a crash is no longer waiting.
    const calls = this.mailbox.requests().length > 0 ? this.store.all() : [];
    for (const call of calls) this.mailbox.withdraw(hostRequestId(session.record.id, call));
    await this.recorder?.open(thorough);
    for (const name of new Set([team.builder, ...team.reviewers, ...Object.values(team.steps), ...team.fallback])) {
      const profile = team.profiles.get(name);
      const key = profile?.adapter && billedKey(profile, process.env);
      if (key)
        session.notice(
          'warning',
          `${key} is set, so ${name} bills that API key and not a subscription. Unset it to use your login.`,
        );
    }
  }

  /** A host agent's request survives a stop, unless `stopHost` is set because the run is over or was cancelled. */
  close({ stopHost }: { stopHost: boolean }): void {
    if (stopHost) this.mailbox.clear();
    if (this.mailbox.requests().length === 0) removePromptFolder(this.session);
  }

  enforceBudget(): void {
    const { usage, charged } = this.store;
    const inFlight = [...this.visits.values()].reduce((sum, { open }) => sum + open, this.remoteCalls.size);
    enforceBudget(this.policy.budget, { usage, activeMs: this.session.activeMs, calls: charged + inFlight });
  }

  async dispatch(workspace: AgentWorkspace, { requestKey, prompt, attach, ...place }: Dispatch): Promise<StoredCall> {
    const { session } = this;
    session.signal.throwIfAborted();
    this.enforceBudget();
    const key = this.store.reserveKey(place);
    const fields = { call: callName(key), ...key };
    if (this.coordinator) await this.coordinator.beforeCall(fields);
    const startedAt = new Date().toISOString();
    const startedAwake = awakeMs();
    const sleepsBefore = sleepCount();
    const writes = mayWrite(place.step);
    const before = writes ? workspace.tree : undefined;

    const visit = this.visits.get(workspace) ?? { open: 0, suspects: new Set<string>() };
    this.visits.set(workspace, visit);
    visit.open += 1;
    visit.suspects.add(key.agent);
    session.emit({ type: 'call_started', ...fields });
    const work = () => this.callAgent(workspace, key, place.step, prompt + (attach?.(fields.call) ?? ''));
    const profile = this.team.profiles.get(key.agent);
    const writer = profile && !profile.adapter ? 'host' : 'agent';
    const watched = writes ? workspace.write(work, writer) : workspace.read(work);
    const { value, incidents } = await watched.finally(() => {
      visit.open -= 1;
    });

    const after = writes ? workspace.tree : undefined;
    const outcome = this.checkDenials(key, value, before !== undefined && before === after);
    const uncharged = outcome.kind === 'limit' || (outcome.kind !== 'reply' && sleepCount() > sleepsBefore);
    const durationMs = awakeMs() - startedAwake;
    const call = { ...key, occasion: requestKey, startedAt, durationMs, outcome, uncharged, before, after, incidents };
    this.store.finish(call);
    this.mailbox.withdraw(hostRequestId(session.record.id, key));
    this.report(incidents, visit.suspects);
    if (visit.open === 0) visit.suspects.clear();
    await this.publish(call);
    await this.coordinator?.afterCall(call);
    return call;
  }

  /** Emits and records a stored call, whether it was made here or by a worker. */
  async publish(call: StoredCall, worker?: string): Promise<void> {
    const { session } = this;
    const { step, section, unit, agent, attempt, outcome, durationMs } = call;
    session.save();
    const message = outcome.kind === 'reply' ? undefined : outcome.message;
    session.emit({
      type: 'call_finished',
      call: callName(call),
      step,
      section,
      unit,
      agent,
      attempt,
      worker,
      outcome: outcome.kind,
      message,
      duration_ms: durationMs,
      usage: session.usageTotals,
    });
    await this.recorder?.add(call);
  }

  private async callAgent(workspace: AgentWorkspace, key: CallKey, step: Step, task: string): Promise<Outcome> {
    const { session, policy } = this;
    const call = callName(key);
    const prompt = session.mask(task + this.writeAttached(call));
    const { promptFile, schemaFile, remove } = writeCallFiles(session, call, prompt, jsonSchemaOf(step));
    const transcript = this.store.begin(key, prompt, session.mask);
    const outcome = await this.agentNamed(key.agent, workspace)
      .call({
        ...key,
        access: mayWrite(step) ? 'write' : 'read',
        workspace: workspace.root,
        checkout: session.location.root,
        exec: workspace.exec,
        promptFile,
        schemaFile,
        env: { ...process.env, ...workspace.env },
        idleMs: policy.idleMs,
        deadlineMs: policy.deadlineMs,
        commandMs: this.commandMs(),
        signal: session.signal,
        onActivity(text) {
          transcript.writeAction(text);
          session.emit({ type: 'call_activity', call, text });
        },
        onOutput: transcript.write,
      })
      .finally(transcript.close);
    remove();
    if (outcome.kind !== 'reply') return { ...outcome, message: session.mask(outcome.message) };
    // What an agent merely echoes is not its reply.
    return { ...outcome, text: session.mask(outcome.text.replace(prompt.trim(), '')) };
  }

  private agentNamed(name: string, { git }: AgentWorkspace): Agent {
    const { session, policy } = this;
    if (policy.replayFrom) return createReplayAgent(name, policy.replayFrom, git);
    const profile = this.team.profiles.get(name);
    if (profile?.adapter) return createSpawnedAgent(profile);
    return createHostAgent(name, session.record.id, this.mailbox, (id) =>
      session.notice(
        'info',
        `Request ${id} is waiting: collect it with \`angry-ralph next\`, answer it with \`angry-ralph reply\`.`,
      ),
    );
  }

  /** Stops for the user if an agent was denied its tools and changed nothing, since every retry would fail the same way. */
  private checkDenials({ agent, step }: CallKey, outcome: Outcome, changedNothing: boolean): Outcome {
    if (outcome.kind !== 'reply' || !outcome.denials?.length) return outcome;
    const refused = `was denied permission for: ${listed(outcome.denials.map((denial) => oneLine(denial, 100)))}`;
    const isDispute = () => {
      const read = readReply(step as Step, outcome.text);
      return 'reply' in read && asFields(read.reply).status === 'dispute';
    };
    if (changedNothing && step !== 'repair' && !isDispute()) {
      const remedy = `Allow that in ${agent}'s own settings, or with agents.${agent}.args in angry-ralph.yaml.`;
      return { kind: 'needs-person', message: `It changed nothing, and ${refused}.`, remedy, usage: outcome.usage };
    }
    this.session.notice('warning', `${agent} ${refused}.`);
    return outcome;
  }

  private report(incidents: readonly Incident[], suspects: Set<string>): void {
    const { session } = this;
    const who = suspects.size > 1 ? `One of ${listed([...suspects])}` : listed([...suspects]);
    for (const incident of incidents) {
      const text = describeIncident(who, incident);
      session.emit({ type: 'notice', level: 'warning', text, about: noticeTopicOf(incident) });
    }
    session.documents.restoreMissing();
  }
}
