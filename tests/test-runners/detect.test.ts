import { expect, test } from 'vitest';
import { detectSetupCommand, detectTestCommands } from '../../src/test-runners/detect.ts';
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
  ['a Makefile', { Makefile: 'test: build\n\t./t\n' }, ['make test'], undefined],
  ['a Makefile without the target', { Makefile: 'test := 1\nall:\n' }, [], undefined],
  ['two toolchains', { 'package.json': jest, 'go.mod': '' }, ['npm test', 'go test ./...'], 'npm install'],
])('%s', (_, files, commands, setup) => {
  const root = folder(files);
  expect(detectTestCommands(root)).toEqual(commands.map((run) => ({ run })));
  expect(detectSetupCommand(root)).toBe(setup);
});

test('Maven and Gradle come with their reports', () => {
  expect(detectTestCommands(folder({ 'pom.xml': '', mvnw: '' }))).toEqual([
    { run: './mvnw -B test', report: '**/target/surefire-reports/TEST-*.xml' },
  ]);
  expect(detectTestCommands(folder({ 'build.gradle.kts': '' }))).toMatchObject([
    { report: '**/build/test-results/**/*.xml' },
  ]);
});

test('projects in top folders are found, and examples are not', () => {
  const root = folder({ 'api/go.mod': '', 'web/package.json': jest, 'examples/go.mod': '' });
  expect(detectTestCommands(root)).toEqual([
    { run: 'go test ./...', cwd: 'api' },
    { run: 'npm test', cwd: 'web' },
  ]);
  expect(detectSetupCommand(root)).toBe('(cd web && npm install)');
});
