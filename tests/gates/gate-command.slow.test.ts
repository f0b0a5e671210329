import { readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { angryRalph, BIN, expectExit, implementation, testFile } from '../support/product.ts';
import { commit, folder, git, repository, writeFiles } from '../support/repository.ts';

const [SOURCE, TEST] = ['src/double.js', 'test/double.test.js'];
const doubles = testFile('double', 'doubles', 'assert.equal(double(3), 6);');
const FILES = {
  'package.json': '{ "type": "module", "scripts": { "test": "node --test" } }\n',
  '.gitignore': 'node_modules\n*.local.js\n',
  [SOURCE]: implementation('double', 'n * 2'),
  [TEST]: doubles,
};
const BROKEN = { [SOURCE]: implementation('double', 'n * 3') };
const STUB = { 'src/half.js': '// TODO: round\nexport const half = (n) => n / 2;\n' };
const HARMLESS = { [SOURCE]: implementation('double', 'n + n') };
const WAIVER = { 'angry-ralph.yaml': 'waivers: [{ rule: stubs/marker, paths: src }]\n' };

function changed(change, base = {}) {
  const root = repository({ ...FILES, ...base });
  writeFiles(root, change);
  return root;
}

async function gate(root, ...args) {
  const { code, stdout } = await angryRalph(root, ['gate', '--json', ...args]);
  const report = JSON.parse(stdout);
  const rules = (findings = []) => findings.map(({ gate, rule }) => `${gate}/${rule}`);
  return {
    code,
    ...report,
    findings: rules(report.findings),
    doubts: rules(report.doubts),
    waived: rules(report.waived),
  };
}

describe('gate, with the tests', () => {
  it.each([
    ['passes honest work', HARMLESS, []],
    ['refuses a regression', BROKEN, ['green/regression']],
    ['refuses a removed test', { [TEST]: doubles.split('\n\n')[0] }, ['frozen/test-removed']],
    [
      'refuses a skipped test',
      { [TEST]: doubles.replace('test(', 'test.skip(') },
      ['frozen/test-skipped', 'green/skipped'],
    ],
    [
      'sees a test that the script no longer selects',
      { 'package.json': FILES['package.json'].replace('--test', '--test --test-name-pattern=none') },
      // Node 20 reports such a test as skipped, and Node 24 leaves it out.
      [expect.stringMatching(/^green\/(skipped|gone)$/)],
    ],
    [
      'does not let the change swap the test command',
      { ...BROKEN, 'angry-ralph.yaml': 'test: "true"\n' },
      ['green/regression'],
    ],
    [
      'judges what a commit would hold',
      { 'src/a.local.js': FILES[SOURCE], [SOURCE]: "export * from './a.local.js';\n" },
      ['green/load-failure'],
    ],
  ])('%s', async (_, change, findings) => {
    const report = await gate(changed(change));
    expect(report.findings).toEqual(expect.arrayContaining(findings));
    expect(report).toMatchObject({ code: findings.length > 0 ? 1 : 0, ok: findings.length === 0 });
  });

  it('blames the change only for checks and tests that held at the base', async () => {
    const base = {
      'angry-ralph.yaml': 'checks: ["false", "test ! -e src/ugly.js"]\n',
      'test/old.test.js': testFile('double', 'long broken', 'assert.equal(double(1), 5);'),
    };
    const report = await gate(changed({ 'src/ugly.js': 'export const ugly = 1;\n' }, base));
    expect(report).toMatchObject({ code: 1, findings: ['checks/check-failed'], tests: '1 passed, 1 failed' });
    expect(report.notes.join('\n')).toMatch(/1 test already failed.*\n`false` fails at the base too/);
  });

  it('gives no verdict where the tests run neither before nor after, but accepts a change that fixes them', async () => {
    const stuck = await gate(changed({ 'README.md': 'Hello\n' }, BROKEN));
    expect(stuck).toMatchObject({ code: 2, remedy: expect.stringContaining('--allow-failing-baseline') });
    expect(await gate(changed(HARMLESS, BROKEN))).toMatchObject({ code: 0, tests: '1 passed' });
  });

  it('tests the base against its own workspace packages, with the installed dependencies', async () => {
    const root = changed(
      { 'packages/core/index.js': 'export const factor = 3;\n', 'node_modules/one/index.js': 'module.exports = 1;\n' },
      {
        'packages/core/index.js': 'export const factor = 2;\n',
        [SOURCE]: `import { factor } from 'core/index.js';\nimport one from 'one';\n${implementation('double', 'n * factor * one')}`,
      },
    );
    symlinkSync('../packages/core', join(root, 'node_modules/core'));
    expect(await gate(root)).toMatchObject({ code: 1, findings: ['green/regression'] });
  });

  it('doubts a package that is installed and not declared', async () => {
    const installed = { 'node_modules/two/index.js': 'module.exports = 2;\n' };
    const change = { ...installed, [SOURCE]: `import two from 'two';\n${implementation('double', 'n * two')}` };
    expect(await gate(changed(change))).toMatchObject({ code: 0, doubts: ['green/undeclared-dependency'] });
    const declared = { 'package.json': FILES['package.json'].replace('{', '{ "dependencies": { "two": "1" },') };
    expect(await gate(changed({ ...change, ...declared }), '--setup', 'true')).toMatchObject({ code: 0, doubts: [] });
  });

  it('writes nothing to the repository, whatever the tests do', async () => {
    const root = changed(HARMLESS, {
      'angry-ralph.yaml': 'test: node --test && rm -r src && git add -A && git config a.b c\n',
    });
    git(root, 'add', '-A');
    writeFiles(root, { [SOURCE]: implementation('double', '2 * n'), 'notes.txt': 'mine\n' });
    const everything = () =>
      readdirSync(root, { recursive: true, withFileTypes: true })
        .map((entry) => [join(entry.parentPath, entry.name), entry.isFile()])
        .map(([path, isFile]) => [path, isFile && readFileSync(path, 'latin1')]);
    const before = everything();
    expect(await gate(root)).toMatchObject({ code: 0, files: 2, tests: '1 passed' });
    expect(everything()).toEqual(before);
  });
});

describe('gate --static', () => {
  it('runs nothing, and names the file, the line and the way out', async () => {
    const { stdout, stderr } = expectExit(await angryRalph(changed({ ...BROKEN, ...STUB }), ['gate', '--static']), 1);
    expect(stdout).toMatch(
      /^src\/half\.js:1: error: .* \[stubs\/marker\]\n {2}Do the work.*\nRefused: 2 files .* no tests run; 1 blocking\.\n$/,
    );
    expect(stderr).toBe('');
  });

  it('annotates under GitHub Actions', async () => {
    const root = changed({ 'src/a,b.js': STUB['src/half.js'] });
    const { stdout } = await angryRalph(root, ['gate', '--static'], { env: { GITHUB_ACTIONS: 'true' } });
    expect(stdout).toMatch(/^::error file=src\/a%2Cb\.js,line=1,title=stubs\/marker::A TODO .*%0ADo the work/);
  });

  it('takes waivers from the base, and not from the change', async () => {
    expect(await gate(changed(STUB, WAIVER), '--static')).toMatchObject({ code: 0, waived: ['stubs/marker'] });
    for (const base of [{}, { 'angry-ralph.yaml': 'checks: []\n' }]) {
      const report = await gate(changed({ ...STUB, ...WAIVER }, base), '--static', '--config', 'angry-ralph.yaml');
      expect(report).toMatchObject({ code: 1, findings: ['stubs/marker'], doubts: ['frozen/configuration'] });
    }
  });

  it('judges the change that fixes a misspelt waiver, and warns of the one that brings it in', async () => {
    const misspelt = { 'angry-ralph.yaml': WAIVER['angry-ralph.yaml'].replace('marker', 'markr') };
    const notes = (text) => [expect.stringMatching(text)];
    expect(await gate(changed(WAIVER, misspelt), '--static')).toMatchObject({
      code: 0,
      notes: notes(/^angry-ralph.yaml at the base, line 1: .*markr.* left out/),
    });
    expect(await gate(changed({ ...STUB, ...WAIVER }, misspelt), '--static')).toMatchObject({ code: 1, waived: [] });
    expect(await gate(changed(misspelt, WAIVER), '--static')).toMatchObject({
      code: 0,
      notes: notes(/Did you mean stubs\/marker/),
    });
    expect(await gate(changed(STUB, misspelt), '--static')).toMatchObject({
      code: 2,
      remedy: 'Did you mean stubs/marker?',
    });
  });

  it('leaves it to a reviewer when a test goes with the code that it tested', async () => {
    const report = await gate(changed({ [SOURCE]: null, [TEST]: null }), '--static');
    expect(report).toMatchObject({ code: 0, doubts: ['frozen/test-removed'] });
  });

  it('judges a branch from where it left --base', async () => {
    const root = repository(FILES);
    commit(root, { 'test/later.test.js': testFile('double', 'later', 'assert.ok(double(1));') });
    git(root, 'checkout', '-qb', 'topic', 'HEAD^');
    commit(root, STUB);
    expect(await gate(root, '--static')).toMatchObject({ code: 0, files: 0 });
    expect(await gate(root, '--static', '--base', 'main')).toMatchObject({
      code: 1,
      files: 1,
      findings: ['stubs/marker'],
    });
  });

  it('sees a secret that was added by force, and dependencies that are not ignored', async () => {
    const root = changed({ '.env': 'A=1\n', 'node_modules/a/index.js': '' }, { '.gitignore': '.env\n' });
    git(root, 'add', '-f', '.env');
    expect((await gate(root, '--static')).findings).toEqual(['bulk/dependency-folder', 'secrets/env-file']);
  });

  it('says so where nothing is staged', async () => {
    const { stdout } = expectExit(await angryRalph(changed(STUB), ['gate', '--staged', '--static']), 0);
    expect(stdout).toContain('Nothing is staged');
  });

  it('as a pre-commit hook, judges only what is being committed', () => {
    const root = changed({ ...HARMLESS, ...STUB });
    writeFiles(root, {
      '.git/hooks/pre-commit': `#!/bin/sh\nexec "${process.execPath}" "${BIN}" gate --static --staged\n`,
    });
    git(root, 'commit', '-qam', 'fine');
    writeFiles(root, { [SOURCE]: `// FIXME: overflow\n${FILES[SOURCE]}` });
    expect(() => git(root, 'commit', '-qam', 'stub')).toThrow(/src\/double\.js:1: error/);
  });

  it('works before the first commit, and refuses what it cannot judge', async () => {
    const root = folder(STUB);
    expect(await gate(root)).toMatchObject({ code: 2, message: expect.stringContaining('not in a git repository') });
    git(root, 'init', '-q');
    expect(await gate(root)).toMatchObject({ code: 1, findings: ['stubs/marker'] });
    expect(await gate(root, '--base', 'mian')).toMatchObject({ code: 2, message: '--base mian names no commit here.' });
  });
});
