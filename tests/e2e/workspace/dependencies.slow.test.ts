import { execFileSync } from 'node:child_process';
import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { angryRalph, expectExit, project } from '../../support/product.ts';
import { commit, folder } from '../../support/repository.ts';
import { buggy, SYMPTOM } from '../bugs/support.ts';
import { double, halfDoneRun, TRIPLE, triple } from '../safety/support.ts';
import { committedFiles, concernOf, greenUsing, logOf, ONE_TRY } from './support.ts';

const npm = (cwd, ...args) => execFileSync('npm', [...args, '--silent', '--offline'], { cwd, encoding: 'utf8' }).trim();

/** A real package, as a tarball, so that npm needs no registry. */
function tarball(name) {
  const source = folder({ 'package.json': JSON.stringify({ name, version: '1.0.0' }), 'index.js': 'exports.two = 2;' });
  return join(source, npm(source, 'pack'));
}

function withPackage(options) {
  const demo = project({ files: { '.gitignore': 'node_modules\n.env\n' }, ...options });
  npm(demo.root, 'install', tarball('x'));
  commit(demo.root, {});
  return demo;
}

describe('dependencies', () => {
  it('follow the tree after a section removes one and then blocks', async () => {
    const usesX = { files: { [triple.source]: `import 'x';\n${triple.green.files[triple.source]}` } };
    const removes = { shell: 'npm rm --silent --offline x', reply: { status: 'blocked', summary: 'Stuck.' } };
    const demo = withPackage({
      features: [double, triple],
      script: { 'green:double': removes, 'green:triple': usesX },
    });
    expectExit(await demo.run(...ONE_TRY), 3);
    expect(demo.commits()).toEqual([TRIPLE]);
  });

  it('are installed without a change to the lock file', async () => {
    const demo = withPackage({ config: { setup: 'npm install' }, script: { 'green:double': greenUsing('x') } });
    const stale = demo.read('package-lock.json').replace(/"name": ".*?"/, '"name": "as it was once called"');
    commit(demo.root, { 'package-lock.json': stale, node_modules: null });
    const { stdout } = expectExit(await demo.run(...ONE_TRY), 0);
    expect(committedFiles(demo)).toEqual([double.source, double.test]);
    expect(demo.events('command_started').filter(({ purpose }) => purpose === 'setup')).toMatchObject([
      { command: 'npm ci' },
    ]);
    expect(stdout).not.toContain('Your checkout needs');
  });

  it('that a section adds are locked under a frozen setup command too', async () => {
    const green = { ...greenUsing('y'), shell: `npm pkg set dependencies.y=file:${tarball('y')}` };
    const demo = withPackage({ config: { setup: 'npm ci' }, script: { 'green:double': green } });
    expectExit(await demo.run(...ONE_TRY), 0);
    expect(demo.read('package-lock.json')).toContain('node_modules/y');
  });

  it('that a section adds are installed and locked, and the ending says what the checkout needs', async () => {
    const shell = `npm pkg set dependencies.y=file:${tarball('y')}`;
    const green = { ...greenUsing('y', { '.env.example': 'PORT=1\nexport TOKEN=\n' }), shell };
    const demo = withPackage({ script: { 'green:double': green } });
    demo.write({ '.env': 'PORT=2\n' });
    const { stdout } = expectExit(await demo.run(...ONE_TRY), 0);
    expect(demo.read('package-lock.json')).toContain('node_modules/y');
    const needs = [
      'Run `npm install` in your checkout: package-lock.json, package.json changed.',
      'Set TOKEN in your .env, as .env.example shows.',
    ];
    expect(stdout).toContain(`## Your checkout needs\n\n- ${needs.join('\n- ')}`);
    expect(concernOf(await demo.report(), 'checkout').split('\n')).toEqual(needs);
  });
});

describe('a workspace', () => {
  it('is kept between runs, and gets a new copy only of what has changed', async () => {
    const demo = buggy({}, { test: 'pwd > "$XDG_CONFIG_HOME/place"; node --test' });
    commit(demo.root, { '.gitignore': 'node_modules\n.env\n' });
    demo.write({ 'node_modules/dep/index.js': 'one', '.env': 'A=1' });
    const copies = async () => {
      expectExit(await demo.cli('fix', SYMPTOM, '--auto', '--fresh', '--max-calls', '1'), 4);
      return ['node_modules/dep/index.js', '.env'].map((path) => statSync(join(logOf(demo, 'place')[0], path)));
    };
    const [first] = await copies();
    demo.write({ '.env': 'A=22' });
    const [second, env] = await copies();
    expect([second.ctimeMs, env.size]).toEqual([first.ctimeMs, 4]);
    demo.write({ 'node_modules/dep/index.js': 'other' });
    expect((await copies())[0].size).toBe(5);
  });

  it('is removed by clean, and a paused run goes on without it', async () => {
    const demo = await halfDoneRun({ script: { 'review-section:double': { files: { 'scribble.txt': 'x' } } } });
    const clean = async (...flags) => JSON.parse(expectExit(await demo.cli('clean', '--json', ...flags), 0).stdout);
    const { workspaces, kept } = await clean();
    expect([workspaces.map(existsSync), kept]).toEqual([[false], [expect.stringContaining('read-only')]]);
    expect(await clean('--saved')).toEqual({ workspaces: [], deleted: kept, kept: [] });
    expect(demo.git('for-each-ref', 'refs/angry-ralph/saved')).toBe('');

    demo.git('gc', '-q', '--prune=now');
    expectExit(await demo.cli('resume', '--max-calls', 'none'), 0);
    expect(demo.commits()).toHaveLength(2);
  });

  it('lies under the temp folder where the cache cannot be written', async () => {
    const demo = project({ config: { test: 'pwd > "$XDG_CONFIG_HOME/place"; node --test' } });
    const env = { ...demo.env, XDG_CACHE_HOME: join(folder({ file: '' }), 'file') };
    expectExit(await angryRalph(demo.root, ['spec.md', '--auto'], { env }), 0);
    expect(logOf(demo, 'place')[0].startsWith(process.env.TMPDIR)).toBe(true);
  });
});
