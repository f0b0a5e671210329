import { spawnSync } from 'node:child_process';

/** Runs a program to its end and gives the milliseconds that it took. A failure is never a measurement. */
export function timeProcess(command, args, options = {}) {
  const start = performance.now();
  const { status, stderr, error } = spawnSync(command, args, { stdio: ['ignore', 'pipe', 'pipe'], ...options });
  const elapsed = performance.now() - start;
  if (status !== 0) throw new Error(`${command} ${args.join(' ')} failed: ${error?.message ?? stderr}`);
  return elapsed;
}

/**
 * Takes `{ name: () => milliseconds }` and gives `{ name: { best, median } }`. The cases take turns, and each round
 * starts with another, so that a change in the machine's load falls on all alike. A first round only warms the caches.
 */
export async function interleave(cases, rounds) {
  const names = Object.keys(cases);
  const samples = Object.fromEntries(names.map((name) => [name, []]));
  for (let round = 0; round <= rounds; round++) {
    for (const index of names.keys()) {
      const name = names[(index + round) % names.length];
      const elapsed = await cases[name]();
      if (round > 0) samples[name].push(elapsed);
    }
  }
  return Object.fromEntries(names.map((name) => [name, summarize(samples[name])]));
}

/** Other work on the machine only ever adds time, so `best` is the figure that load disturbs least. */
export function summarize(samples) {
  const sorted = samples.toSorted((a, b) => a - b);
  return { best: sorted[0], median: sorted[Math.floor(sorted.length / 2)] };
}
