import { execFileSync } from 'node:child_process';
import { beforeAll, describe, expect, it } from 'vitest';
import { angryRalph, expectExit, feature, implementation, project, testFile } from '../support/product.ts';
import { commit, folder, git, repository, writeFiles } from '../support/repository.ts';
import { describeWith, runnerEnvironment } from '../support/runners.ts';

async function verify(root, ...args) {
  const { code, stdout } = await angryRalph(root, ['verify', '--json', ...args], { env: runnerEnvironment() });
  const report = JSON.parse(stdout);
  return {
    code,
    ...report,
    rules: report.commits?.flatMap(({ findings }) => findings.map(({ gate, rule }) => `${gate}/${rule}`)),
  };
}

describe('verify, on the commits of a real run', () => {
  const TITLE = 'triple multiplies';
  let origin;
  const clone = (...flags) => {
    const root = folder();
    git(root, 'clone', '-q', ...flags, `file://${origin}`, '.');
    return root;
  };

  beforeAll(async () => {
    const docs = {
      ...feature('docs', { kind: 'chore', contracts: [], files: [] }),
      green: { files: { 'README.md': '# Numbers\n' } },
    };
    const double = feature('double');
    double.green.files[double.source] = `// TODO: big numbers\n${double.green.files[double.source]}`;
    const triple = feature('triple', { factor: 3 });
    triple.section.contracts.push({ name: 'double keeps zero', input: '0', expected: '0' });
    triple.red.files['test/zero.test.js'] = testFile('double', 'double keeps zero', 'assert.equal(double(0), 0);');
    const config = {
      setup: 'mkdir -p built',
      test: 'test -d built && node --test',
      waivers: [{ rule: 'stubs', paths: [double.source] }],
    };
    const demo = project({ features: [docs, double, triple], config });
    expectExit(await demo.run(), 0);
    origin = demo.root;
  });

  it('replays them in a fresh clone, and says how each was checked', async () => {
    const root = clone();
    const { stdout } = expectExit(await angryRalph(root, ['verify']), 0);
    expect(
      stdout
        .replace(/\b[\da-f]{7}\b/g, 'ID')
        .split('\n')
        .map((line) => line.trim()),
    ).toEqual([
      'ok   ID feat(section-01): docs',
      'it names no test, as a chore or a repair may: checked on the commit alone',
      'ok   ID feat(section-02): double',
      'test/double.test.js > double multiplies: red on the parent, green on the commit',
      'src/double.js:1: waived: A TODO comment marks unfinished work. [stubs/marker]',
      'ok   ID feat(section-03): triple',
      'test/triple.test.js > triple multiplies: red on the parent, green on the commit',
      'test/zero.test.js > double keeps zero: a guard, checked on the commit alone',
      'Verified 3 commits. Not checked, for lack of evidence: 1 other commit.',
      '',
    ]);
    expect(git(root, 'status', '--porcelain', '--ignored')).toBe('');
  });

  it.each([
    ['its code was broken', { 'src/triple.js': implementation('triple', 'n') }, [], 'green/failing'],
    ['other code was broken', { 'src/double.js': implementation('double', 'n * 5') }, [], 'green/regression'],
    [
      'its test was gutted',
      { 'test/triple.test.js': testFile('triple', TITLE, 'assert.ok(true);') },
      [],
      'hollow/constant',
    ],
    ['its test was deleted', { 'test/triple.test.js': null }, [], 'green/not-run'],
    ['it names a test that never was', {}, [TITLE, 'triple is fast'], 'green/not-run'],
    ['it passes a guard off as red', {}, ['Ralph-Guard', 'Ralph-Red-Green'], 'red/not-red'],
    ['its command runs nothing', {}, [/Ralph-Test: .*/, 'Ralph-Test: true'], 'red/not-red'],
    ['it names no command', {}, [/Ralph-Test: .*\n/, ''], 'red/no-test-command'],
    [
      'its command only looks for a file',
      { 'test/triple.test.js': null },
      [/Ralph-Test: .*/, 'Ralph-Test: ls src/triple.js'],
      'red/missing-test',
    ],
  ])('fails a commit where %s', async (_, files, [from = '', to = ''], rule) => {
    const root = clone();
    writeFiles(root, files);
    git(root, 'commit', '-qa', '--amend', '-m', git(root, 'log', '-1', '--format=%B').replace(from, to));
    expect(await verify(root, 'HEAD^!')).toMatchObject({ code: 1, ok: false, rules: expect.arrayContaining([rule]) });
  });

  it('refuses a range that it cannot replay', async () => {
    expect(await verify(clone('--depth=1'))).toMatchObject({ code: 2, remedy: expect.stringContaining('--unshallow') });
    expect(await verify(origin, 'HEAD~3')).toMatchObject({
      code: 2,
      message: expect.stringContaining('nothing to verify'),
    });
    expect(await verify(origin, 'mian..HEAD')).toMatchObject({ code: 2, message: 'mian..HEAD names no commits here.' });
  });
});

describeWith('cargo', 'verify, in Rust', () => {
  it('checks a test inside a source file on the commit alone, and one under tests/ on both', async () => {
    const root = repository({ 'Cargo.toml': '[package]\nname = "n"\nedition = "2021"\n', 'src/lib.rs': '' });
    const test = (name, path) => `#[test]\nfn ${name}() {\n    assert_eq!(${path}(1), 2);\n}\n`;
    commit(
      root,
      {
        'src/lib.rs': `pub fn double(n: u8) -> u8 {\n    n * 2\n}\n\n${test('inner', 'double')}`,
        'tests/a.rs': test('outer', 'n::double'),
      },
      'feat: double\n\nRalph-Test: cargo test\nRalph-Red-Green: src/lib.rs > inner\nRalph-Red-Green: tests/a.rs > outer',
    );
    const tests = [
      { test: 'tests/a.rs > outer', kind: 'red-green' },
      { test: 'src/lib.rs > inner', kind: 'in-source' },
    ];
    expect(await verify(root)).toMatchObject({ code: 0, commits: [{ ok: true, tests }] });
  });
});

describeWith('unittest', 'verify, in Python', () => {
  it("imports the replayed code, although an editable install puts the checkout's first", async () => {
    const root = repository({ '.gitignore': '.venv\n', 'src/lib.py': 'TWO = 1\n' });
    const test =
      'import unittest, lib\nclass T(unittest.TestCase):\n    def test_two(self):\n        self.assertEqual(lib.TWO, 2)\n';
    const trailers = 'Ralph-Test: .venv/bin/python -m unittest\nRalph-Red-Green: test_lib.py > T > test_two';
    commit(root, { 'src/lib.py': 'TWO = 2\n', 'test_lib.py': test }, `fix: two\n\n${trailers}`);
    const python = (program, ...args) =>
      String(execFileSync(program, args, { cwd: root, env: runnerEnvironment() })).trim();
    python('python3', '-m', 'venv', '--without-pip', '.venv');
    const site = python('.venv/bin/python', '-c', 'import site; print(site.getsitepackages()[0])');
    writeFiles(site, { 'lib.pth': `import sys; sys.path.insert(0, '${root}/src')\n` });
    expect(await verify(root)).toMatchObject({ code: 0, commits: [{ tests: [{ kind: 'red-green' }] }] });
  });
});
