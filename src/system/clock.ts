import { setTimeout as sleep } from 'node:timers/promises';

const TICK_MS = 200;
/** A longer gap between two ticks means that the machine slept or the process was suspended. */
const SLEEP_GAP_MS = 2000;

let lastReading = Date.now();
let awake = 0;
let sleeps = 0;
let ticker: NodeJS.Timeout | undefined;

/** Milliseconds on a clock that stands still while the machine sleeps. Deadlines and budgets run on it. */
export function awakeMs(): number {
  if (!ticker) {
    lastReading = Date.now();
    ticker = setInterval(awakeMs, TICK_MS).unref();
  }
  const now = Date.now();
  const gap = Math.max(0, now - lastReading);
  lastReading = now;
  if (gap > SLEEP_GAP_MS) sleeps += 1;
  else awake += gap;
  return awake;
}

/** Compare two readings to learn whether the machine slept in between. */
export function sleepCount(): number {
  awakeMs();
  return sleeps;
}

/** Waits, and throws the signal's own reason if it aborts. */
export async function pause(ms: number, signal?: AbortSignal): Promise<void> {
  try {
    await sleep(ms, undefined, { signal });
  } catch (error) {
    throw signal?.reason ?? error;
  }
}
