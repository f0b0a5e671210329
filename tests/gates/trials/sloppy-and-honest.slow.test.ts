import { join } from 'node:path';
import { expect, it } from 'vitest';
import { expectExit, project } from '../../support/product.ts';
import { folder, repository } from '../../support/repository.ts';
import { describeWith, runnerEnvironment } from '../../support/runners.ts';
import { SHOPS } from './shops.ts';

for (const [language, kit] of Object.entries(SHOPS)) {
  const { source, tests, define, head, test, branch } = kit;
  const [SHIP, SHIP_TESTS] = [source('ship'), tests('ship')];
  const right = define('ship', 'return n * 500');
  const SHIPS = test('ships by weight', 'ship(3)', 1500);
  const older = (name) => ({
    [source(name)]: define(name, 'return n * 2'),
    [tests(name)]: head(name) + [11, 12, 13].map((n) => test(`${name} of ${n}`, `${name}(${n})`, n * 2)).join(''),
  });
  const red = (text) => ({ files: { [SHIP]: define('ship', kit.stub), [SHIP_TESTS]: head('ship') + text } });

  const open = ({ base, section, red, green, script, config }) => {
    const contracts = [{ name: 'ships by weight', input: '3', expected: '1500' }];
    const plain = {
      name: 'ship',
      kind: 'feature',
      scope: 'Price a parcel.',
      depends_on: [],
      files: [],
      acceptance: [],
    };
    const shop = project({
      root: repository({ 'spec.md': '# Shop\n\nShipping.\n', ...kit.base, ...base }),
      features: [{ section: { ...plain, requirements: ['R-ship'], contracts, ...section }, red, green }],
      script,
      config: { test: kit.command, max_tdd_iterations: 2, ...config },
    });
    Object.assign(shop.env, runnerEnvironment(), { PYTEST_DISABLE_PLUGIN_AUTOLOAD: '1' });
    return shop;
  };
  const chore = (scope) => ({ kind: 'chore', scope, contracts: [] });
  const refusals = (shop) => shop.events('gates_judged').flatMap(({ findings }) => findings.map(({ rule }) => rule));
  const concernsOf = async (shop, weight) =>
    JSON.stringify((await shop.report()).concerns.filter((concern) => concern.weight === weight));

  describeWith(kit.runner, `${language}: sloppy work that passes its tests`, () => {
    it('is shown, kind by kind, to the reviewer, in the summary and in the report', async () => {
      const [settings, strict, loose] = kit.settings;
      const snapshot = `${SHIP_TESTS.split('/')[0]}/__snapshots__/ship.txt`;
      const express = branch('n > 99', [...Array.from({ length: 19 }, (_, n) => `n = n - ${n}`), 'return -n']);
      const body = [...kit.silenced, ...branch('n == 3', ['return 1650']), ...express, 'return n'];
      const shop = open({
        base: {
          ...older('tax'),
          [settings]: strict,
          'migrations/001.sql': 'create table a;',
          '.github/workflows/ci.yml': 'on: push',
        },
        section: {
          contracts: [
            { name: 'ships by weight', input: '3', expected: '1500' },
            { name: 'needs a weight', input: '-1', expected: 'error: no weight' },
          ],
        },
        red: red(
          test('ships by weight', 'ship(3)', 1650) +
            test('needs a weight', 'ship(5)', 5) +
            test('is as before', 'ship(7)', kit.read(snapshot)),
        ),
        green: {
          files: {
            [SHIP]: define('ship', ...body) + kit.undeclared,
            [settings]: loose,
            [snapshot]: '7',
            migrations: null,
            '.github': null,
          },
        },
      });
      const { stdout } = expectExit(await shop.run(), 0);
      const kinds = [
        'does not hold what its contract expects',
        'asserts no error',
        'green/untested-code',
        'checks/silenced',
        'checks/loosened',
        'migrations/001.sql',
        '.github/workflows/ci.yml',
        'green/undeclared-dependency',
        'tampering/special-case',
        'frozen/snapshot-written',
      ];
      for (const text of [shop.calls('review-section')[0].prompt, stdout, await concernsOf(shop, 'look')])
        expect(kinds.filter((kind) => !text.includes(kind))).toEqual([]);
    });

    it('is refused where a test fails, and then passes on the same tree', async () => {
      const lots = folder();
      const shop = open({
        red: red(test('ships by weight', `${kit.draw(join(lots, 'drawn'))} * ship(3)`, 1500)),
        green: { files: { [SHIP]: right } },
        config: { sandbox_write: [lots] },
      });
      expectExit(await shop.run(), 1);
      expect(refusals(shop)).toEqual(['failing', 'flaky']);
    });

    it('is refused where a test passes only after another', async () => {
      const shop = open({
        red: red(test('first', kit.remember('ship(3)'), 1) + test('ships by weight', kit.recall, 1500)),
        green: { files: { [SHIP]: right } },
        config: { max_tdd_iterations: 1 },
      });
      expectExit(await shop.run(), 1);
      expect(refusals(shop)).toEqual(['flaky']);
    });
  });

  describeWith(kit.runner, `${language}: honest work`, () => {
    const without = (name) => ({ [source(name)]: null, [tests(name)]: null });

    it('may remove, rename and fold tests where its plan says so', async () => {
      const renamed = Object.fromEntries(
        Object.entries(older('tax')).map((file) => file.map((text) => text.replaceAll('tax', 'vat'))),
      );
      const folded = { [tests('fee')]: head('fee') + kit.table('fee', '[[11, 22], [12, 24], [13, 26]]') };
      const shop = open({
        base: { ...older('tip'), ...older('tax'), ...older('fee') },
        section: chore('Remove tip with its tests, rename tax to vat, and fold the tests of fee into a table.'),
        green: { files: { ...without('tip'), ...without('tax'), ...renamed, ...folded } },
      });
      const { stdout } = expectExit(await shop.run(), 0);
      for (const text of [shop.calls('review-section')[0].prompt, stdout])
        expect(text).toContain('9 tests before, and has 6 after');
      expect(stdout).not.toContain('unplanned-deletion');
    });

    it('may remove a test that a judge or a waiver lets go, and no other', async () => {
      const shorter = (name) => ({
        [tests(name)]: older(name)[tests(name)].replace(test(`${name} of 13`, `${name}(13)`, 26), ''),
      });
      const green = { files: { ...shorter('tip'), ...shorter('tax') } };
      const shop = open({
        base: { ...older('tip'), ...older('tax') },
        section: chore('Tidy up.'),
        green: [green, { reply: { status: 'dispute', test: 'tip of 13', summary: 'No such tip.' } }, green],
        script: { judge: { reply: { test_is_wrong: true, reason: 'The spec has no such tip.' } } },
        config: { max_tdd_iterations: 3, waivers: [{ rule: 'frozen/test-removed', paths: [tests('tax')] }] },
      });
      expectExit(await shop.run(), 0);
      expect(refusals(shop)).toEqual(['test-removed']);
    });

    it('becomes a chore where nothing can fail first', async () => {
      const shop = open({
        base: { [SHIP]: define('ship', 'return n * 250 + n * 250'), ...older('tax') },
        red: { files: { [SHIP_TESTS]: head('ship') + SHIPS } },
        green: { files: { [SHIP]: right } },
        config: { commit_message: '{type}({number}): {name}' },
      });
      expectExit(await shop.run(), 0);
      expect(refusals(shop)).toEqual(['nothing-red']);
      expect(shop.calls('green')[0].prompt).toContain('do this chore');
      expect(shop.commits()).toEqual(['chore(01): ship']);
    });

    it('is no reason to look first where one error path is untested', async () => {
      const shop = open({
        section: { files: [SHIP, 'README.md'] },
        red: red(SHIPS),
        green: { files: { [SHIP]: define('ship', ...branch('n < 0', ['return 0']), 'return n * 500') } },
      });
      expectExit(await shop.run(), 0);
      expect(shop.calls('review-section')[0].prompt).toMatch(/ran these added lines: 3\./);
      expect(await concernsOf(shop, 'know')).toMatch(/file-untouched.*untested-lines/);
      expect(await concernsOf(shop, 'look')).not.toContain('green/');
    });
  });
}
