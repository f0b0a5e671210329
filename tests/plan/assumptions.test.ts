import { expect, it } from 'vitest';
import { markAssumptions } from '../../src/plan/assumptions.ts';
import { fingerprintOf } from '../../src/plan/difference.ts';
import { parsePlan } from '../../src/plan/parse.ts';
import { renderPlan } from '../../src/plan/render.ts';
import { byLongestChain } from '../../src/plan/schedule.ts';
import { feature, planOf } from '../support/product.ts';

const SPEC =
  'It reads **CSV** from\n[stdin](https://example.com/a). It’s quick. Bad rows are `skipped`. 空行は無視する。';
const marked = (requirement, items = []) => markAssumptions([{ id: 'R1', text: 'A', ...requirement }], SPEC, items)[0];

it.each([
  'reads CSV from stdin',
  "it's quick",
  'It reads … stdin',
  'It reads CSV from stdin. Bad rows are skipped.',
  '空行は無視する',
])("takes %j for the spec's words", (source) => expect(marked({ source })).toEqual({ id: 'R1', text: 'A', source }));

it.each(['', '…', 'It reads TSV', 'It reads CSV. It writes JSON.'])("takes %j for the planner's own", (source) =>
  expect(marked({ source })).toEqual({ id: 'R1', text: 'Assumed: A' }),
);

it("leaves alone a requirement with no source, and one with the id of the spec's item", () => {
  expect(marked({ source: null }).text).toBe('A');
  expect(marked({ source: 'misquoted' }, [{ id: 'R1' }]).text).toBe('A');
});

it('keeps sources and sizes in the plan file, and builds again for a new source only', () => {
  const planWith = (source, size) =>
    parsePlan(
      renderPlan(planOf([feature('double', { size })], { requirements: [{ id: 'R-double', text: 'A', source }] })),
    );
  const fingerprint = (plan) => fingerprintOf(plan, plan.sections[0]);
  const plan = planWith('It: "doubles"', 300);
  expect([plan.requirements[0].source, plan.sections[0].size]).toEqual(['It: "doubles"', 300]);
  expect(fingerprint(planWith('It: "doubles"', 900))).toBe(fingerprint(plan));
  expect(fingerprint(planWith('It triples', 300))).not.toBe(fingerprint(plan));
});

it('starts the largest section first', () => {
  const sections = [100, 900, 300].map((size) => feature(`of-${size}`, { size }).section);
  expect(byLongestChain(sections).map(({ size }) => size)).toEqual([900, 300, 100]);
});
