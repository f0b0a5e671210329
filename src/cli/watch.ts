import { pause } from '../system/clock.ts';

const INTERVAL_MS = 1000;

/** Calls `show` again and again, until it says that the run is no longer going on. */
export async function watch(show: () => boolean | Promise<boolean>): Promise<void> {
  while (await show()) await pause(INTERVAL_MS);
}
