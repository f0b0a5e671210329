import { execSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { angryRalph, expectExit, feature, project } from '../../support/product.ts';
import { commit, repository } from '../../support/repository.ts';
import { describeWith, runnerEnvironment } from '../../support/runners.ts';
import { MONOREPOS } from './monorepos.ts';

for (const { name, runners, files, lock, contract, red, green, setup, env: own } of MONOREPOS) {
  describeWith(runners, name, () => {
    test('a section of one project is built and verified, with no configuration', async () => {
      const root = repository({ ...files, 'apps/shop/spec.md': '# Shop\n\nA function that doubles.\n' });
      const contracts = [{ name: contract, input: '3', expected: '6' }];
      const { section } = feature('double', { contracts, files: Object.keys({ ...red, ...green }) });
      const features = [{ section, red: { files: red }, green: { files: green } }];
      const demo = project({ root, features, config: { test: undefined } });
      const env = { ...runnerEnvironment(), ...demo.env, ...own };
      if (lock) execSync(lock, { cwd: root, env, stdio: 'pipe' });
      commit(root, {});

      const shop = join(root, 'apps/shop');
      const { stderr } = expectExit(
        await angryRalph(shop, ['spec.md', '--auto', '--max-tdd-iterations=1'], { env }),
        0,
      );
      expect(stderr).not.toMatch(/Already so|no per-test results/);
      expect(demo.git('show', '--name-only', '--format=').split('\n')).toEqual(section.files.toSorted());
      expect(demo.events('command_started').find(({ purpose }) => purpose === 'setup')?.command).toBe(setup);
      const { stdout } = expectExit(await angryRalph(root, ['verify', 'HEAD^!', '--json'], { env }), 0);
      expect(JSON.parse(stdout).commits).toMatchObject([{ ok: true, findings: [] }]);
      expect(demo.git('log', '-1', '--format=%B')).toMatch(new RegExp(`Ralph-Red-Green: .*${contract}`));
    });
  });
}
