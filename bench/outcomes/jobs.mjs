import { spawnSync } from 'node:child_process';
import { cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { isDeepStrictEqual } from 'node:util';
import { write } from '../pipeline/project.mjs';
import { fromNpm, fromPypi, run } from './shell.mjs';

const textOf = (name) => readFileSync(new URL(`${name}.md`, import.meta.url), 'utf8');
const readJson = (...path) => JSON.parse(readFileSync(join(...path), 'utf8'));

/** A new project from a spec of one page, scored by a public suite. `passes` gets the project's entry point and one case. */
function fromSpec(name, fetchCases, passes) {
  const text = textOf(name);
  return {
    command: 'run',
    text,
    prepare: (root) => write(join(root, 'spec.md'), text),
    async score(root) {
      const cases = fetchCases();
      const library = await import(pathToFileURL(join(root, 'src/index.js'))).catch(() => undefined);
      return { passed: cases.filter((one) => library && passes(library, one)).length, total: cases.length };
    },
  };
}

function attempt(action) {
  try {
    return { value: action() };
  } catch (error) {
    return { error };
  }
}

/** A change between two releases of a library, scored by the later one's tests. `count` reads the runner's output. */
function fromRelease(name, { test, prepare, later, folder, count }) {
  const countIn = (root) => {
    const { stdout, stderr } = spawnSync(test, { cwd: root, shell: true, encoding: 'utf8', maxBuffer: 1 << 28 });
    return count(stdout + stderr);
  };
  return {
    command: 'do',
    text: textOf(name),
    test,
    prepare,
    score(root) {
      const release = later();
      rmSync(join(root, folder), { recursive: true });
      cpSync(join(release, folder), join(root, folder), { recursive: true });
      return { passed: countIn(root), total: countIn(release) };
    },
  };
}

/** With what its tests need, and none of its linters and bundlers. */
function qs(version, folder) {
  const root = fromNpm(`qs@${version}`, folder);
  const forTests = /^(tape|for-each|has-.*|iconv-lite|safer-buffer|object-inspect|mock-property|es-value-fixtures)$/;
  const devDependencies = Object.entries(readJson(fromNpm('qs@6.12.0'), 'package.json').devDependencies).filter(
    ([name]) => forTests.test(name),
  );
  const manifest = {
    ...readJson(root, 'package.json'),
    scripts: { test: "tape 'test/**/*.js'" },
    devDependencies: Object.fromEntries(devDependencies),
  };
  writeFileSync(join(root, 'package.json'), `${JSON.stringify(manifest, null, 4)}\n`);
  writeFileSync(join(root, '.gitignore'), 'node_modules\n');
  rmSync(join(root, 'dist'), { recursive: true });
  run(root, 'npm', 'install', '--silent', '--no-audit', '--no-fund');
  return root;
}

export const JOBS = {
  commonmark: fromSpec(
    'commonmark',
    () => createRequire(import.meta.url)(fromNpm('commonmark-spec@0.31.2')).tests,
    ({ render }, { markdown, html }) =>
      attempt(() => render(markdown.replaceAll('→', '\t'))).value === html.replaceAll('→', '\t'),
  ),
  'json-patch': fromSpec(
    'json-patch',
    () => {
      const suite = fromNpm('json-patch-test-suite@1.1.0');
      return ['tests.json', 'spec_tests.json']
        .flatMap((file) => readJson(suite, file))
        .filter(({ patch, disabled }) => patch && !disabled);
    },
    ({ applyPatch }, one) => {
      const { value, error } = attempt(() => applyPatch(structuredClone(one.doc), one.patch));
      return 'error' in one
        ? error?.name === 'PatchError'
        : !error && (!('expected' in one) || isDeepStrictEqual(value, one.expected));
    },
  ),
  qs: fromRelease('qs', {
    test: 'npm test',
    prepare: (root) => qs('6.11.2', root),
    later: () => qs('6.12.0'),
    folder: 'test',
    count: (output) => output.match(/^ok /gm)?.length ?? 0,
  }),
  'more-itertools': fromRelease('more-itertools', {
    test: 'python3 -m unittest',
    prepare: (root) => write(join(fromPypi('more-itertools', '10.2.0', root), '.gitignore'), '__pycache__\n'),
    later: () => fromPypi('more-itertools', '10.3.0'),
    folder: 'tests',
    count(output) {
      const failed = new Set(output.match(/^(?:FAIL|ERROR): \S+ \(\S+\)/gm)?.map((line) => line.replace(/^\w+: /, '')));
      return Number(/^Ran (\d+) tests/m.exec(output)?.[1] ?? 0) - failed.size;
    },
  }),
};
