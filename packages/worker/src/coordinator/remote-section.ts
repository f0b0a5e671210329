import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import { basename } from 'node:path';
import { WorkflowFailedError, type WorkflowHandle, WorkflowNotFoundError } from '@temporalio/client';
import type { AttachedFile } from '../../../../src/agents/port.ts';
import type { BuildResult } from '../../../../src/build/types.ts';
import type { Task } from '../../../../src/runs/task.ts';
import type { CallFields } from '../../../../src/state/events.ts';
import { activeNotes } from '../../../../src/state/notes.ts';
import type { Assignment } from '../../../../src/state/record.ts';
import { NeedsPerson } from '../../../../src/system/errors.ts';
import { hashOf } from '../../../../src/system/hash.ts';
import { type Exchange, refsOfRun } from '../exchange.ts';
import { type Progress, treesIn } from '../payloads.ts';
import { type Inbox, type Message, type Order, permit, queueOf, receive } from '../protocol.ts';
import type { Server } from '../temporal.ts';
import { version } from '../version.ts';
import type { buildSection } from '../workflow.ts';
import { takeEntry } from './entries.ts';
import { describeHandover } from './handover.ts';
import type { Roster } from './roster.ts';

/** For a worker to end its agent, which is given 5 s. */
const CANCEL_GRACE_MS = 12_000;

interface Ports {
  server: Server;
  exchange: Exchange;
  roster: Roster;
  files(): AttachedFile[];
}

/** One workflow, as the run sees it: from handing a section out until a worker hands it back. */
export class RemoteSection {
  private readonly section: string;
  private readonly assignment: Assignment;
  private readonly handle: WorkflowHandle<typeof buildSection>;
  private readonly notes: string;
  private readonly openCalls = new Map<string, CallFields>();
  private readonly progressRefs: string[] = [];
  private stopped?: BuildResult;
  /** Why a call was not allowed. */
  private budgetError?: unknown;

  constructor(
    private readonly task: Task,
    private readonly ports: Ports,
  ) {
    const { record } = task.run.session;
    this.section = task.options.job().label;
    const earlier = record.assignments?.[this.section];
    const stateHash = hashOf(JSON.stringify(task.state));
    const workflow = `${record.id}/${this.section}/${randomUUID().slice(0, 8)}`;
    // A workflow that is left behind ends by itself, when nobody allows its next call.
    this.assignment = earlier?.stateHash === stateHash ? earlier : { workflow, seen: 0, stateHash };
    this.handle = ports.server.client.workflow.getHandle(this.assignment.workflow);
    this.notes = this.readNotes();
  }

  async build(): Promise<BuildResult | undefined> {
    const { session } = this.task.run;
    const { roster, exchange } = this.ports;
    const signal = AbortSignal.any([session.signal, roster.signal]);
    session.record.assignments ??= {};
    const { assignments } = session.record;
    roster.sections += 1;
    try {
      if (assignments[this.section] !== this.assignment) await this.start(assignments, signal);
      await this.follow(signal);
    } catch (error) {
      await this.cancel();
      throw error;
    } finally {
      roster.sections -= 1;
      this.closeOpenCalls();
      delete assignments[this.section];
      session.save();
    }
    await exchange.remove(this.progressRefs);
    if (this.budgetError) throw this.budgetError;
    return this.stopped;
  }

  private get refs(): string {
    return refsOfRun(this.assignment.workflow);
  }

  private async start(assignments: Record<string, Assignment>, signal: AbortSignal): Promise<void> {
    const { task, ports, refs, assignment } = this;
    const { session, caller, workspace } = task.run;
    caller.dispatcher.enforceBudget();
    const handover = await describeHandover(task, this.section, ports.files());
    const trees = treesIn(handover.input.state, handover.calls);
    const commit = await ports.exchange.put(refs, handover, trees, task.state.baseCommit);
    const project = hashOf(hostname() + workspace.options.repository.commonDir, 12);
    const order: Order = { project, name: basename(session.location.root), run: session.record.id, refs, commit };
    assignments[this.section] = assignment;
    session.save();
    const options = { workflowId: assignment.workflow, taskQueue: queueOf(version), args: [order] };
    await ports.server.request(signal, () => ports.server.client.workflow.start('buildSection', options));
  }

  private async follow(signal: AbortSignal): Promise<void> {
    for (;;) {
      const { messages, isOver, failure } = await this.ports.server.request(signal, () => this.receive());
      for (const message of messages) await this.take(message, isOver ? undefined : signal);
      if (failure) {
        const remedy = 'Look at what the workers print, then run `angry-ralph resume`. The work is kept.';
        throw new NeedsPerson(`No worker could build ${this.section}: ${failure}`, remedy);
      }
      if (isOver) return;
    }
  }

