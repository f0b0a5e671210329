import { execFileSync } from 'node:child_process';
import { cpSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { describe, expect, test } from 'vitest';
import { readIfPresent } from '../../src/system/files.ts';
import { folder, git } from '../support/repository.ts';
import { describeWith, runnerEnvironment } from '../support/runners.ts';
import { project, run } from './support.ts';

const script = (test, more = {}) => JSON.stringify({ scripts: { test }, ...more });
const NODE = "const { it, describe, before } = require('node:test');\n";

const JAVASCRIPT = [
  { name: 'node:test', command: 'node --test', head: NODE, hook: 'before' },
  { name: 'vitest', command: 'vitest --globals', head: '', hook: 'beforeAll' },
  { name: 'jest', command: 'jest', head: '', hook: 'beforeAll' },
  { name: 'mocha', command: 'mocha', head: '', hook: 'before' },
  { name: 'bun', command: 'bun test', head: '', hook: 'beforeAll' },
];

for (const { name, command, head, hook } of JAVASCRIPT) {
  describeWith(name, name, () => {
    const withTest = (source, line = command) =>
      project({ 'package.json': script(line), 'test/a.test.js': head + source }, name);

    test('names suites, under a script that sets NODE_OPTIONS', async () => {
      const root = withTest(
        "describe('a', () => { describe('b', () => { it('c', () => {}); }); });",
        `NODE_OPTIONS=--no-warnings ${command}`,
      );
      expect((await run(root, 'npm test')).statuses).toEqual({ 'a > b > c': 'passed' });
    });

    test('`only` in the source does not pass the other tests off as passed', async () => {
      const { statuses } = await run(
        withTest("it.only('a', () => {}); it('b', () => { throw new Error(); });"),
        'npm test',
      );
      expect(statuses.b).not.toBe('passed');
    });

    test('a failed hook is a failure, with its message', async () => {
      const source = `describe('a', () => { ${hook}(() => { throw new Error('no database'); }); it('b', () => {}); });`;
      const result = await run(withTest(source), 'npm test');
      expect(result).toMatchObject({ failedElsewhere: false, incomplete: undefined });
      expect(result.tests).toContainEqual(
        expect.objectContaining({ status: 'failed', message: expect.stringContaining('no database') }),
      );
    });

    if (/^(vitest|jest|bun)$/.test(name)) {
      test('writes no snapshot and does not watch, even when told to', async () => {
        const root = withTest("it('a', () => { expect(1).toMatchSnapshot(); });", `${command} -u --watch`);
        expect((await run(root, 'npm test')).statuses).toEqual({ a: 'failed' });
        expect(readIfPresent(join(root, 'test/__snapshots__/a.test.js.snap')) ?? '').not.toContain('exports');
      });
    }
  });
}

// These mostly wait, so they do it side by side.
describe.concurrent('tests that never end', () => {
  describeWith('mocha', 'mocha', () => {
    test('a timer left open ends at the deadline', async () => {
      const root = project({ 'test/a.js': "it('a', () => { setInterval(() => {}, 1000); });" }, 'mocha');
      expect(await run(root, 'node_modules/.bin/mocha', { timeoutMs: 8000 })).toMatchObject({ timedOut: true });
    });
  });

  for (const { name, command, head } of JAVASCRIPT) {
    describeWith(name, name, () => {
      test('a promise that never settles is no pass', async () => {
        const source = `${head}it('a', () => new Promise(() => {}));`;
        const root = project({ 'package.json': script(command), 'test/a.test.js': source }, name);
        const { statuses } = await run(root, 'npm test', { timeoutMs: 30_000 });
        expect(statuses.a).not.toBe('passed');
      });
    });
  }
});

describeWith('vitest', 'vitest', () => {
  test('an unhandled rejection spoils the report, and an expected failure is no pass', async () => {
    const source =
      "it('a', async () => { Promise.reject(new Error('late')); await new Promise((r) => setTimeout(r, 50)); }); it.fails('b', () => { throw 1; });";
    const result = await run(project({ 'a.test.js': source }, 'vitest'), 'node_modules/.bin/vitest --globals');
    expect(result).toMatchObject({
      statuses: { a: 'passed', b: 'skipped' },
      incomplete: expect.stringContaining('late'),
    });
  });
});

describeWith(['jest', 'mocha'], 'jest and mocha', () => {
  test('keep their own reporters and filters, in one chain', async () => {
    const line = 'jest --json --outputFile=own.json unit && mocha --no-warnings --reporter dot spec';
    const files = {
      'unit/a.test.js': "it('a', () => { throw 1; });",
      'spec/b.js': "it('b', () => {});",
      'other/a.test.js': "it('c', () => {});",
    };
    const root = project({ 'package.json': script(line), ...files }, 'jest', 'mocha');
    const result = await run(root, 'npm test', { only: ['other/a.test.js', 'spec/b.js'] });
    expect(result).toMatchObject({ runners: ['jest', 'mocha'], exitCode: 1, failedElsewhere: false });
    expect(result.statuses).toEqual({ a: 'failed', b: 'passed' });
    expect(existsSync(join(root, 'own.json'))).toBe(true);
  });
});

const WORKSPACE = {
  'package.json': JSON.stringify({ name: 'root', workspaces: ['packages/*'], packageManager: 'npm@10.0.0' }),
  'packages/a/package.json': script('node --test', { name: 'a' }),
  'packages/a/x.test.js': `${NODE}it('works', () => { throw new Error(); });`,
  'packages/b/package.json': script('node --test', { name: 'b' }),
  'packages/b/x.test.js': `${NODE}it('works', () => {});`,
};

for (const [tool, command, files] of [
  ['node:test', 'npm test --workspaces', {}],
  [
    'pnpm',
    'pnpm --recursive --workspace-concurrency=1 test',
    { 'package.json': '{}', 'pnpm-workspace.yaml': 'packages: [packages/*]' },
  ],
  [
    'turbo',
    'node_modules/.bin/turbo run test --concurrency=1',
    { 'turbo.json': '{"tasks":{"test":{}}}', '.gitignore': '.turbo\nnode_modules' },
  ],
]) {
  describeWith(tool, command, () => {
    test('reports every package, again and again, and leaves a failure failing', async () => {
      const root = project({ ...WORKSPACE, ...files }, tool);
      git(root, 'init', '-q');
      const tests = [
        { file: 'packages/a/x.test.js', status: 'failed' },
        { file: 'packages/b/x.test.js', status: 'passed' },
      ];
      for (const _ of [1, 2]) {
        const result = await run(root, command);
        result.tests.sort((a, b) => a.file.localeCompare(b.file));
        expect(result).toMatchObject({ tests, exitCode: 1, failedElsewhere: false, incomplete: undefined });
      }
      expect(() =>
        execFileSync('sh', ['-c', command], { cwd: root, env: runnerEnvironment(), stdio: 'pipe' }),
      ).toThrow();
    });
  });
}

describeWith('go', 'go', () => {
  const goProject = (body, imports = '') =>
    project({
      'go.mod': 'module m\n\ngo 1.19\n',
      'p/a_test.go': `package p\n\nimport ("testing"; ${imports})\n${body}\n`,
    });

  test('names subtests and their file, and never replays a cached pass', async () => {
    const root = goProject(
      'func TestA(t *testing.T) { t.Run("a/b c", func(t *testing.T) { t.Log(time.Now()) }) }',
      '"time"',
    );
    await run(root, 'go test ./...');
    const result = await run(root, 'go -C p test');
    expect(result.tests[1]).toMatchObject({ suites: ['m/p', 'TestA'], name: 'a/b_c', file: 'p/a_test.go' });
    expect((await run(root, 'go test ./...')).output).not.toContain('cached');
  });

  test('a TestMain that exits with 0 does not hide a failure', async () => {
    const root = goProject(
      'func TestA(t *testing.T) { t.Fail() }\nfunc TestMain(m *testing.M) { m.Run(); os.Exit(0) }',
      '"os"',
    );
    expect((await run(root, 'go test ./...')).statuses).toEqual({ 'm/p > TestA': 'failed' });
  });

  test("Go's own timeout leaves the report incomplete", async () => {
    const root = goProject('func TestA(t *testing.T) { time.Sleep(time.Hour) }', '"time"');
    expect((await run(root, 'go test -timeout 1s ./...')).incomplete).toContain('timed out');
  });

  test('`go vet` still fails on findings', async () => {
    const root = goProject('func TestA(t *testing.T) { x := 1; x = x; t.Log(x) }');
    expect(await run(root, 'go test ./... && go vet ./...')).toMatchObject({ exitCode: 1, failedElsewhere: true });
  });
});

describeWith('bun', 'bun', () => {
  test('a test that prints without end is stopped before the deadline', async () => {
    const root = project({ 'a.test.js': "it('a', () => { for (;;) console.log('x'.repeat(1e6)); });" });
    expect(await run(root, 'bun test')).toMatchObject({
      timedOut: false,
      incomplete: expect.stringContaining('without end'),
    });
  });
});

describeWith('cargo', 'cargo', () => {
  test('places unit tests in their files, across a workspace, and names doctests without their line', async () => {
    const root = project({
      'Cargo.toml': '[workspace]\nmembers = ["a"]\nresolver = "2"\n',
      'a/Cargo.toml': '[package]\nname = "a"\nversion = "0.1.0"\nedition = "2021"\n',
      'a/src/lib.rs': 'mod parse;\n/// ```\n/// a::f();\n/// ```\npub fn f() {}\n',
      'a/src/parse.rs':
        '#[cfg(test)]\nmod tests {\n#[test] fn bad() { panic!("why") }\n#[test] #[should_panic] fn panics() { panic!() }\n}',
    });
    const result = await run(root, 'cargo test -q --workspace -- --nocapture');
    expect(result.incomplete).toBeUndefined();
    expect(result.statuses).toEqual({
      'parse > tests > bad': 'failed',
      'parse > tests > panics': 'passed',
      'a > doctests > a/src/lib.rs - f': 'passed',
    });
    expect(result.tests.find(({ name }) => name === 'bad')).toMatchObject({
      file: 'a/src/parse.rs',
      message: expect.stringContaining('why'),
    });
  });
});

describeWith(['unittest', 'mocha', 'bun'], 'an installation', () => {
  test('works from a path with spaces and quotes', () => {
    const home = folder({ 'package.json': '{}' }, "it's a package-");
    cpSync('runtime', join(home, 'runtime'), { recursive: true });
    const contents = `import { runSuite } from './src/test-runners/run-suite.ts';
      const commands = ['node --test a.js', 'node_modules/.bin/mocha b.js', 'bun test', 'python3 -m unittest'].map((run) => ({ run }));
      const results = await runSuite({ root: process.cwd(), commands, env: process.env, timeoutMs: 120000 });
      console.log(results.map(({ runners, tests }) => runners + ' ' + tests.length).join());`;
    const banner = {
      js: "const require = process.getBuiltinModule('node:module').createRequire(import.meta.url);",
    };
    const outfile = join(home, 'main.mjs');
    buildSync({ stdin: { contents, resolveDir: '.' }, bundle: true, platform: 'node', format: 'esm', banner, outfile });
    const it = "it('a', () => {});";
    const python = 'import unittest\nclass A(unittest.TestCase):\n    def test_a(self): pass';
    const cwd = project({ 'a.js': NODE + it, 'b.js': it, 'c.test.js': it, 'test_d.py': python }, 'mocha');
    const printed = execFileSync(process.execPath, [outfile], { cwd, env: runnerEnvironment(), encoding: 'utf8' });
    expect(printed.trim()).toBe('node:test 1,mocha 1,bun 1,unittest 1');
  });
});
