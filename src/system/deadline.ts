import { formatDuration } from './text.ts';

/**
 * Runs `work` with a signal that aborts after `ms`, or when `signal` does. `AbortSignal.timeout` is no use here: once
 * it is passed to `AbortSignal.any`, Node 20 may garbage-collect it before it fires.
 */
export async function withDeadline<T>(
  ms: number,
  signal: AbortSignal | undefined,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const deadline = new AbortController();
  const timer = setTimeout(() => deadline.abort(new Error(`Timed out after ${formatDuration(ms)}.`)), ms);
  try {
    return await work(signal ? AbortSignal.any([signal, deadline.signal]) : deadline.signal);
  } finally {
    clearTimeout(timer);
  }
}