  /** A workflow that was terminated, or that the server has lost, is over with nothing more to say. */
  private async receive(): Promise<Inbox> {
    const { seen } = this.assignment;
    const whenClosed = async (): Promise<Inbox> => {
      const inbox = await this.handle.result().catch(ignoreClosed);
      return { ...inbox, messages: inbox?.messages.slice(seen) ?? [], isOver: true };
    };
    return (await this.handle.executeUpdate(receive, { args: [seen] }).catch(ignoreClosed)) ?? whenClosed();
  }

  /** `signal` is absent where the workflow is over, and waits for no answer. */
  private async take(message: Message, signal?: AbortSignal): Promise<void> {
    const { assignment, section } = this;
    const { session } = this.task.run;
    const { worker } = message;
    if (message.kind === 'progress') return this.takeProgress(message.commit, worker);
    if (message.kind === 'may-call' && signal) {
      const isGranted = this.admit({ ...message.fields, section, worker });
      const answer = () => this.handle.signal(permit, assignment.seen, isGranted).catch(ignoreClosed);
      await this.ports.server.request(signal, answer);
    }
    if (message.kind === 'failed') session.notice('warning', `${worker} has dropped ${section}: ${message.reason}`);
    if (message.kind === 'started') {
      this.closeOpenCalls();
      if (assignment.worker)
        session.notice('warning', `${assignment.worker} was lost. ${section} goes on at ${worker}.`);
    }
    assignment.worker = message.kind === 'failed' ? undefined : worker;
    assignment.seen += 1;
    session.save();
  }

  private admit(fields: CallFields): boolean {
    const { session, caller } = this.task.run;
    // The section is handed out again, with the new notes.
    if (session.signal.aborted || this.readNotes() !== this.notes) return false;
    try {
      caller.dispatcher.enforceBudget();
    } catch (error) {
      this.budgetError = error;
      return false;
    }
    caller.dispatcher.remoteCalls.add(fields.call);
    this.openCalls.set(fields.call, fields);
    session.emit({ type: 'call_started', ...fields });
    return true;
  }

  private async takeProgress(commit: string, worker: string): Promise<void> {
    const { task, assignment } = this;
    const progress = await this.ports.exchange.get<Progress>(this.refs, commit);
    if (!progress) {
      const remedy = 'Give the run and its workers the same --exchange, then run `angry-ralph resume`.';
      throw new NeedsPerson(`The work of ${worker} on ${this.section} is not in the exchange.`, remedy);
    }
    this.progressRefs.push(`${this.refs}/${commit}`);
    for (const entry of progress.entries) await takeEntry(task, entry, worker);
    // Where the work stands, and whether it has landed, is the run's knowledge alone.
    const { baseCommit, base, isCommitting } = task.state;
    const state = { ...progress.state, baseCommit, base, isCommitting };
    await task.options.workspace.options.pins.add(...treesIn(state, []));
    task.options.holder.build = state;
    assignment.stateHash = hashOf(JSON.stringify(state));
    assignment.seen += 1;
    task.run.session.save();
    const { stopped } = progress;
    if (stopped?.kind === 'paused' || stopped?.kind === 'gave-up')
      this.stopped = { ...stopped, reason: `${worker}: ${stopped.reason}`, state };
  }

  /** Waits until the worker has ended its agent. One that cannot be reached does so when its heartbeat fails. */
  private async cancel(): Promise<void> {
    const { handle, assignment } = this;
    const stop = async () => {
      if (!assignment.worker) return handle.terminate();
      await handle.cancel();
      return handle.result();
    };
    await this.ports.server.request<unknown>(AbortSignal.timeout(CANCEL_GRACE_MS), stop).catch(() => undefined);
  }

  private closeOpenCalls(): void {
    const { session, caller } = this.task.run;
    for (const [call, fields] of this.openCalls) {
      if (!caller.dispatcher.remoteCalls.delete(call)) continue;
      const ending = { outcome: 'failed', message: 'it was cut short', duration_ms: 0, usage: session.usageTotals };
      session.emit({ type: 'call_finished', ...fields, ...ending });
    }
    this.openCalls.clear();
  }

  private readNotes(): string {
    return JSON.stringify(activeNotes(this.task.run.session.folder));
  }
}

function ignoreClosed(error: unknown): undefined {
  if (error instanceof WorkflowNotFoundError || error instanceof WorkflowFailedError) return undefined;
  throw error;
}
