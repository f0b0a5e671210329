import { join } from 'node:path';
import { expect, test } from 'vitest';
import { detectSetupCommand, detectTestCommands } from '../../src/test-runners/detect.ts';
import { frozenInstall, plainInstall } from '../../src/test-runners/frozen-install.ts';
import { findProject } from '../../src/test-runners/projects.ts';
import { folder } from '../support/repository.ts';

const manifest = (test, more = {}) => JSON.stringify({ scripts: { test }, ...more });
const jest = manifest('jest', { devDependencies: { jest: '1' } });
const CASE = 'import unittest\nclass T(unittest.TestCase): pass\n';

test.each([
  ['nothing', { 'README.md': '' }, [], undefined],
  ['a damaged manifest', { 'package.json': '{' }, [], undefined],
  ["npm's placeholder", { 'package.json': manifest('echo "Error: no test specified" && exit 1') }, [], undefined],
  ['no dependencies', { 'package.json': manifest('echo start && node --test') }, ['npm test'], undefined],
  ['npm', { 'package.json': jest }, ['npm test'], 'npm install'],
  ['pnpm', { 'package.json': jest, 'pnpm-lock.yaml': '' }, ['pnpm test'], 'pnpm install --no-frozen-lockfile'],
  [
    'a declared manager',
    { 'package.json': manifest('jest', { packageManager: 'yarn@4.0.0' }) },
    ['yarn test'],
    undefined,
  ],
  ['bun', { 'package.json': jest, 'bun.lock': '' }, ['bun run test'], 'bun install'],
  ['npm workspaces', { 'package.json': '{"workspaces":["a"]}' }, ['npm test --workspaces --if-present'], 'npm install'],
  ['pytest', { 'tests/test_a.py': 'def test_a(): pass' }, ['python3 -m pytest'], undefined],
  ['unittest', { 'tests/test_a.py': CASE }, ['python3 -m unittest discover -s tests'], undefined],
  [
    'a package of unittests',
    { 'tests/test_a.py': CASE, 'tests/__init__.py': '' },
    ['python3 -m unittest discover'],
    undefined,
  ],
  [
    'tests inside the package',
    { 'setup.py': '', '.venv/bin/python': '', 'shop/__init__.py': '', 'shop/tests/test_a.py': 'def test_a(): ...' },
    ['.venv/bin/python -m pytest'],
    undefined,
  ],
  [
    'unittest inside a package under src',
    { 'setup.py': '', 'src/shop/__init__.py': '', 'src/shop/tests/__init__.py': '', 'src/shop/tests/test_a.py': CASE },
    ['python3 -m unittest discover -s src'],
    undefined,
  ],
  ['a .venv', { '.venv/bin/python': '', 'pytest.ini': '' }, ['.venv/bin/python -m pytest'], undefined],
  ['uv', { 'uv.lock': '', 'pyproject.toml': 'dev = ["pytest"]' }, ['uv run python -m pytest'], 'uv sync'],
  [
    'poetry',
    { 'pyproject.toml': '[tool.poetry]\n[tool.pytest.ini_options]' },
    ['poetry run python -m pytest'],
    'poetry install',
  ],
  ['Django', { 'manage.py': '' }, ['python3 manage.py test'], undefined],
  ['Go', { 'go.mod': '' }, ['go test ./...'], undefined],
  ['a Go workspace', { 'go.work': 'use (\n\t./a\n\t./b // b\n)\n' }, ['go test ./a/... ./b/...'], undefined],
  ['a Cargo workspace', { 'Cargo.toml': '[workspace]\n' }, ['cargo test --workspace'], undefined],
  ['Maven', { 'pom.xml': '', mvnw: '' }, ['./mvnw -B test'], undefined],
  ['Gradle', { 'build.gradle.kts': '' }, ['gradle test'], undefined],
  ['Playwright', { 'package.json': '{}', 'playwright.config.ts': '' }, ['npx playwright test'], undefined],
  ['a Makefile', { Makefile: 'test: build\n\t./t\n' }, ['make test'], undefined],
  ['a Makefile without the target', { Makefile: 'test := 1\nall:\n' }, [], undefined],
  ['two toolchains', { 'package.json': jest, 'go.mod': '' }, ['npm test', 'go test ./...'], 'npm install'],
])('%s', (_, files, commands, setup) => {
  const root = folder(files);
  expect(detectTestCommands(root)).toEqual(commands.map((run) => ({ run })));
  expect(detectSetupCommand(root)).toBe(setup);
});

