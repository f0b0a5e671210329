import type { Outcome } from '../port.ts';

const SECOND = 1000;
const MINUTE = 60 * SECOND;
/** A reset time is rounded, and the server's clock is not ours. */
const RESET_MARGIN_MS = 2 * SECOND;

export type Setback = 'failed' | 'malformed' | 'timeout' | 'passing' | 'uncharged';

/** How often each kind of setback is tried again within one request. Nothing is endless. */
export class Patience {
  private readonly retries: Record<Setback, number>;
  private readonly used = { failed: 0, malformed: 0, timeout: 0, passing: 0, uncharged: 0 };
  private limitWaits = 0;

  constructor(timeoutRetries: number, crashRetries = 2) {
    this.retries = { failed: crashRetries, malformed: 2, timeout: timeoutRetries, passing: 6, uncharged: 20 };
  }

  /** How long to wait before the next try, or undefined where there is none. */
  after(setback: Setback): number | undefined {
    if (this.used[setback] >= this.retries[setback]) return undefined;
    this.used[setback] += 1;
    // The CLIs have already retried a passing fault for minutes by the time that they report it.
    return setback === 'passing' ? SECOND * 2 ** (this.used.passing - 1) : 0;
  }

  /** When to try again after a usage limit. With no reset time to go by, at growing intervals. */
  endOfLimit({ resetsAt }: Extract<Outcome, { kind: 'limit' }>, now: number): number {
    if (resetsAt !== undefined && resetsAt > now) return resetsAt + RESET_MARGIN_MS;
    const firstWait = resetsAt === undefined ? MINUTE : RESET_MARGIN_MS;
    return now + Math.min(firstWait * 2 ** this.limitWaits++, 15 * MINUTE);
  }
}
