import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { gradleBuild, javaTest, mavenBuild, QUICK_JVM } from '../support/jvm.ts';
import { describeWith } from '../support/runners.ts';
import { project, run } from './support.ts';

const TESTS = {
  'libs/core/src/test/java/CoreTest.java': javaTest('CoreTest', {
    fails: 'assertEquals(1, 2);',
    '@Disabled later': '',
  }),
  'libs/shop/src/test/java/ShopTest.java': javaTest('ShopTest', { '@DisplayName("It passes") passes': '' }),
};
const STATUSES = { 'CoreTest > fails': 'failed', 'CoreTest > later': 'skipped', 'ShopTest > passes': 'passed' };
const options = { env: { ...QUICK_JVM, GRADLE_USER_HOME: join(process.env.HOME, '.gradle') }, timeoutMs: 500_000 };

describeWith('maven', 'Maven', () => {
  const build = mavenBuild({ 'libs/core': [], 'libs/shop': ['core'] });

  test('reports every module after a failure, with no configuration', async () => {
    const result = await run(project({ ...build, ...TESTS }), 'mvn -B test', options);
    expect(result.statuses).toEqual(STATUSES);
    expect(result).toMatchObject({ runners: ['maven'], exitCode: 1, failedElsewhere: false });
  });

  test('keeps its exit code where something follows', async () => {
    const root = project({ ...build, ...TESTS, Makefile: 'test:\n\tmvn -B test && touch published\n' });
    expect((await run(root, 'make test', options)).statuses['CoreTest > fails']).toBe('failed');
    expect(existsSync(join(root, 'published'))).toBe(false);
  });
});

describeWith('gradle', 'Gradle', () => {
  test('reports every project after a failure, and again when nothing has changed', async () => {
    const root = project({ ...gradleBuild('libs/core', 'libs/shop'), ...TESTS });
    for (const _ of ['first', 'second']) {
      const { tests, ...result } = await run(root, 'gradle --offline test', options);
      expect(
        tests.map(({ suites, name, status }) => [`${suites} > ${name.replace('()', '')}`, status]).sort(),
        result.output,
      ).toEqual(Object.entries(STATUSES));
      expect(result).toMatchObject({ runners: ['gradle'], exitCode: 1, failedElsewhere: false });
      expect(result.output).not.toMatch(/:shop:test (FROM-CACHE|UP-TO-DATE)/);
    }
  });
});
