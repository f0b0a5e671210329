import type { AttachedFile } from '../../../../src/agents/port.ts';
import type { BuildResult } from '../../../../src/build/types.ts';
import type { Task } from '../../../../src/runs/task.ts';
import type { Assignment } from '../../../../src/state/record.ts';
import { pause } from '../../../../src/system/clock.ts';
import { NeedsPerson } from '../../../../src/system/errors.ts';
import { type Exchange, refPrefixOf } from '../exchange.ts';
import type { Progress } from '../payloads.ts';
import type { Message } from '../protocol.ts';
import type { Server } from '../temporal.ts';
import { assignmentFor, saveWorkerState } from './assignment.ts';
import { CallApprover } from './call-approver.ts';
import { applyEntry } from './log-entries.ts';
import { pushSectionInput } from './section-input.ts';
import { SectionWorkflow } from './section-workflow.ts';

const WORKER_CHECK_MS = 5000;

interface Ports {
  server: Server;
  exchange: Exchange;
  attachments(): AttachedFile[];
}

/** Sends a section to the workers, and applies their messages to the run until its workflow closes. */
export class RemoteSection {
  private readonly section: string;
  private readonly assignment: Assignment;
  private readonly refPrefix: string;
  private readonly workflow: SectionWorkflow;
  private readonly approver: CallApprover;
  private readonly progressRefs: string[] = [];
  private stopped?: BuildResult;

  constructor(
    private readonly task: Task,
    private readonly ports: Ports,
  ) {
    this.section = task.options.job().label;
    this.assignment = assignmentFor(task, this.section);
    this.refPrefix = refPrefixOf(this.assignment.workflow);
    this.workflow = new SectionWorkflow(ports.server, this.assignment.workflow);
    this.approver = new CallApprover(task.run);
  }

  async build(signal: AbortSignal): Promise<BuildResult | undefined> {
    const { section, assignment, workflow, approver } = this;
    const { session } = this.task.run;
    session.record.assignments ??= {};
    const { assignments } = session.record;
    const finished = new AbortController();
    try {
      if (assignments[section] !== assignment) await this.start(assignments, signal);
      await Promise.race([this.applyMessages(signal), this.watchWorker(finished.signal)]).finally(() =>
        finished.abort(),
      );
    } catch (error) {
      const stopping = assignment.worker ? workflow.cancel() : workflow.terminate();
      await stopping.catch(() => undefined);
      throw error;
    } finally {
      approver.failUnfinishedCalls();
      delete assignments[section];
      session.save();
    }
    await this.ports.exchange.remove(this.progressRefs);
    if (approver.budgetError) throw approver.budgetError;
    return this.stopped;
  }

  private async start(assignments: Record<string, Assignment>, signal: AbortSignal): Promise<void> {
    const { task, ports } = this;
    task.run.caller.dispatcher.enforceBudget();
    this.approver.markNotesSent();
    const request = await pushSectionInput(task, ports.attachments(), ports.exchange, this.refPrefix);
    assignments[this.section] = this.assignment;
    task.run.session.save();
    await this.workflow.start(request, signal);
  }

  private async applyMessages(signal: AbortSignal): Promise<void> {
    for (;;) {
      const { messages, isClosed, failure } = await this.workflow.receive(this.assignment.seen, signal);
      for (const message of messages) {
        if (message.kind === 'progress') await this.applyProgress(message);
        else await this.applyMessage(message, isClosed, signal);
      }
      if (failure) {
        const remedy = "Check the workers' logs, then run `angry-ralph resume`. The work is kept.";
        throw new NeedsPerson(`No worker could build ${this.section}: ${failure}`, remedy);
      }
      if (isClosed) return;
    }
  }

  private async applyMessage(message: Message, isClosed: boolean, signal: AbortSignal): Promise<void> {
    const { assignment, section } = this;
    const { session } = this.task.run;
    const { worker } = message;
    if (message.kind === 'started') this.dropLostWorker();
    if (message.kind === 'failed') session.notice('warning', `${worker} has dropped ${section}: ${message.reason}`);
    if (message.kind === 'call-request' && !isClosed) {
      const isApproved = this.approver.approve({ ...message.fields, section, worker });
      await this.workflow.answerCall(assignment.seen, isApproved, signal);
    }
    assignment.worker = message.kind === 'failed' ? undefined : worker;
    assignment.seen += 1;
    session.save();
  }

  private async applyProgress({ commit, worker }: Message & { kind: 'progress' }): Promise<void> {
    const { task, assignment } = this;
    const progress = await this.ports.exchange.get<Progress>(this.refPrefix, commit);
    if (!progress) {
      const remedy = 'Give the run and its workers the same --exchange, then run `angry-ralph resume`.';
      throw new NeedsPerson(`The work of ${worker} on ${this.section} is not in the exchange.`, remedy);
    }
    this.progressRefs.push(`${this.refPrefix}/${commit}`);
    for (const entry of progress.entries) await applyEntry(task, entry, worker);
    await saveWorkerState(task, assignment, progress.checkpoint.state);
    const { stopped } = progress;
    if (stopped?.kind === 'paused' || stopped?.kind === 'gave-up') {
      this.stopped = { ...stopped, reason: `${worker}: ${stopped.reason}`, state: task.state };
    }
  }

  /** Polls until the signal aborts, because a worker that dies sends no message. */
  private async watchWorker(signal: AbortSignal): Promise<never> {
    for (;;) {
      await pause(WORKER_CHECK_MS, signal);
      const { worker, seen } = this.assignment;
      if (!worker) continue;
      const isWaiting = await this.workflow.isWaitingForWorker(signal).catch(() => false);
      // A message that arrived meanwhile may be from the next worker.
      if (isWaiting && this.assignment.seen === seen) this.dropLostWorker();
    }
  }

  private dropLostWorker(): void {
    const { session } = this.task.run;
    const { worker } = this.assignment;
    this.approver.failUnfinishedCalls();
    if (!worker) return;
    this.assignment.worker = undefined;
    session.save();
    session.notice('warning', `${worker} was lost. The next free worker continues ${this.section}.`);
  }
}
