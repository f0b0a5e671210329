import { expect, it } from 'vitest';
import { angryRalph, expectExit, implementation, project, testFile } from '../../support/product.ts';
import { repository } from '../../support/repository.ts';
import { runnerEnvironment } from '../../support/runners.ts';
import { finding, review } from '../reviews/support.ts';
import { buggy, checks, fixed, priceIs, SYMPTOM, showsBug } from './support.ts';

const WISH = 'Round prices to the nearest cent.';
const done = (files, subject = undefined) => ({ files, reply: { status: 'done', summary: 'It rounds now.', subject } });
const fileOf = ({ path, content }) => ({ [path]: content });
const change = done({ ...fixed.files, ...fileOf(showsBug) }, 'feat: round prices');
const guard = checks('price', 4, 4);
const changing = (script) => buggy(script, { reviewers: ['critic'], thorough: false });

it('makes a change in two calls, proves its tests on the old code, and leaves evidence that verify replays', async () => {
  const demo = changing({ green: done({ ...change.files, ...fileOf(guard) }, 'feat: round prices') });
  const { stdout } = expectExit(await demo.cli('do', WISH), 0);

  expect(demo.steps()).toEqual(['green', 'review-section']);
  expect(demo.calls('review-section')[0].prompt).toContain(WISH);
  expect(demo.commits()).toEqual(['feat: round prices']);
  expect(demo.git('log', '-1', '--format=%B').match(/^Ralph-(Red-Green|Guard|Reviewed-By).*/gm)).toEqual([
    `Ralph-Red-Green: ${showsBug.path} > price of 2.6`,
    `Ralph-Guard: ${guard.path} > price of 4`,
    'Ralph-Reviewed-By: critic',
  ]);
  expect(stdout).toContain('It rounds now.');
  expect(stdout).not.toContain('{{');
  expect(await demo.status()).toMatchObject({ state: 'complete', kind: 'do' });
  expect((await demo.report()).verdict.answer).toBe('yes');
  expectExit(await demo.cli('verify', 'HEAD~1..HEAD'), 0);
});

it('sends back a change whose tests all pass on the old code', async () => {
  const demo = changing({ green: [done({ ...fixed.files, ...fileOf(guard) }), change] });
  expectExit(await demo.cli('do', WISH), 0);
  expect(demo.calls('green')[1].prompt).toContain('Every new test passes on the old code too');
  expect(demo.git('log', '-1')).toContain('Ralph-Red-Green');
});

it('sends back a change that fails its own test, and one whose test never runs', async () => {
  const skipped = { [showsBug.path]: showsBug.content.replace("test('", "test.skip('") };
  const demo = changing({ green: [done(fileOf(showsBug)), done({ ...fixed.files, ...skipped }), change] });
  expectExit(await demo.cli('do', WISH), 0);
  expect(demo.calls('green').map(({ prompt }) => prompt.includes('was refused'))).toEqual([false, true, true]);
});

it('lands a change of the docs with no test, also where there is no test command', async () => {
  const demo = project({
    root: repository({ 'README.md': 'Helo.\n' }),
    script: { green: done({ 'README.md': 'Hello.\n' }, 'docs: spell hello') },
    config: { thorough: false, test: undefined, reviewers: ['critic'] },
  });
  expect(expectExit(await demo.cli('do', 'Fix the typo'), 0).output).toContain('No test shows it');
  expect([demo.steps(), demo.commits()]).toEqual([['green', 'review-section'], ['docs: spell hello']]);
  expect(demo.git('log', '-1')).not.toContain('Ralph-Red-Green');
  expect((await demo.report()).verdict.answer).toBe('yes');
});

it('tells the reviewer and the user of code that no test shows', async () => {
  const demo = changing({ green: fixed });
  expectExit(await demo.cli('do', WISH), 0);
  expect(demo.git('log', '-1', '--format=%s')).toBe('chore: round prices to the nearest cent');
  expect(demo.calls('review-section')[0].prompt).toContain('no test fails without the change');
  expect((await demo.report()).verdict.answer).toBe('look-first');
});