test('projects in top folders are found, and examples are not', () => {
  const root = folder({ 'api/go.mod': '', 'web/package.json': jest, 'examples/go.mod': '' });
  expect(detectTestCommands(root)).toEqual([
    { run: 'go test ./...', cwd: 'api' },
    { run: 'npm test', cwd: 'web' },
  ]);
  expect(detectSetupCommand(root)).toBe('(cd web && npm install)');
});

const PNPM = { 'package.json': '{}', 'pnpm-workspace.yaml': 'packages: [apps/*, "!apps/own"]' };
const PNPM_INSTALL = 'pnpm install --no-frozen-lockfile';
const UV = { 'pyproject.toml': '[dependency-groups]\ndev = ["pytest"]\n[tool.uv.workspace]\nmembers = ["apps/*"]' };
const modules = (...names) => names.map((name) => `<module>${name}</module>`).join('');

test.each([
  ['alone', { 'package.json': jest }, {}, 'npm test', '(cd apps/shop && npm install)'],
  ['npm', { 'package.json': jest }, { 'package.json': '{"workspaces":["./apps/*/"]}' }, 'npm test', 'npm install'],
  ['pnpm', { 'package.json': jest }, PNPM, 'pnpm test', PNPM_INSTALL],
  [
    'turbo',
    { 'package.json': jest },
    { ...PNPM, 'turbo.json': '{"tasks":{"test":{}}}' },
    'pnpm exec turbo run test',
    PNPM_INSTALL,
  ],
  [
    'beside a workspace',
    { 'package.json': jest },
    { ...PNPM, 'pnpm-workspace.yaml': 'packages: [apps/*, "!apps/shop"]' },
    'npm test',
    `${PNPM_INSTALL} && (cd apps/shop && npm install)`,
  ],
  [
    'a damaged workspace',
    { 'package.json': jest },
    { 'pnpm-workspace.yaml': '[: *a' },
    'npm test',
    '(cd apps/shop && npm install)',
  ],
  ['uv', { 'pyproject.toml': '' }, UV, 'uv run --all-packages python -m pytest', 'uv sync --all-packages'],
  ['Python with no manifest', { 'tests/test_a.py': '' }, {}, 'python3 -m pytest', undefined],
  ['Cargo', { 'Cargo.toml': '' }, { 'Cargo.toml': '[workspace]' }, 'cargo test', undefined],
  ['Gradle', { 'build.gradle': '' }, { gradlew: '' }, '../../gradlew test', undefined],
  [
    'Maven',
    { 'pom.xml': modules('api') },
    { 'pom.xml': modules('apps'), 'apps/pom.xml': modules('shop') },
    'mvn -B test -f ../../pom.xml -pl apps/shop,apps/shop/api -am',
    undefined,
  ],
])('a project in a larger repository: %s', (_, own, outer, run, setup) => {
  const files = Object.entries({ ...own, 'docs/package.json': '{}' }).map(([path, text]) => [
    `apps/shop/${path}`,
    text,
  ]);
  const root = folder({ ...Object.fromEntries(files), ...outer, 'tools/go.mod': '' });
  expect(findProject(root, join(root, 'apps/shop/docs'))).toBe('apps/shop');
  const commands = detectTestCommands(root, 'apps/shop');
  expect([commands, detectSetupCommand(root, commands)]).toEqual([[{ run, cwd: 'apps/shop' }], setup]);
});

test('a folder of the one project is no project', () => {
  const root = folder({ 'pyproject.toml': '', 'src/app/tests/test_a.py': '', 'docs/requirements.txt': '' });
  expect(['src/app', 'docs', '.'].map((cwd) => findProject(root, join(root, cwd)))).toEqual(Array(3).fill(undefined));
});

test.each([
  ['npm install', 'npm install'],
  ["uv sync && (cd 'a b' && npm install)", "uv sync --frozen && (cd 'a b' && npm ci)"],
  ['uv sync --extra web && make', 'uv sync --extra web && make'],
  ['cd other && uv sync', 'cd other && uv sync'],
])('`%s` follows the lock files as `%s`', (plain, frozen) => {
  const root = folder({ 'uv.lock': '', 'a b/package-lock.json': '' });
  expect([frozenInstall(plain, root), plainInstall(frozen)]).toEqual([frozen, plain]);
});

test("tests inside a Python package hide neither another project's nor a Makefile's", () => {
  const files = { 'setup.py': '', 'shop/__init__.py': '', 'shop/tests/test_a.py': '', 'web/package.json': jest };
  expect(detectTestCommands(folder(files))).toEqual([{ run: 'python3 -m pytest' }, { run: 'npm test', cwd: 'web' }]);
  expect(detectTestCommands(folder({ ...files, Makefile: 'test:\n\ttox\n' }))).toEqual([{ run: 'make test' }]);
});
