import fc from 'fast-check';
import { expect, it } from 'vitest';
import { findCycle } from '../../src/plan/graph.ts';
import { readyToStart } from '../../src/plan/schedule.ts';

const SEEDED = { seed: 11, numRuns: 300 };

/** In any order in the plan. With `isAcyclic`, a node depends only on those of a lower number. */
const graphs = (isAcyclic) =>
  fc.array(fc.array(fc.nat(), { maxLength: 3 }), { minLength: 1, maxLength: 12 }).chain((picks) => {
    const nodes = picks.map((targets, index) => {
      const choices = isAcyclic ? index : picks.length;
      return { name: `n${index}`, depends_on: choices === 0 ? [] : targets.map((target) => `n${target % choices}`) };
    });
    return fc.shuffledSubarray(nodes, { minLength: nodes.length });
  });

/** Starts up to `jobs` at a time, and lets them end in the order that `picks` gives. */
function build(nodes, { failing = [], jobs = 1, picks = [0] } = {}) {
  const [landed, tried, running, starts] = [new Set(), new Set(), [], []];
  for (let turn = 0; ; turn++) {
    for (const node of readyToStart(nodes, landed, tried).slice(0, jobs - running.length)) {
      starts.push({ node, landedBefore: [...landed] });
      tried.add(node.name);
      running.push(node.name);
    }
    if (running.length === 0) return { landed, starts };
    const [ended] = running.splice(picks[turn % picks.length] % running.length, 1);
    if (!failing.includes(ended)) landed.add(ended);
  }
}

it('starts each section once, after its dependencies, unless one of them failed', () => {
  const course = fc.record({
    failing: fc.array(
      fc.nat(11).map((number) => `n${number}`),
      { maxLength: 2 },
    ),
    jobs: fc.integer({ min: 1, max: 4 }),
    picks: fc.array(fc.nat(), { minLength: 1 }),
  });
  const property = fc.property(graphs(true), course, (nodes, options) => {
    const { starts } = build(nodes, options);
    const needsFailure = (name) =>
      nodes
        .find((node) => node.name === name)
        .depends_on.some((other) => options.failing.includes(other) || needsFailure(other));
    const buildable = nodes.map(({ name }) => name).filter((name) => !needsFailure(name));
    expect(starts.map(({ node }) => node.name).sort()).toEqual(buildable.sort());
    for (const { node, landedBefore } of starts) expect(landedBefore).toEqual(expect.arrayContaining(node.depends_on));
  });
  fc.assert(property, SEEDED);
});

it('builds a plan that is already in a workable order in that order', () => {
  const property = fc.property(graphs(true), (nodes) => {
    const ordered = nodes.toSorted((a, b) => a.name.slice(1) - b.name.slice(1));
    expect(build(ordered).starts.map(({ node }) => node)).toEqual(ordered);
  });
  fc.assert(property, SEEDED);
});

it('finds a real cycle in exactly those plans that cannot be finished', () => {
  const property = fc.property(fc.oneof(graphs(true), graphs(false)), (nodes) => {
    const cycle = findCycle(nodes);
    expect(cycle === undefined).toBe(build(nodes).landed.size === nodes.length);
    expect(cycle?.at(-1)).toBe(cycle?.[0]);
    for (const [index, name] of (cycle ?? []).slice(0, -1).entries()) {
      expect(nodes.find((node) => node.name === name).depends_on).toContain(cycle[index + 1]);
    }
  });
  fc.assert(property, SEEDED);
});
