import { execFileSync } from 'node:child_process';
import { mkdirSync, symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { angryRalph, expectExit, feature, implementation, project } from '../../support/product.ts';
import { commit, folder, repository, writeFiles } from '../../support/repository.ts';
import { describeWith, runnerEnvironment } from '../../support/runners.ts';
import { after, expectNoWorktrees, names, waitForLanding } from '../jobs/support.ts';
import { logOf, ONE_TRY } from './support.ts';

const [a, b] = ['a', 'b'].map((name) => feature(name));

describe('a workspace', () => {
  it("imports its own packages, with the checkout's dependencies and the ignored files that are listed", async () => {
    const inPackage = ({ files }) => ({
      files: Object.fromEntries(
        Object.entries(files).map(([path, text]) => [
          path.replace('src/', 'packages/lib/'),
          text.replace('../src/', '@my/lib/'),
        ]),
      ),
    });
    const source = `import { two } from 'dep';\nimport { zero } from 'linked';\n${implementation('a', 'n * two + zero')}`;
    const demo = project({
      features: [a],
      files: {
        '.gitignore': 'node_modules\n.env\nlocal.cfg\nsecret.txt\n',
        '.worktreeinclude': 'local.cfg\n',
        'packages/lib/package.json': '{ "type": "module" }',
      },
      script: {
        'red:a': after(
          'test -f .env && test -f local.cfg && test ! -e secret.txt && touch node_modules/dep/spoiled',
          inPackage(a.red),
        ),
        'green:a': inPackage({ files: { [a.source]: source } }),
      },
    });
    const linked = folder({ 'index.js': 'exports.zero = 0;' });
    demo.write({
      'node_modules/dep/index.js': 'exports.two = 2;',
      '.env': 'A=1\n',
      'local.cfg': 'x',
      'secret.txt': 'x',
    });
    mkdirSync(join(demo.root, 'node_modules/@my'));
    symlinkSync(join(demo.root, 'packages/lib'), join(demo.root, 'node_modules/@my/lib'));
    symlinkSync(`../../${linked.split('/').at(-1)}`, join(demo.root, 'node_modules/linked'));

    expectExit(await demo.run(...ONE_TRY), 0);
    expect(demo.git('show', '--name-only', '--format=')).toBe('packages/lib/a.js\ntest/a.test.js');
    expect(demo.has('node_modules/dep/spoiled')).toBe(false);
  });

  it('runs hooks that lie in an ignored folder, and has its submodules', async () => {
    const demo = project({
      features: [a, b],
      files: { '.gitignore': '.husky/_\n' },
      script: { 'red:a': after('test -f vendor/lib/lib.txt', a.red) },
    });
    demo.git(
      '-c',
      'protocol.file.allow=always',
      'submodule',
      'add',
      '-q',
      repository({ 'lib.txt': 'x' }),
      'vendor/lib',
    );
    commit(demo.root, {});
    demo.write({ '.husky/_/pre-commit': `#!/bin/sh\ngit diff --cached --name-only -- src >> ${demo.stage}/hook\n` });
    demo.git('config', 'core.hooksPath', '.husky/_');
    expectExit(await demo.run('--jobs', '2'), 0);
    expect(logOf(demo, 'hook').sort()).toEqual([a.source, b.source]);
    expectNoWorktrees(demo);
  });

  it("cannot switch off the user's hooks", async () => {
    const demo = project({
      features: [a, b],
      script: { 'green:a': [after('rm -f "$(git rev-parse --git-common-dir)/hooks/pre-commit"', a.green), a.green] },
    });
    demo.write({ '.git/hooks/pre-commit': `#!/bin/sh\necho ran >> ${demo.stage}/hook\n` });
    expectExit(await demo.run('--jobs', '2'), 0);
    expect([logOf(demo, 'hook'), demo.has('.git/hooks/pre-commit')]).toEqual([['ran', 'ran'], true]);
  });
});

describe('a dependency that another section adds', () => {
  const manifest = '{ "type": "module", "dependencies": { "dep": "1" } }\n';
  const install = 'mkdir -p node_modules/dep && echo "exports.two = 2;" > node_modules/dep/index.js';
  const usesIt = {
    [a.source]: `import { two } from 'dep';\n${implementation('a', 'n * two')}`,
    'package.json': manifest,
  };
  const files = { '.gitignore': 'node_modules\n' };

  it('is installed by setup, which also settles a lock file that conflicts', async () => {
    const demo = project({
      features: [a, b],
      files: { ...files, 'deps.lock': 'none\n' },
      config: {
        setup: `if grep -q dep package.json; then ${install}; fi; ls src > deps.lock 2>/dev/null || echo none > deps.lock`,
      },
      script: {
        'green:a': { files: usesIt },
        'green:b': after(waitForLanding('a'), { files: { ...b.green.files, 'deps.lock': 'changed\n' } }),
      },
    });
    expect(expectExit(await demo.run('--jobs', '2', ...ONE_TRY), 0).stderr).toMatch(/Run `if grep.* in your checkout/);
    expect([names(demo), demo.calls('merge'), demo.read('deps.lock')]).toEqual([['a', 'b'], [], 'a.js\nb.js\n']);
  });

  it('is copied from its workspace where there is no setup', async () => {
    const script = { 'green:a': after(install, { files: usesIt }), 'green:b': after(waitForLanding('a'), b.green) };
    const demo = project({ features: [a, b], files, script });
    expectExit(await demo.run('--jobs', '2', ...ONE_TRY), 0);
    expect([names(demo), demo.calls('merge')]).toEqual([['a', 'b'], []]);
  });
});

describeWith('unittest', 'an editable Python install', () => {
  const contracts = [{ name: 'test_doubles', input: '3', expected: '6' }];
  const test =
    'import unittest\nfrom lib import double\n\n\nclass T(unittest.TestCase):\n    def test_doubles(self):\n        self.assertEqual(double(3), 6)\n';
  const define = (body) => ({ 'src/lib/__init__.py': `def double(n):\n    ${body}\n` });
  const double = {
    section: feature('double', { contracts, files: [] }).section,
    red: { files: { ...define('raise NotImplementedError'), 'tests/test_lib.py': test } },
    green: { files: define('return n * 2') },
  };

  it.each([
    ['in the project', (root) => join(root, '.venv'), '.venv/bin/python'],
    ['outside it', () => folder(), 'python3'],
  ])("in an environment %s imports the workspace's code", async (_, placeOf, python) => {
    const files = {
      '.gitignore': '.venv\n',
      'pyproject.toml': '[project]\nname = "lib"\n',
      'src/lib/__init__.py': '',
      'tests/__init__.py': '',
    };
    const demo = project({ features: [double], files, config: { test: `${python} -m unittest` } });
    const venv = placeOf(demo.root);
    const base = runnerEnvironment();
    execFileSync('python3', ['-m', 'venv', '--without-pip', venv], { env: base });
    const site = execFileSync(join(venv, 'bin/python'), [
      '-c',
      'import site; print(site.getsitepackages()[0], end="")',
    ]);
    writeFiles(String(site), { '__editable__.lib.pth': `${demo.root}/src\n` });

    const env = { ...demo.env, PATH: `${venv}/bin${delimiter}${base.PATH}` };
    expectExit(await angryRalph(demo.root, ['spec.md', '--auto', ...ONE_TRY], { env }), 0);
    expect(names(demo)).toEqual(['double']);
  });
});

describe('a host agent', () => {
  it('keeps its workspace and its work when the engine dies', async () => {
    const demo = project({ features: [a], config: { steps: { green: 'host' } } });
    onTestFinished(() => demo.cli('cancel'));
    const next = async () => {
      const found = JSON.parse((await demo.cli('next', '--json')).stdout);
      return found.type === 'working' ? next() : found;
    };
    expectExit(await demo.run('--jobs', '2', '--detach', ...ONE_TRY), 0);
    const { id, workspace } = await next();
    writeFiles(workspace, a.green.files);
    process.kill((await demo.status()).pid, 'SIGKILL');

    expect(await next()).toMatchObject({ id, workspace });
    expectExit(await demo.cli('reply', id, 'Done.'), 0);
    expect(await next()).toMatchObject({ type: 'end', exit_code: 0 });
    expectNoWorktrees(demo);
  });
});
