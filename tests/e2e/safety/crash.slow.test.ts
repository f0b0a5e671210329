import { beforeAll, expect, it } from 'vitest';
import { randomTraps, runBroken, runUnbroken } from './crash/harness.ts';

// A sample of `npm run test:crash`. runBroken throws where a run ends in any way unlike the unbroken one.
let unbroken;
beforeAll(async () => {
  unbroken = await runUnbroken();
});

it('has a rejected try, findings and repairs to be killed in', () => {
  expect(unbroken.outcome.calls).toEqual(
    expect.arrayContaining(['revise.maker.1', 'green.double.maker.2', 'repair.double.maker.1', 'repair.maker.1']),
  );
  expect(unbroken.outcome.commits).toMatch(/Ralph-Scenario.*Ralph-Probe/s);
  expect(unbroken.outcome.commits.match(/(feat|fix)[(:].*/g)).toEqual([
    'fix: address final review findings (iteration 1)',
    'feat(section-02): triple',
    'feat(section-01): double',
  ]);
});

it('ends as an unbroken run does, when killed at journal events', async () => {
  const places = unbroken.places.filter((_, index) => index % 9 === 4);
  const traps = places.map((place) => ({ place, effects: 0 }));
  expect((await runBroken(unbroken, traps)).length).toBeGreaterThan(8);
});

it.each([1, 2])('ends as an unbroken run does, when killed at the instants of seed %i', async (seed) => {
  expect((await runBroken(unbroken, randomTraps(unbroken, 10, seed))).length).toBeGreaterThan(4);
});

it('ends as an unbroken run does, when the disk is full now and then', async () => {
  const traps = randomTraps(unbroken, 14, 3).flatMap((trap) => (trap.effects ? { ...trap, fault: 'ENOSPC' } : []));
  expect((await runBroken(unbroken, traps)).length).toBeGreaterThan(4);
});

it('ends as an unbroken run does, when killed with three sections in flight', async () => {
  const sideBySide = await runUnbroken(['--jobs', '3']);
  expect(sideBySide.outcome.calls).toContain('merge.c.maker.1');
  expect((await runBroken(sideBySide, randomTraps(sideBySide, 12, 4))).length).toBeGreaterThan(4);
});
