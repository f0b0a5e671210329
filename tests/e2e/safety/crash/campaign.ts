// The long crash test. scripts/crash-test.mjs runs it on a copy of the build.
import { isolatedEnvironment } from '../../../support/environment.ts';
import { randomTraps, runBroken, runUnbroken } from './harness.ts';

const { kills, seed, perRun, workers, flags } = JSON.parse(process.argv[2]);
const environment = isolatedEnvironment(process.cwd());
for (const name of Object.keys(process.env)) delete process.env[name];
Object.assign(process.env, environment);

const unbroken = await runUnbroken(flags);
const unvisited = new Set(unbroken.places);
const tally = { atEvents: 0, atRandom: 0, runs: 0, failed: 0 };

async function attempt(traps) {
  try {
    for (const { place, effects } of await runBroken(unbroken, traps)) {
      if (effects === 0) unvisited.delete(place);
      tally[effects === 0 ? 'atEvents' : 'atRandom'] += 1;
    }
  } catch (error) {
    tally.failed += 1;
    console.error(error.message);
  }
  tally.runs += 1;
  console.error(`${tally.atEvents + tally.atRandom} kills survived, ${tally.failed} of ${tally.runs} runs failed`);
}

/** `next` gives the traps of one more run, or nothing. */
function work(next) {
  const worker = async () => {
    for (let traps = next(); traps; traps = next()) await attempt(traps);
  };
  return Promise.all(Array.from({ length: workers }, worker));
}

// A run's kills lie far apart. An event that an earlier kill made the run pass over gets a second, emptier run.
for (const size of [perRun, 1]) {
  const places = tally.failed === 0 ? [...unvisited] : [];
  const runs = Math.ceil(places.length / size);
  const hands = Array.from({ length: runs }, (_, hand) => places.filter((_, index) => index % runs === hand));
  await work(() => hands.shift()?.map((place) => ({ place, effects: 0 })));
}
let dealt = 0;
await work(() => {
  const isOver = tally.atEvents + tally.atRandom >= kills || tally.failed >= 5;
  return isOver ? undefined : randomTraps(unbroken, perRun, seed * 10_000 + dealt++);
});

console.log(
  `Seed ${seed}: ${tally.atEvents + tally.atRandom} kills in ${tally.runs - tally.failed} runs that ended as the unbroken one, ` +
    `${tally.atEvents} of them at the ${unbroken.places.length} journal events and ${tally.atRandom} at random. ` +
    `Runs that differed: ${tally.failed}.`,
);
if (unvisited.size > 0) console.log(`Events with no kill that was survived: ${[...unvisited].join(', ')}`);
process.exitCode = tally.failed > 0 ? 1 : 0;
