import { expect, it } from 'vitest';
import { REPLY_SCHEMAS } from '../../src/agents/replies/index.ts';
import { STEPS_OF } from '../../src/runs/steps.ts';
import { PROMISING } from '../e2e/loops/support.ts';
import { expectExit, project } from '../support/product.ts';

it('has a kind of run for every step', () => {
  expect(new Set(Object.values(STEPS_OF).flat())).toEqual(new Set(Object.keys(REPLY_SCHEMAS)));
});

it.each([
  ['codex', /codex was not found.*\n.*steps\.red/],
  ['nobody', /"nobody" is an unknown agent/],
])('refuses steps.red: %s only where that step is taken', async (red, refusal) => {
  const demo = project({ config: { steps: { red, loop: 'critic' } }, script: { loop: PROMISING } });
  expect(expectExit(await demo.cli('fix', 'it'), 2).stderr).toMatch(refusal);
  expectExit(await demo.cli('gate', '--static'), 0);
  expectExit(await demo.cli('loop', 'Do it.'), 0);
  expect(demo.calls().map(({ agent }) => agent)).toEqual(['critic']);
});
