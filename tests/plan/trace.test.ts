import { describe, expect, it } from 'vitest';
import { checkPlan } from '../../src/plan/check.ts';
import { comparePlans } from '../../src/plan/difference.ts';
import { drawGraph } from '../../src/plan/graph.ts';
import { amendPlan } from '../../src/plan/specs/amend-plan.ts';
import { readItems } from '../../src/plan/specs/items.ts';
import { copyOf } from '../../src/plan/specs/spec.ts';
import { checkTrace, completePlan, findUntraced } from '../../src/plan/specs/trace.ts';
import { feature, planOf } from '../support/product.ts';

const itemsOf = (text) => readItems([copyOf('stdin', text)]).items;
const planFor = (items, ...lists) =>
  completePlan(
    planOf(
      lists.map((requirements, index) => feature(`s${index}`, { requirements })),
      { requirements: [] },
    ),
    items,
  );
const dropped = (items, ids) => findUntraced(planFor(items, ids), items).map(({ id }) => id);

describe('a plan against its spec', () => {
  it('may spell an id otherwise, and leave out what is done', () => {
    expect(dropped(itemsOf('- FR-001: a\n- FR-002: b\n- [x] FR-003: c'), ['fr_001'])).toEqual(['FR-002']);
    expect(dropped(itemsOf('- [ ] 1.12 a\n- [ ] 11.2 b'), ['1.12'])).toEqual(['11.2']);
  });

  it('may name a task for all its parts, or each of them, but not just some', () => {
    const items = itemsOf('- [ ] 1. a\n  - [ ] 1.1 b\n  - [ ] 1.2 c');
    expect([['1'], ['1.1', '1.2'], ['1', '1.1']].map((ids) => dropped(items, ids))).toEqual([[], [], ['1.2']]);
  });

  it('is spared the ids that we gave only if it uses none of them', () => {
    const faults = (text, ids) => checkTrace(planFor(itemsOf(text), ids), itemsOf(text), { isLenient: true }).length;
    expect(faults('- [ ] lend\n- [ ] renew', ['R1'])).toBe(0);
    expect(faults('- [ ] lend\n- [ ] renew', ['lend'])).toBe(1);
    expect(faults('- FR-001: lend\n- FR-002: renew', ['R1'])).toBe(2);
  });

  it('leaves checks to a person, but not a feature with "manually" in it', () => {
    const items = itemsOf('- FR-001: a\n- FR-002: Members can manually renew\n- SC-001: Members like it');
    const plan = planFor(items, ['FR-001']);
    expect(plan.requirements).toEqual([
      { id: 'FR-001', text: 'a' },
      { id: 'SC-001', text: 'By hand: Members like it' },
    ]);
    expect(checkPlan(plan)).toEqual([]);
    expect(checkTrace(plan, items, { isLenient: true })).toEqual([expect.stringContaining('FR-002')]);
  });
});

describe('an amendment', () => {
  const before = itemsOf('- FR-001: a\n- FR-002: b');
  const plan = planFor(before, ['FR-001'], ['FR-002']);
  const amended = (spec, changes = {}) =>
    amendPlan(plan, { sections: [], remove: [], requirements: [], ...changes }, before, itemsOf(spec));

  it('reaches the section of a reworded requirement that the revision passes over', () => {
    expect(comparePlans(plan, amended('- FR-001: a\n- FR-002: c'))).toEqual({
      added: [],
      changed: ['s1'],
      removed: [],
    });
  });

  it('spares it where the revision restates the old text', () => {
    const same = amended('- FR-001: a\n- FR-002: c', { requirements: [{ id: 'FR-002', text: 'b' }] });
    expect(comparePlans(plan, same).changed).toEqual([]);
  });

  it('drops a requirement with its section, which is a fault while the spec has it', () => {
    const without = amended('- FR-001: a', { remove: ['s1'] });
    expect(checkPlan(without)).toEqual([]);
    expect(checkTrace(without, before, { isLenient: true })).toEqual([expect.stringContaining('FR-002')]);
  });
});

it('draws each section under the dependency that it waits for longest', () => {
  const nodes = Object.entries({ a: [], b: ['a'], c: ['a'], d: ['a', 'b'], e: [] });
  expect(drawGraph(nodes.map(([name, depends_on]) => ({ name, depends_on })))).toBe(
    'a\n├─ b\n│  └─ d (also after a)\n└─ c\ne',
  );
});
