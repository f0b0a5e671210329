import { expect, it } from 'vitest';
import { expectExit, feature, implementation, project, testFile } from '../../support/product.ts';
import { commit, repository } from '../../support/repository.ts';

const statuses = async (demo) => (await demo.status()).sections.map(({ status }) => status);

it('undoes a section with its dependents once the user agrees, with no call, and builds them again on resume', async () => {
  const features = [
    feature('double', { type: 'refactor', breaking: true }),
    feature('triple', { factor: 3, depends_on: ['double'] }),
  ];
  const demo = project({ features });
  expect(expectExit(await demo.cli('undo', '1'), 2).stderr).toContain('no section to undo');
  expectExit(await demo.run(), 0);
  expect(demo.git('log', '-1', '--format=%B', 'HEAD~1')).toMatch(
    /^refactor\(section-01\)!: double\n\nDid green\.\n\n.*\n- R-double: There is a function double\.\n\nRalph-Run: /,
  );
  const [built, calls] = [demo.git('rev-parse', 'HEAD'), demo.calls().length];

  expect(expectExit(await demo.cli('undo', 'double', '--auto'), 2).stderr).toMatch(/section-02-triple.*--with-dep/s);
  expect(expectExit(await demo.cli('undo', 'double'), 3).stderr).toContain('section-02-triple. Undo them too?');
  expect(demo.git('rev-parse', 'HEAD')).toBe(built);
  const questions = '.planning/questions-undo.md';
  demo.write({ [questions]: demo.read(questions).replace(/Answer: \n$/, 'Answer: yes\n') });
  expectExit(await demo.cli('resume'), 0);

  expect(demo.commits().at(-1)).toBe('revert: take out section-01-double');
  expect(demo.git('diff', '--stat', 'HEAD~3', 'HEAD')).toBe('');
  expect(demo.calls()).toHaveLength(calls);
  expect(await demo.status()).toMatchObject({ state: 'paused', message: expect.stringContaining('was reverted by') });
  expect(await statuses(demo)).toEqual(['pending', 'pending']);
  expect(expectExit(await demo.cli('undo', '2'), 2).stderr).toContain('already reverted');
  const report = await demo.report();
  expect(report.concerns.map(({ topic }) => topic)).toEqual(expect.arrayContaining(['takenOut', 'runs']));
  expect([report.verdict.answer, report.requirements[0].verdict]).toEqual(['look-first', 'not built']);
  expectExit(await demo.cli('verify', 'HEAD^!'), 0);

  expectExit(await demo.cli('resume'), 0);
  expect(demo.git('diff', '--stat', built, 'HEAD')).toBe('');
  expect(demo.git('log', '-1')).toContain('Built again, since its earlier commit was taken off the branch.');
  expect(await statuses(demo)).toEqual(['done', 'done']);
  expect((await demo.report()).verdict).toMatchObject({ answer: 'yes' });
});

