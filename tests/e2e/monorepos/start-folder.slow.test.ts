import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { angryRalph, BASE_FILES, expectExit, feature, project } from '../../support/product.ts';
import { commit, git, repository } from '../../support/repository.ts';

const under = (folder, files) =>
  Object.fromEntries(Object.entries(files).map(([path, text]) => [`${folder}/${path}`, text]));
const MANIFEST = { type: 'module', scripts: { test: 'node --test' } };

function monorepo(script = {}) {
  const { section, red, green } = feature('double');
  const root = repository({
    ...under('apps/shop', { ...BASE_FILES, 'package.json': JSON.stringify(MANIFEST) }),
    ...under('tools', { 'package.json': JSON.stringify(MANIFEST), 'a.test.js': 'throw new Error("of the tools");' }),
  });
  const steps = { red: { files: under('apps/shop', red.files) }, green: { files: under('apps/shop', green.files) } };
  const demo = project({ root, features: [{ section, ...steps }], script, config: { test: undefined } });
  return { ...demo, steps, inShop: (...args) => angryRalph(join(root, 'apps/shop'), args, demo) };
}

describe('started in one project of a repository', () => {
  it('a run has its tests, tells every agent its folder, and keeps it when resumed elsewhere', async () => {
    const demo = monorepo();
    const { stderr } = expectExit(await demo.inShop('spec.md', '--auto', '--max-calls=2'), 4);
    expect(stderr).toContain('about the project in apps/shop');
    expectExit(await angryRalph(join(demo.root, 'tools'), ['resume', '--max-calls=20'], demo), 0);
    expect(demo.git('log', '-1', '--format=%B')).toContain('{"run":"npm test","cwd":"apps/shop"}');
    expect(new Set(demo.calls().map(({ prompt }) => prompt.includes('the one in `apps/shop`')))).toEqual(
      new Set([true]),
    );
  });

  it("init writes that project's own file, with the frozen install, and its commands start there", async () => {
    const demo = monorepo();
    commit(demo.root, {
      'apps/shop/package.json': JSON.stringify({
        ...MANIFEST,
        workspaces: [],
        scripts: { ...MANIFEST.scripts, lint: 'test -f spec.md' },
      }),
      'apps/shop/package-lock.json': '{ "lockfileVersion": 3, "packages": { "": {} } }',
    });
    expectExit(await demo.inShop('init'), 0);
    expect(parse(demo.read('apps/shop/angry-ralph.yaml'))).toEqual({
      test: 'npm test',
      setup: 'npm ci',
      checks: ['npm run lint'],
    });
    expect(demo.has('angry-ralph.yaml')).toBe(false);
    expect(expectExit(await demo.inShop('spec.md', '--auto'), 0).stderr).not.toContain('Already so');
    expect(demo.events('command_started').map(({ command }) => command)).toContain('(cd apps/shop && npm ci)');
  });

  it("an agent may not write that project's file", async () => {
    const demo = monorepo();
    demo.setScript({
      'green:double': { files: { ...demo.steps.green.files, 'apps/shop/angry-ralph.yaml': 'sandbox: off' } },
    });
    expect((await demo.inShop('spec.md', '--auto', '--max-tdd-iterations=1')).output).toContain('frozen/configuration');
    expect(demo.commits()).toEqual([]);
  });
});

describe('started in a folder that the repository ignores', () => {
  function ignored(name) {
    const demo = project({ files: { '.gitignore': `${name}\n` } });
    demo.write(under(name, BASE_FILES));
    return { ...demo, there: (...args) => angryRalph(join(demo.root, name), args, demo) };
  }

  it('a run says so before any call, and offers git init', async () => {
    const demo = ignored('scratch');
    const { output } = expectExit(await demo.there('spec.md'), 3);
    expect(output).toMatch(/scratch is ignored by the git repository in .*Run git init here\?/s);
    expect([demo.calls(), demo.has('scratch/.git')]).toEqual([[], false]);
    expectExit(await demo.there('resume', '--auto'), 0);
    expect([git(join(demo.root, 'scratch'), 'log', '-1', '--format=%s'), demo.commits()]).toEqual([
      expect.stringContaining('double'),
      [],
    ]);
  });

  it('a folder of specs still belongs to the repository', async () => {
    const demo = ignored('specs');
    expectExit(await demo.there('spec.md', '--auto'), 0);
    expect([demo.commits().length, existsSync(join(demo.root, 'specs/.git'))]).toEqual([1, false]);
  });
});

it('doctor gives the line with which another runner reports', async () => {
  const files = { 'package.json': JSON.stringify({ scripts: { test: 'node --test && bundle exec rspec spec' } }) };
  const { checks } = JSON.parse((await project({ files, config: { test: undefined } }).cli('doctor', '--json')).stdout);
  const { fix } = checks.find(({ name }) => name === 'test command');
  expect(parse(fix.slice(fix.indexOf('- {')))).toEqual([
    { run: 'bundle exec rspec --format RspecJunitFormatter --out junit.xml spec', report: 'junit.xml' },
  ]);
});
