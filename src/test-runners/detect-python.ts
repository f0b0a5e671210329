import { existsSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { parse } from 'smol-toml';
import { z } from 'zod';
import { listFolder, readIfPresent } from '../system/files.ts';
import { isManifest, parentFolders } from '../system/paths.ts';
import { shellQuote } from '../system/text.ts';
import { isListed } from './projects.ts';
import type { Toolchain } from './types.ts';

const REQUIREMENTS = ['requirements.txt', 'requirements-dev.txt', 'requirements-test.txt'];
const SETTINGS = ['pyproject.toml', 'setup.cfg', 'setup.py', 'tox.ini', 'Pipfile', ...REQUIREMENTS];
/** Without the flag, uv leaves out the tools that the root or another member declares. */
const UV_WORKSPACE = { python: 'uv run --all-packages python', setup: 'uv sync --all-packages' };
const TEST_FILE = /^(test.*|.*_test)\.py$/;

const UvWorkspace = z.object({
  tool: z.object({
    uv: z.object({ workspace: z.object({ members: z.array(z.string()), exclude: z.array(z.string()).default([]) }) }),
  }),
});

/** Tests are looked for in the usual folders, and in `packages`. */
export function detectPython(folder: string, above: string[], packages: string[] = []): Toolchain {
  const workspace = existsSync(join(folder, 'pyproject.toml'))
    ? [folder, ...above].find((place) => isUvMember(folder, place))
    : undefined;
  return { ...detectIn(folder, packages, workspace), workspace };
}

function isUvMember(folder: string, workspace: string): boolean {
  try {
    const settings = UvWorkspace.parse(parse(readFileSync(join(workspace, 'pyproject.toml'), 'utf8')));
    const { members, exclude } = settings.tool.uv.workspace;
    return folder === workspace || isListed(workspace, folder, [...members, ...exclude.map((glob) => `!${glob}`)]);
  } catch {
    return false;
  }
}

function detectIn(folder: string, packages: string[], workspace?: string): Toolchain {
  const has = (name: string) => existsSync(join(folder, name));
  const read = (name: string) => readIfPresent(join(folder, name)) ?? '';
  const { python, setup } = workspace ? UV_WORKSPACE : interpreterOf(has, read);
  const places = ['tests', 'test', ...packages];
  const testFiles = [...findTestFiles(folder, '.', 0), ...places.flatMap((place) => findTestFiles(folder, place, 2))];
  const namesPytest =
    ['pytest.ini', 'pytest.toml', 'conftest.py', 'tests/conftest.py'].some(has) ||
    (workspace !== undefined && /\bpytest\b/.test(read(relative(folder, join(workspace, 'pyproject.toml'))))) ||
    SETTINGS.some((name) => /\bpytest\b/.test(read(name)));
  const needsPytest = testFiles.some((file) => /\bpytest\b/.test(read(file)) || !/TestCase|unittest/.test(read(file)));

  if (has('manage.py') && !namesPytest) return { test: { run: `${python} manage.py test` }, setup };
  if (namesPytest || needsPytest) return { test: { run: `${python} -m pytest` }, setup };
  const [first] = testFiles;
  if (!first) return { setup };
  // Discovery from the root enters packages only.
  const start = parentFolders(first).find((parent) => !has(`${parent}/__init__.py`));
  const where = start ? ` -s ${shellQuote(start)}` : '';
  return { test: { run: `${python} -m unittest discover${where}` }, setup };
}

function interpreterOf(has: (name: string) => boolean, read: (name: string) => string) {
  const project = read('pyproject.toml');
  if (has('uv.lock') || /^\[tool\.uv[.\]]/m.test(project)) return { python: 'uv run python', setup: 'uv sync' };
  if (has('poetry.lock') || /^\[tool\.poetry[.\]]/m.test(project)) {
    return { python: 'poetry run python', setup: 'poetry install' };
  }
  if (has('Pipfile')) return { python: 'pipenv run python', setup: 'pipenv install --dev' };
  const venv = ['.venv', 'venv'].find((name) => has(`${name}/bin/python`));
  // Without a virtual environment, an install would change the user's system.
  if (!venv) return { python: 'python3' };
  const python = `${venv}/bin/python`;
  const lists = REQUIREMENTS.filter((name) => /^\s*[^#\s]/m.test(read(name))).map((name) => `-r ${name}`);
  const install = `{ test -d ${venv} || python3 -m venv ${venv}; } && ${python} -m pip install ${lists.join(' ')}`;
  return { python, setup: lists.length > 0 ? install : undefined };
}

/** The importable packages of the Python project in `root`. One with a manifest of its own is another project. */
export function listPythonPackages(root: string): string[] {
  if (!SETTINGS.some((name) => existsSync(join(root, name)))) return [];
  const isPackage = (folder: string) => existsSync(join(folder, '__init__.py')) && !listFolder(folder).some(isManifest);
  return ['.', 'src']
    .flatMap((parent) => listFolder(join(root, parent)).map((name) => join(parent, name)))
    .filter((path) => isPackage(join(root, path)));
}

function findTestFiles(root: string, place: string, depth: number): string[] {
  return listFolder(join(root, place)).flatMap((name) => {
    const path = join(place, name);
    if (TEST_FILE.test(name)) return [path];
    return depth > 0 && !/\.|^(fixtures|testdata|node_modules)$/.test(name) ? findTestFiles(root, path, depth - 1) : [];
  });
}