it('notices a revert and a reset by hand but not a squash, and lands no undo that breaks later work', async () => {
  const demo = project({ features: [feature('double'), feature('triple', { factor: 3 })] });
  expectExit(await demo.run(), 0);
  const built = demo.git('rev-parse', 'HEAD');
  demo.git('revert', '--no-edit', 'HEAD~1');
  expect(await statuses(demo)).toEqual(['pending', 'done']);
  expect((await demo.report()).verdict.answer).toBe('no');
  demo.git('reset', '--hard', built);
  demo.git('reset', '--soft', 'HEAD~2');
  demo.git('commit', '-m', 'Add both');
  expect(await statuses(demo)).toEqual(['done', 'done']);
  demo.git('reset', '--hard', `${built}~1`);
  expect(expectExit(await demo.cli('status'), 0).stdout).toContain('section-02-triple is no longer on the branch.');
  expectExit(await demo.cli('resume'), 0);
  expect(demo.has('src/triple.js')).toBe(true);

  const later = { 'test/later.test.js': testFile('double', 'doubles zero', 'assert.equal(double(0), 0);') };
  const mine = commit(demo.root, later);
  expectExit(await demo.cli('undo', 'double', '--auto', '--max-tdd-iterations', '1'), 1);
  expect(demo.git('rev-parse', 'HEAD')).toBe(mine);
  const extended = `${demo.read('test/double.test.js')}test('doubles nine', () => assert.equal(double(9), 18));\n`;
  commit(demo.root, { 'src/double.js': implementation('double', 'n + n'), 'test/double.test.js': extended });
  const files = { 'test/later.test.js': null, 'test/double.test.js': null, 'src/double.js': null };
  demo.setScript({ merge: { files } });
  expectExit(await demo.cli('undo', 'double'), 0);
  expect(demo.steps().slice(-2)).toEqual(['merge', 'review-section']);
  expect(demo.calls('merge').at(-1).prompt).toMatch(/Files that conflict.*- src\/double\.js/s);
  expect(demo.calls().at(-1).prompt).toContain('"doubles nine" had landed, and is gone');
  expect(demo.git('ls-files', 'src', 'test')).toBe('src/triple.js\ntest/triple.test.js');
  expect((await demo.cli('log')).stdout).toMatch(/^\S+ merge\.maker/);
  expect(expectExit(await demo.cli('log', '1'), 0).stdout).toContain('red.section-01-double');
  expect((await demo.cli('log', '--kind', 'pipeline')).stdout).toContain('For the later undo run, add --kind undo.');
  const undone = JSON.parse((await demo.cli('report', '--kind', 'undo', '--json')).stdout);
  expect(undone.title).toBe('Undo: Take out section-01-double');
  expect(JSON.stringify(undone.concerns)).toContain('doubles nine');
  expect(undone.concerns.map(({ topic }) => topic)).not.toContain('gaps');
});

it("undoes a new project's only section with no call, though the test command goes with it", async () => {
  const double = feature('double');
  double.red.files['package.json'] = '{ "type": "module", "scripts": { "test": "node --test" } }\n';
  const demo = project({
    root: repository({ 'spec.md': '# Spec\n' }),
    features: [double],
    config: { test: 'npm test' },
  });
  expectExit(await demo.run(), 0);
  expect(expectExit(await demo.cli('verify'), 0).stdout).toContain('the tests cannot start on the parent');
  const calls = demo.calls().length;
  expectExit(await demo.cli('undo', '1', '--auto'), 0);
  expect(demo.calls()).toHaveLength(calls);
  expect(demo.git('ls-files')).toBe('spec.md');
  const { overview, concerns, verdict, figures } = await demo.report();
  expect(overview).toContain('has been reverted');
  expect(concerns.map(({ topic }) => topic)).toEqual(['takenOut', 'runs']);
  expect(verdict.reason).toMatch(/^The work passed the gates/);
  expect(figures).toContainEqual({ value: '0', label: 'tests red, then green' });
  expect(expectExit(await demo.cli('verify', 'HEAD^!'), 0).stdout).toContain('cannot start, so no test ran');
  expect((await demo.cli('status', '--kind', 'undo')).stdout).toContain('Review: none');
});

it('says that tests passed where the last test file goes and tests in a source file remain', async () => {
  const inSource =
    "import { test } from 'node:test';\nimport { ok } from 'node:assert';\ntest('runs', () => ok(process.pid));\n";
  const demo = project({ features: [feature('double')], config: { test: 'node --test src/main.js $(ls test/*.js)' } });
  commit(demo.root, { 'src/main.js': inSource });
  expectExit(await demo.run(), 0);
  expectExit(await demo.cli('undo', '1', '--auto'), 0);
  expect(demo.git('ls-files', 'test')).toBe('');
  expect((await demo.report()).verdict.reason).toMatch(/^The work passed its tests and the gates/);
});
