import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { listFolder } from '../../src/system/files.ts';
import { angryRalph, expectExit, project } from '../support/product.ts';
import { commit, folder, git } from '../support/repository.ts';
import { mustNpm, npm, pack } from './npm.ts';

const { version, bin: bins } = JSON.parse(readFileSync('package.json', 'utf8'));
let source;
let url;

// The files as they stand, committed or not, and nothing that is ignored.
beforeAll(() => {
  source = folder({}, 'source-');
  const listed = git('.', 'ls-files', '-z', '--cached', '--others', '--exclude-standard').split('\0');
  for (const path of listed.filter(existsSync)) cpSync(path, join(source, path));
  git(source, 'init', '-q');
  commit(source, {});
  const addressed = folder({}, 'addressed-');
  git(addressed, 'clone', '-q', source, '.');
  commit(addressed, { 'package-lock.json': lockWithAddresses() });
  url = `git+file://${addressed}`;
});

/**
 * Our lockfile names no registry, so npm asks one about every package in every install. With each tarball's address
 * it takes the same packages from its cache. The routes that start from a clone keep the lockfile as it is.
 */
function lockWithAddresses() {
  const registry = mustNpm(source, ['config', 'get', 'registry']).replace(/\/$/, '');
  const lock = JSON.parse(readFileSync('package-lock.json', 'utf8'));
  for (const [path, entry] of Object.entries(lock.packages).filter(([path]) => path !== '')) {
    const name = entry.name ?? path.split('node_modules/').at(-1);
    entry.resolved = `${registry}/${name}/-/${basename(name)}-${entry.version}.tgz`;
  }
  return JSON.stringify(lock);
}

function freshClone() {
  const clone = folder({}, 'clone-');
  git(clone, 'clone', '-q', source, '.');
  // With its dependencies a clone is large, and the temp folder may be in memory.
  onTestFinished(() => rmSync(clone, { recursive: true, force: true }));
  return clone;
}

function installGlobally(cwd, ...args) {
  const prefix = folder({}, 'prefix-');
  mustNpm(cwd, ['install', '--global', ...args], { prefix });
  return prefix;
}

function expectBinsToStart(binFolder) {
  for (const name of Object.keys(bins)) {
    expect(execFileSync(join(binFolder, name), ['--version'], { encoding: 'utf8' })).toBe(`${version}\n`);
  }
}

async function expectToWork(binFolder) {
  expectBinsToStart(binFolder);
  const { root, env, commits } = project();
  expectExit(await angryRalph(root, ['spec.md', '--auto'], { env, bin: join(binFolder, 'angry-ralph') }), 0);
  expect(commits()).toEqual(['feat(section-01): double']);

  const cwd = folder({ '.loopx/default.ts': 'import { output } from "loopx"; output("typed" as string);' });
  expect(execFileSync(join(binFolder, 'loopx'), ['-n', '1'], { cwd, encoding: 'utf8' })).toBe('typed\n');
}

test('a global install from a git URL works, and so does the same install over it', async () => {
  const prefix = installGlobally(folder(), url);
  expectBinsToStart(join(prefix, 'bin'));
  mustNpm(folder(), ['install', '--global', url], { prefix });
  expect(realpathSync(join(prefix, 'bin/angry-ralph'))).toBe(
    join(prefix, 'lib/node_modules/angry-ralph/dist/angry-ralph.js'),
  );
  await expectToWork(join(prefix, 'bin'));
});

test('a global install from a git URL works with --install-links', () => {
  expectBinsToStart(join(installGlobally(folder(), '--install-links', url), 'bin'));
});

test('a global install from a git URL fails when the build does', () => {
  const clone = freshClone();
  commit(clone, { 'src/cli/main.ts': 'not ( TypeScript' });
  const { code, output } = npm(folder(), ['install', '--global', `git+file://${clone}`]);
  expect(code).not.toBe(0);
  expect(output).toContain('src/cli/main.ts');
});

test('with --ignore-scripts, where nothing can be built, no bin is left dangling', () => {
  const prefix = installGlobally(folder(), '--ignore-scripts', url);
  expect(listFolder(join(prefix, 'bin'))).toEqual([]);
});

test("a project's own install from a git URL has both bins and the library", () => {
  const root = folder({ 'package.json': '{}' });
  mustNpm(root, ['install', url]);
  expectBinsToStart(join(root, 'node_modules/.bin'));
  const program = 'console.log(Object.keys(await import("angry-ralph/loopx")).join())';
  const exported = execFileSync(process.execPath, ['--input-type=module', '-e', program], {
    cwd: root,
    encoding: 'utf8',
  });
  expect(exported).toBe('input,output,run,runPromise\n');
});

test('npx runs it from a git URL', () => {
  expect(mustNpm(folder(), ['--yes', url, '--version'], { program: 'npx' })).toBe(version);
});

test('npm pack in a fresh clone gives a tarball that works without the clone', async () => {
  const clone = freshClone();
  const prefix = installGlobally(clone, '--offline', pack(clone));
  rmSync(clone, { recursive: true });
  await expectToWork(join(prefix, 'bin'));
});

test('npm pack of a git URL gives a tarball that installs', () => {
  const cwd = folder();
  expectBinsToStart(join(installGlobally(cwd, '--offline', pack(cwd, url)), 'bin'));
});

test('a clone installs globally after npm install, and stays clean', () => {
  const clone = freshClone();
  mustNpm(clone, ['install']);
  expectBinsToStart(join(installGlobally(clone, '.'), 'bin'));
  expect(git(clone, 'status', '--porcelain', '--', ':!package-lock.json')).toBe('');
});

// Each line of the README's first block, as it is written there.
const README_COMMANDS = /```sh\n(.*?)\n```/s.exec(readFileSync('README.md', 'utf8'))[1].split('\n');
const EXPECTED = {
  'npm run demo': ({ stdout }) => expect(stdout).toContain('cy pays ana 35.00\nben pays ana 20.00\n'),
  'npm test': ({ output }) => expect(output).toMatch(/Installing the dependencies.*Test Files {2}\d+ passed/s),
  'npm install -g .': (_, prefix) => expectBinsToStart(join(prefix, 'bin')),
};

test.each(README_COMMANDS)('in a clone with nothing installed or built: %s', (line) => {
  const [clone, prefix] = [freshClone(), folder({}, 'prefix-')];
  const result = expectExit(npm(clone, ['-c', line], { program: 'sh', prefix }), 0);
  EXPECTED[line.replace(/ *#.*/, '')](result, prefix);
  expect(git(clone, 'status', '--porcelain')).toBe('');
});
