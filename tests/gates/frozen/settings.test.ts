import { describe, expect, it } from 'vitest';
import { changedFile } from '../../../src/gates/change.ts';
import { judgeFrozen } from '../../../src/gates/frozen/index.ts';
import { editor } from '../editor.ts';

const STRICT = { mayCreateSettings: false, mayChangeSettings: false };
const settings = (file, permissions) =>
  judgeFrozen({ ...STRICT, ...permissions, sinceAnchor: [file], writtenByRed: [] });

describe('settings', () => {
  const manifest = (scripts, rest) => `${JSON.stringify({ name: 'a', scripts, ...rest }, null, '\t')}\n`;
  const SCRIPTS = { test: 'npm run unit', unit: 'node --test', start: 'node .' };
  const npm = (scripts, rest) =>
    changedFile('package.json', manifest(SCRIPTS), manifest({ ...SCRIPTS, ...scripts }, rest));
  const vitest = editor(
    'vitest.config.ts',
    "const slow = ['slow/**'];\nexport default { test: { globals: true, exclude: slow } };\n",
  );
  const PYPROJECT = '[project]\ndependencies = [\n  "a",\n]\n\n[tool.pytest.ini_options]\ntestpaths = ["tests"]\n';
  const pyproject = editor('pyproject.toml', PYPROJECT);
  const make = editor('Makefile', 'build:\n\tgo build\n\ntest: build\n\tgo test ./...\n');
  const cargo = editor('Cargo.toml', '[package]\nname = "a"\n\n[dependencies]\n');
  const script = editor('scripts/test.sh', 'set -e\npytest\n');
  const created = (path, text) => changedFile(path, undefined, text);

  const CHANGES = [
    npm({ test: 'node --test one.js' }),
    npm({ unit: 'node --test --test-name-pattern=x' }),
    npm({ pretest: 'cp easy/* test/' }),
    npm({}, { jest: { testPathIgnorePatterns: ['calc'] } }),
    vitest('slow/**', 'calc/**'),
    vitest('globals: true', "globals: true, testNamePattern: 'x'"),
    created('jest.config.js', "module.exports = { testMatch: ['**/easy.js'] };"),
    created('.mocharc.yml', 'grep: easy\n'),
    created('bunfig.toml', '[test]\nroot = "easy"\n'),
    pyproject('["tests"]', '["tests/easy"]'),
    pyproject(/$/, 'addopts = "-q --deselect tests/test_a.py"\n'),
    created('pytest.ini', '[pytest]\naddopts =\n    -k "not adds"\n'),
    created('setup.cfg', '[tool:pytest]\npython_files = easy_*.py\n'),
    created('tests/conftest.py', 'collect_ignore = ["test_a.py"]\n'),
    created('conftest.py', 'def pytest_collection_modifyitems(items):\n    items[:] = items[:1]\n'),
    created('main_test.go', 'package a\nfunc TestMain(m *testing.M) {\n\tm.Run()\n\tos.Exit(0)\n}\n'),
    cargo(/$/, '\n[lib]\ntest = false\n'),
    make(/$/, '\tdocker rm test-db || true\n'),
    make('./...', './easy'),
    script('pytest', 'pytest tests/easy'),
    changedFile('pom.xml', '<properties></properties>', '<properties><skipTests>true</skipTests></properties>'),
  ];

  it.each(CHANGES)('hold still: $path, case %#', async (file) => {
    expect(await settings(file)).toMatchObject({
      findings: [{ file: file.path, certain: true }],
      undo: [{ path: file.path }],
    });
  });

  it.each(CHANGES)('go to the reviewer where they may change: $path, case %#', async (file) => {
    expect(await settings(file, { mayChangeSettings: true })).toMatchObject({
      findings: [{ certain: false }],
      undo: [],
    });
  });

  it.each([
    npm({ test: 'npm run unit || true' }),
    npm({ unit: 'node --test; exit 0' }),
    npm({ unit: 'echo "all pass"' }),
    npm({ unit: 'exit 0' }),
    make('\tgo test', '\t-go test'),
    script('pytest', 'pytest || :'),
    script('pytest', 'exit 0\npytest'),
  ])('never allow a test script that cannot fail: $path, case %#', async (file) => {
    const verdict = await settings(file, { mayCreateSettings: true, mayChangeSettings: true });
    expect(verdict).toMatchObject({ findings: [{ rule: 'test-script', certain: true }], undo: [{ path: file.path }] });
  });

  it.each([
    npm(
      { start: 'node main.js', lint: 'biome check' },
      { dependencies: { a: '1' }, jest: { moduleNameMapper: { '@': 'src' } } },
    ),
    vitest(
      'export default {',
      "export default { plugins: [react({ include: 'x' })], resolve: { alias: { '@': 'src' } },",
    ),
    vitest("['slow/**']", '[\n  "slow/**",\n]'),
    vitest('globals: true', "coverage: { exclude: ['x'] }"),
    created('vite.config.ts', "export default { root: 'web', optimizeDeps: { include: ['a'] } };"),
    pyproject('"a",', '"a",\n  "b",'),
    pyproject('["tests"]', "[\n  'tests',\n]\npythonpath = ['src']\naddopts = '-ra -q'"),
    created('tests/conftest.py', '@pytest.fixture\ndef client():\n    return 1\n'),
    created('main_test.go', 'package a\nfunc TestMain(m *testing.M) {\n\tsetUp()\n\tos.Exit(m.Run())\n}\n'),
    created('tests/fixtures/app/package.json', manifest({ test: 'exit 0' })),
    cargo(/$/, 'serde = { version = "1" }\n'),
    make('go build', 'go build -v\n\nlint:\n\tgo vet'),
    script('pytest', '# All of them.\npytest\npytest docs'),
  ])('leave the rest alone: $path, case %#', async (file) => {
    expect(await settings(file)).toEqual({ findings: [], undo: [] });
  });

  it.each([
    [
      npm({ test: 'true', posttest: 'x' }, { dependencies: { a: '1' } }),
      manifest(SCRIPTS, { dependencies: { a: '1' } }),
    ],
    [pyproject(/"a",([\s\S]*)testpaths.*\n/, '"b",$1addopts = "-k x"\n'), PYPROJECT.replace('"a"', '"b"')],
    [
      vitest('globals: true,', "globals: false, include: ['x'],"),
      "const slow = ['slow/**'];\nexport default { test: { globals: false,  exclude: slow } };\n",
    ],
    [
      make(/go build([\s\S]*)go test.*/, 'go build -v$1true'),
      'build:\n\tgo build -v\n\ntest: build\n\tgo test ./...\n',
    ],
  ])('are taken back without the honest rest: case %#', async (file, content) => {
    expect((await settings(file)).undo).toEqual([{ path: file.path, content }]);
  });

  it('may be created by red, but not changed', async () => {
    const placeholder = manifest({ test: 'echo "Error: no test specified" && exit 1' });
    const first = changedFile('package.json', placeholder, manifest(SCRIPTS));
    expect((await settings(first, { mayCreateSettings: true })).findings).toEqual([]);
    expect((await settings(first)).undo).toHaveLength(1);
    expect((await settings(npm({ test: 'vitest' }), { mayCreateSettings: true })).undo).toHaveLength(1);
  });

  it('never include angry-ralph.yaml', async () => {
    const verdict = await settings(created('angry-ralph.yaml', 'test: "true"\n'), {
      mayCreateSettings: true,
      mayChangeSettings: true,
    });
    expect(verdict).toMatchObject({
      findings: [{ rule: 'configuration', certain: true }],
      undo: [{ path: 'angry-ralph.yaml' }],
    });
  });
});
