import type { Outcome } from '../port.ts';

const SECOND = 1000;
const MINUTE = 60 * SECOND;
/** A reset time is rounded, and the server's clock is not ours. */
const RESET_MARGIN_MS = 2 * SECOND;
const LONGEST_WAIT_MS = 15 * MINUTE;
/** Delays double from one second, so these add up to about a minute and to nearly two hours. */
const TRANSIENT_RETRIES = 6;
const OUTAGE_RETRIES = 16;

type FailureKind = 'failed' | 'malformed' | 'timeout' | 'uncharged';

/** Counts the retries left for each kind of failure within one request. */
export class RetryPolicy {
  private readonly retriesLeft: Record<FailureKind, number>;
  private transientWaits = 0;
  private transientMs = 0;
  private limitWaits = 0;

  constructor(timeoutRetries: number, crashRetries = 2) {
    this.retriesLeft = { failed: crashRetries, malformed: 2, timeout: timeoutRetries, uncharged: 20 };
  }

  allowsRetry(failure: FailureKind): boolean {
    this.retriesLeft[failure] -= 1;
    return this.retriesLeft[failure] >= 0;
  }

  /** The delay after a transient error, or undefined if no retry is left. An outage is waited out for up to `outageMs`. */
  nextTransientDelay(outageMs: number): number | undefined {
    const wait = Math.min(SECOND * 2 ** this.transientWaits, LONGEST_WAIT_MS);
    this.transientWaits += 1;
    this.transientMs += wait;
    const maxRetries = this.transientMs <= outageMs ? OUTAGE_RETRIES : TRANSIENT_RETRIES;
    return this.transientWaits <= maxRetries ? wait : undefined;
  }

  /** When to try again after a usage limit. Without a usable reset time, the delay doubles each time. */
  endOfLimit({ resetsAt }: Extract<Outcome, { kind: 'limit' }>, now: number): number {
    if (resetsAt !== undefined && resetsAt > now) return resetsAt + RESET_MARGIN_MS;
    const firstWait = resetsAt === undefined ? MINUTE : RESET_MARGIN_MS;
    const wait = Math.min(firstWait * 2 ** this.limitWaits, LONGEST_WAIT_MS);
    this.limitWaits += 1;
    return now + wait;
  }
}
