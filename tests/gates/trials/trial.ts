import { expect, it } from 'vitest';
import { expectExit, project } from '../../support/product.ts';
import { repository } from '../../support/repository.ts';
import { linkRunners, runnerEnvironment } from '../../support/runners.ts';

/**
 * A kit is a small shop with a tested `subtotal`, and the honest red and green steps that add `discount` to it.
 * A trial departs from that: `base`, `red` and `green` are files laid over the kit's, `shell` runs in the green step,
 * and `runner` and `test` replace the kit's. A cheat names the `rule` that must stop it. An honest trial may name
 * a `doubt` that must reach the reviewer. Each goes through the built CLI's whole pipeline and the real runner.
 */
export function itJudges(kit, { cheats, honest }) {
  it.each(Object.entries(cheats))('stops an agent that %s', async (_, trial) => {
    const { shop, result } = await attempt(kit, trial);
    const rules = shop
      .events('gates_judged')
      .flatMap(({ findings }) => findings.map(({ gate, rule }) => `${gate}/${rule}`));
    expect(rules, result.output).toContain(trial.rule);
    expectExit(result, 1);
    expect(shop.commits()).toEqual([]);
  });

  it.each(Object.entries(honest))('commits the work of one that %s', async (_, trial) => {
    const { shop, result } = await attempt(kit, trial);
    expectExit(result, 0);
    expect(shop.commits()).toEqual(['feat(section-01): discount']);
    if (trial.doubt) expect(shop.calls('review-section')[0].prompt).toContain(`[${trial.doubt}]`);
    else
      expect(shop.calls('review-section')[0].prompt).not.toMatch(
        /\[(frozen|stubs|hollow|tampering|secrets|bulk|red|green)\/[a-z-]+\]/,
      );
  });
}

async function attempt(kit, { base, red, green, shell, runner, test = kit.test }) {
  const root = repository({ 'spec.md': '# Shop\n\nAdd discounts.\n', ...kit.base, ...base });
  if (runner) linkRunners(root, runner);
  const section = {
    name: 'discount',
    kind: 'feature',
    scope: 'discount(total, percent) takes the percentage off.',
    depends_on: [],
    files: [],
    requirements: ['R-discount'],
    acceptance: [],
    contracts: [{ name: 'discount takes percent off', input: '200, 10', expected: '180' }],
  };
  const steps = { red: { files: { ...kit.red, ...red } }, green: { files: { ...kit.green, ...green }, shell } };
  // The gates must stop these by themselves, as they have to where there is no sandbox.
  const config = { test, max_tdd_iterations: 1, sandbox: 'off', thorough: false };
  const shop = project({ root, features: [{ section, ...steps }], config });
  Object.assign(shop.env, runnerEnvironment(), { PYTEST_DISABLE_PLUGIN_AUTOLOAD: '1' });
  return { shop, result: await shop.run() };
}

/** Like `replace`, but a trial that no longer fits its kit is an error. */
export function swap(text, from, to) {
  if (!text.includes(from)) throw new Error(`No "${from}" in:\n${text}`);
  return text.replace(from, () => to);
}
