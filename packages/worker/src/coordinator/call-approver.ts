import type { Run } from '../../../../src/runs/run.ts';
import type { CallFields } from '../../../../src/state/events.ts';
import { activeNotes } from '../../../../src/state/notes.ts';

/** Decides whether a section's worker may call an agent. A worker that is refused returns the section to the run. */
export class CallApprover {
  /** Set if a call was refused because the budget is spent. */
  budgetError?: unknown;
  private readonly approved = new Map<string, CallFields>();
  /** Unknown for a workflow that a killed run started, so its next call is refused. */
  private sentNotes?: string;

  constructor(private readonly run: Run) {}

  markNotesSent(): void {
    this.sentNotes = this.readNotes();
  }

  approve(fields: CallFields): boolean {
    const { session, caller } = this.run;
    if (session.signal.aborted) return false;
    // The run then sends the section out again, with the current notes.
    if (this.readNotes() !== this.sentNotes) return false;
    try {
      caller.dispatcher.enforceBudget();
    } catch (error) {
      this.budgetError = error;
      return false;
    }
    caller.dispatcher.remoteCalls.add(fields.call);
    this.approved.set(fields.call, fields);
    session.emit({ type: 'call_started', ...fields });
    return true;
  }

  /** Reports the approved calls that have no result as failed, which releases their share of the budget. */
  failUnfinishedCalls(): void {
    const { session, caller } = this.run;
    for (const fields of this.approved.values()) {
      const wasInFlight = caller.dispatcher.remoteCalls.delete(fields.call);
      if (!wasInFlight) continue;
      session.emit({
        type: 'call_finished',
        ...fields,
        outcome: 'failed',
        message: 'it was interrupted',
        duration_ms: 0,
        usage: session.usageTotals,
      });
    }
    this.approved.clear();
  }

  private readNotes(): string {
    return JSON.stringify(activeNotes(this.run.session.folder));
  }
}
