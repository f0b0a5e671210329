import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { resolve } from 'node:path';
import fc from 'fast-check';
import { angryRalph, BIN, expectExit } from '../../../support/product.ts';
import { uncommitted } from '../support.ts';
import { parseJournal, placeNamer, RECOVERY } from './places.mjs';
import { projectFor } from './scenario.ts';

const TRIPWIRE = resolve('tests/e2e/safety/crash/tripwire.mjs');
const EXPECTED_WARNINGS = /Uncommitted changes are not seen/;

/** What every broken run is compared with, and the places of its journal events. */
export async function runUnbroken(flags = []) {
  const demo = projectFor(flags);
  const userWork = uncommitted(demo);
  expectExit(await demo.run(...flags), 0);
  const outcome = outcomeOf(demo);
  assert.deepEqual(outcome.uncommitted, userWork);
  return { flags, outcome, places: journalOf(demo).map(placeNamer()) };
}

/** Seeded instants: some writes or some milliseconds after an event, or in the middle of a recovery. */
export function randomTraps({ places }, count, seed) {
  const place = fc.constantFrom(...places.slice(0, -1));
  const trap = fc.oneof(
    { weight: 5, arbitrary: fc.record({ place, effects: fc.integer({ min: 1, max: 40 }) }) },
    { weight: 3, arbitrary: fc.record({ place, delayMs: fc.integer({ min: 0, max: 250 }) }) },
    { weight: 1, arbitrary: fc.record({ place: fc.constant(RECOVERY), effects: fc.integer({ min: 1, max: 40 }) }) },
  );
  return fc.sample(trap, { seed, numRuns: count, unbiased: true });
}

/** Runs the project again and again until it ends by itself. Gives the traps that ended a process, or throws. */
export async function runBroken({ flags, outcome }, traps) {
  const demo = projectFor(flags);
  const left = [...traps];
  const sprung = [];
  const inFlight = [];
  for (let command = ['spec.md', '--auto']; ; ) {
    const before = journalOf(demo).length;
    const armed = left.filter(({ place }) => place !== RECOVERY || (sprung.at(-1) && sprung.at(-1).place !== RECOVERY));
    const { result, trap } = await runUntilTrapped(demo, [...command, ...flags], armed);
    const warnings = result.stderr.split('\n').filter((line) => line.includes('warning:'));
    const surprises = warnings.filter((line) => !EXPECTED_WARNINGS.test(line));
    const story = `after ${JSON.stringify(sprung)} in ${demo.root}:\n${result.output}`;
    assert.deepEqual(surprises, [], `Unexpected warnings ${story}`);
    if (result.code === 0) break;
    if (trap?.fault) {
      assert.match(result.stderr, /The disk is full/, story);
      assert.doesNotMatch((await demo.status()).message ?? '', /killed/, story);
    } else assert.equal(result.signal, 'SIGKILL', `Exit ${result.code} ${story}`);
    sprung.push(...left.splice(left.indexOf(trap), 1));
    const events = journalOf(demo).slice(before);
    inFlight.push(...unfinishedCalls(events));
    if (events.length > 0) command = sprung.length % 2 ? ['resume'] : ['spec.md', '--auto'];
  }

  const story = `after ${JSON.stringify(sprung)} in ${demo.root}`;
  assert.deepEqual({ story, ...outcomeOf(demo) }, { story, ...outcome });
  const made = demo.calls().map(keyOf);
  const times = (list, key) => list.filter((other) => other === key).length;
  const repeated = made.filter((key) => times(made, key) > 1 + times(inFlight, key));
  assert.deepEqual(repeated, [], `Calls that were not in flight were repeated ${story}: ${repeated}`);
  // By command line, since the pids of a long run's first agents may have been given out again.
  const processes = execFileSync('ps', ['-A', '-ww', '-o', 'args='], { encoding: 'utf8' }).split('\n');
  assert.deepEqual(
    processes.filter((line) => line.includes(demo.stage)),
    [],
    `Agents are alive ${story}`,
  );
  for (const folder of [demo.root, demo.stage]) rmSync(folder, { recursive: true, maxRetries: 3 });
  return sprung;
}

async function runUntilTrapped(demo, args, traps) {
  const env = { ...demo.env, TRIPWIRE: JSON.stringify({ bin: BIN, traps }) };
  const running = angryRalph(demo.root, args, { env, bin: TRIPWIRE });
  let trap;
  running.child.stdout.once('data', (chunk) => {
    trap = traps[/^sprung (\d+)/.exec(chunk)?.[1]];
    if (trap?.delayMs !== undefined) setTimeout(() => running.child.kill('SIGKILL'), trap.delayMs);
  });
  return { result: await running, trap };
}

function outcomeOf(demo) {
  return {
    branch: demo.git('symbolic-ref', 'HEAD'),
    worktrees: demo.git('worktree', 'list').split('\n').length,
    commits: demo.git('log', '--format=%T %B').replace(/^Ralph-Run: .*/gm, ''),
    uncommitted: uncommitted(demo),
    calls: [...new Set(demo.calls().map(keyOf))].sort(),
    plan: demo.read('.planning/angry-ralph-plan.md'),
    sections: JSON.parse(demo.read('.ralph-state/pipeline.json')).completed_sections,
  };
}

function journalOf(demo) {
  return demo.has('.ralph-state/events.jsonl') ? parseJournal(demo.read('.ralph-state/events.jsonl')) : [];
}

function unfinishedCalls(events) {
  const finished = new Set(events.filter(({ type }) => type === 'call_finished').map(({ call }) => call));
  return events
    .filter(({ type, call }) => type === 'call_started' && !finished.has(call))
    .map((event) => keyOf({ ...event, name: event.section?.replace(/^section-\d+-/, '') ?? event.unit }));
}

function keyOf({ step, name, agent, attempt }) {
  return [step, name, agent, attempt].filter(Boolean).join('.');
}
