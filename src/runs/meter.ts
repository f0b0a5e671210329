import type { Spent } from '../agents/calls/budget.ts';
import type { Listener } from '../state/events.ts';
import { awakeMs } from '../system/clock.ts';

/** JSON. */
export interface MeterTotals {
  calls: number;
  tokens: number;
  costUsd: number;
  activeMs: number;
}

/** Adds up what several runs spend, so that one budget holds for them all. Time counts while any of them is going. */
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

  /** For one run's events. A call counts from its start, or runs side by side could each make the last one. */
  listen(): Listener {
    const { total } = this;
    let before = { tokens: 0, costUsd: 0 };
    return (event) => {
      if (event.type === 'run_started' && this.running++ === 0) this.since = awakeMs();
      if (event.type === 'run_ended' && --this.running === 0) total.activeMs += awakeMs() - this.since;
      if (event.type === 'call_started') total.calls += 1;
      if (event.type !== 'run_started' && event.type !== 'call_finished') return;
      const now = { tokens: event.usage.input_tokens + event.usage.output_tokens, costUsd: event.usage.cost_usd ?? 0 };
      if (event.type === 'call_finished') {
        total.calls -= Number(event.outcome === 'limit');
        total.tokens += now.tokens - before.tokens;
        total.costUsd += now.costUsd - before.costUsd;
      }
      before = now;
    };
  }
}
