import type { Outcome } from '../port.ts';

const SECOND = 1000;
const MINUTE = 60 * SECOND;
/** A reset time is rounded, and the server's clock is not ours. */
const RESET_MARGIN_MS = 2 * SECOND;
const LONGEST_WAIT_MS = 15 * MINUTE;
/** With waits that double from a second, these come to about a minute and to nearly two hours. */
const TRANSIENT_RETRIES = 6;
const OUTAGE_RETRIES = 16;

type FailureKind = 'failed' | 'malformed' | 'timeout' | 'uncharged';

/** How often each kind of setback is tried again within one request. Nothing is endless. */
export class RetryPolicy {
  private readonly retriesLeft: Record<FailureKind, number>;
  private transientWaits = 0;
  private transientMs = 0;
  private limitWaits = 0;

  constructor(timeoutRetries: number, crashRetries = 2) {
    this.retriesLeft = { failed: crashRetries, malformed: 2, timeout: timeoutRetries, uncharged: 20 };
  }

  allowsRetry(failure: FailureKind): boolean {
    return this.retriesLeft[failure]-- > 0;
  }

  /** How long to wait after a passing fault, or undefined where no try is left. An outage is sat out for up to `outageMs`. */
  nextTransientDelay(outageMs: number): number | undefined {
    const wait = Math.min(SECOND * 2 ** this.transientWaits++, LONGEST_WAIT_MS);
    this.transientMs += wait;
    return this.transientWaits <= (this.transientMs <= outageMs ? OUTAGE_RETRIES : TRANSIENT_RETRIES)
      ? wait
      : undefined;
  }

  /** When to try again after a usage limit. With no reset time to go by, at growing intervals. */
  endOfLimit({ resetsAt }: Extract<Outcome, { kind: 'limit' }>, now: number): number {
    if (resetsAt !== undefined && resetsAt > now) return resetsAt + RESET_MARGIN_MS;
    const firstWait = resetsAt === undefined ? MINUTE : RESET_MARGIN_MS;
    return now + Math.min(firstWait * 2 ** this.limitWaits++, LONGEST_WAIT_MS);
  }
}
