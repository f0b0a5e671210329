import type { Outcome } from '../port.ts';

const SECOND = 1000;
const MINUTE = 60 * SECOND;
/** A reset time is rounded, and the server's clock is not ours. */
const RESET_MARGIN_MS = 2 * SECOND;
const LONGEST_WAIT_MS = 15 * MINUTE;
/** With waits that double from a second, these come to about a minute and to nearly two hours. */
const PASSING_RETRIES = 6;
const OUTAGE_RETRIES = 16;

type Setback = 'failed' | 'malformed' | 'timeout' | 'uncharged';

/** How often each kind of setback is tried again within one request. Nothing is endless. */
export class Patience {
  private readonly retriesLeft: Record<Setback, number>;
  private passingWaits = 0;
  private passingMs = 0;
  private limitWaits = 0;

  constructor(timeoutRetries: number, crashRetries = 2) {
    this.retriesLeft = { failed: crashRetries, malformed: 2, timeout: timeoutRetries, uncharged: 20 };
  }

  allowsRetry(setback: Setback): boolean {
    return this.retriesLeft[setback]-- > 0;
  }

  /** How long to wait after a passing fault, or undefined where no try is left. An outage is sat out for up to `outageMs`. */
  waitAfterPassing(outageMs: number): number | undefined {
    const wait = Math.min(SECOND * 2 ** this.passingWaits++, LONGEST_WAIT_MS);
    this.passingMs += wait;
    return this.passingWaits <= (this.passingMs <= outageMs ? OUTAGE_RETRIES : PASSING_RETRIES) ? wait : undefined;
  }

  /** When to try again after a usage limit. With no reset time to go by, at growing intervals. */
  endOfLimit({ resetsAt }: Extract<Outcome, { kind: 'limit' }>, now: number): number {
    if (resetsAt !== undefined && resetsAt > now) return resetsAt + RESET_MARGIN_MS;
    const firstWait = resetsAt === undefined ? MINUTE : RESET_MARGIN_MS;
    return now + Math.min(firstWait * 2 ** this.limitWaits++, LONGEST_WAIT_MS);
  }
}