it('takes a refactoring with a test that the old code passes too', async () => {
  const demo = changing({
    green: done({ ...priceIs('n - (n % 1)').files, ...fileOf(guard) }, 'refactor: use a remainder'),
  });
  expectExit(await demo.cli('do', 'Use no Math'), 0);
  expect(demo.git('log', '-1')).toMatch(/refactor: use a remainder.*Ralph-Guard/s);
});

it('lets a test go with its code, and not without', async () => {
  const testGone = { 'test/price.test.js': null };
  const demo = changing({
    green: [
      done(testGone),
      done({ ...testGone, 'src/price.js': null, ...fileOf(checks('tax', 50, 5)) }, 'refactor!: drop price'),
    ],
  });
  expectExit(await demo.cli('do', 'Remove price'), 0);
  expect(demo.calls('green')[1].prompt).toContain('frozen/test-removed');
  expect(demo.commits()).toEqual(['refactor!: drop price']);
});

it("repairs what a reviewer's probe shows, with its own tests frozen", async () => {
  const shown = { ...checks('price', 2.4, 2), finding: 'It rounds up' };
  const weakened = { [showsBug.path]: testFile('price', 'price of 2.6', 'assert.ok(price(2.6));') };
  const demo = changing({
    green: done({ ...priceIs('Math.ceil(n)').files, ...fileOf(showsBug) }),
    'review-section': review([finding('CRITICAL', 'It rounds up')], [shown]),
    repair: [done({ ...fixed.files, ...weakened }), fixed],
  });
  expectExit(await demo.cli('do', WISH), 0);
  expect(demo.steps()).toEqual(['green', 'review-section', 'repair', 'repair']);
  expect(demo.read(showsBug.path)).toBe(showsBug.content);
  expect(demo.read('src/price.js')).toBe(implementation('price', 'Math.round(n)'));
});

it('goes on after a pause without paying again', async () => {
  const demo = changing({ green: change });
  expect((await demo.cli('do', WISH, '--max-calls', '1')).code).not.toBe(0);
  expectExit(await demo.cli('resume', '--max-calls', 'none'), 0);
  expect([demo.steps(), demo.commits()]).toEqual([['green', 'review-section'], ['feat: round prices']]);
});

it('proves a Rust unit test, which lies in the file that it tests', async () => {
  const code = (body) => `pub fn half(n: i32) -> i32 {\n    ${body}\n}\n`;
  const tests =
    '\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn rounds_up() {\n        assert_eq!(super::half(3), 2);\n    }\n}\n';
  const manifest = '[package]\nname = "half"\nversion = "0.1.0"\nedition = "2021"\n';
  const demo = project({
    root: repository({ 'Cargo.toml': manifest, '.gitignore': 'target\nCargo.lock\n', 'src/lib.rs': code('n / 2') }),
    script: { green: done({ 'src/lib.rs': code('(n + 1) / 2') + tests }) },
    config: { test: 'cargo test' },
  });
  expectExit(
    await angryRalph(demo.root, ['do', 'Round halves up'], { env: { ...runnerEnvironment(), ...demo.env } }),
    0,
  );
  expect(demo.git('log', '-1')).toMatch(/Ralph-Red-Green: .*rounds_up/);
});

it('is what fix points to when nothing can go red', async () => {
  const blocked = buggy({ red: { reply: { status: 'blocked', summary: 'No test can show a typo.' } } });
  expect((await blocked.cli('fix', SYMPTOM)).output).toContain('use `angry-ralph do`');
  const neverRed = buggy({ red: { files: fileOf(guard) } });
  expect(expectExit(await neverRed.cli('fix', SYMPTOM, '--auto'), 1).output).toContain('use `angry-ralph do`');
});

it('claims no result for single tests where the runner gives only an exit code', async () => {
  const files = { ...change.files, ...fileOf(guard) };
  const demo = buggy({ green: done(files) }, { test: 'env -i "$(node -p process.execPath)" --test > /dev/null' });
  const { output } = expectExit(await demo.cli('do', WISH), 0);
  expect(output).toContain('with 2 new tests, the suite failed on the old code');
  const { stdout } = expectExit(await demo.cli('verify', 'HEAD~1..HEAD'), 0);
  expect(stdout).toContain('with no result per test');
  expect(stdout).not.toContain('red on the parent');
  expect((await demo.report()).figures).toContainEqual({ value: '2', label: 'new tests, judged with their suite' });
});
