import { CallStore, callName } from '../agents/calls/store.ts';
import type { StoredCall } from '../agents/calls/stored-call.ts';
import { REPLY_SCHEMAS, type Step } from '../agents/replies/index.ts';
import { readReply } from '../agents/replies/read.ts';
import type { CallFields, GateFindingFields, TimedEvent } from '../state/events.ts';

/** One call from the journal, with its stored result and the gates' verdict. */
export interface TracedCall extends CallFields {
  startedAt: string;
  /** Absent while the call is running, and if it was interrupted. */
  stored?: StoredCall;
  gates?: { accepted: boolean; findings: GateFindingFields[] };
}

export function traceCalls(runFolder: string, events: readonly TimedEvent[]): TracedCall[] {
  const stored = new Map(new CallStore(runFolder).all().map((call) => [callName(call), call]));
  const calls = new Map<string, TracedCall>();
  const latest = new Map<string, TracedCall>();
  for (const event of events) {
    if (event.type === 'call_started') {
      const { call, step, agent, attempt, section, unit, worker, time } = event;
      const traced = { call, step, agent, attempt, section, unit, worker, startedAt: time, stored: stored.get(call) };
      // A call that was cut short is made again under its name.
      calls.delete(call);
      calls.set(call, traced);
      latest.set(`${step}/${section}`, traced);
    } else if (event.type === 'gates_judged') {
      const judged = latest.get(`${event.step}/${event.section}`);
      // The gates never judge a blocked call. A later verdict is on other work, such as a new revert.
      if (judged && replyOf(judged)?.status !== 'blocked')
        judged.gates ??= { accepted: event.accepted, findings: event.findings };
    }
  }
  return [...calls.values()];
}

/** The agent's own account of its call. */
export function claimOf(call: TracedCall): string {
  const outcome = call.stored?.outcome;
  if (outcome?.kind !== 'reply') return outcome?.message ?? '';
  const reply = replyOf(call);
  return reply ? String(reply.summary ?? reply.assessment ?? reply.reason ?? reply.overview ?? '') : outcome.text;
}

function replyOf({ step, stored }: TracedCall): Record<string, unknown> | undefined {
  if (stored?.outcome.kind !== 'reply' || !Object.hasOwn(REPLY_SCHEMAS, step)) return undefined;
  const read = readReply(step as Step, stored.outcome.text);
  return 'reply' in read && typeof read.reply === 'object' ? read.reply : undefined;
}

export function resultOf({ stored, gates }: TracedCall, isRunning: boolean): string {
  if (!stored) return isRunning ? 'at work' : 'cut short';
  if (gates?.accepted) return 'passed the gates';
  if (gates) return `refused by ${[...new Set(gates.findings.map(({ gate, rule }) => `${gate}/${rule}`))].join(', ')}`;
  return stored.outcome.kind === 'reply' ? 'answered' : `no reply (${stored.outcome.kind})`;
}
