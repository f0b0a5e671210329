import type { Spent } from '../agents/calls/budget.ts';
import type { Listener } from '../state/events.ts';
import { awakeMs } from '../system/clock.ts';

/** Stored as JSON. */
export interface MeterTotals {
  calls: number;
  tokens: number;
  costUsd: number;
  activeMs: number;
}

/** Adds up the usage of several runs, so that they share one budget. Time counts while any of them is running. */
export class UsageMeter {
  private running = 0;
  private since = 0;

  constructor(private readonly total: MeterTotals = { calls: 0, tokens: 0, costUsd: 0, activeMs: 0 }) {}

  get reading(): MeterTotals {
    return { ...this.total, activeMs: this.total.activeMs + (this.running > 0 ? awakeMs() - this.since : 0) };
  }

  readonly spent = (): Spent => {
    const { calls, tokens, costUsd, activeMs } = this.reading;
    return { calls, activeMs, usage: { input_tokens: tokens, output_tokens: 0, cost_usd: costUsd } };
  };

  /** A listener for one run. Calls count when they start, or parallel runs could each make the last allowed call. */
  listen(): Listener {
    const { total } = this;
    let before = { tokens: 0, costUsd: 0 };
    return (event) => {
      if (event.type === 'run_started') {
        if (this.running === 0) this.since = awakeMs();
        this.running += 1;
      }
      if (event.type === 'run_ended') {
        this.running -= 1;
        if (this.running === 0) total.activeMs += awakeMs() - this.since;
      }
      if (event.type === 'call_started') total.calls += 1;
      if (event.type !== 'run_started' && event.type !== 'call_finished') return;
      const now = { tokens: event.usage.input_tokens + event.usage.output_tokens, costUsd: event.usage.cost_usd ?? 0 };
      if (event.type === 'call_finished') {
        if (event.outcome === 'limit') total.calls -= 1;
        total.tokens += now.tokens - before.tokens;
        total.costUsd += now.costUsd - before.costUsd;
      }
      before = now;
    };
  }
}
