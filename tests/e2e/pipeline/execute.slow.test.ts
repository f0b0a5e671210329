import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { expectExit, feature, implementation, planOf, project, testFile } from '../../support/product.ts';
import { folder } from '../../support/repository.ts';

const double = feature('double');
const triple = feature('triple', { factor: 3, depends_on: ['double'] });
const half = feature('half', { factor: 0.5 });
const doubleAs = (expression) => ({ files: { [double.source]: implementation('double', expression) } });
const statuses = async (demo) => (await demo.status()).sections.map(({ status }) => status);
const chore = (name, green) => ({
  section: { name, kind: 'chore', scope: `Do ${name}.`, requirements: [`R-${name}`] },
  green,
});

describe('a section', () => {
  it('is tried again with the evidence, whatever the agent says', async () => {
    const green = [doubleAs('n * 5'), doubleAs('n * 2 /* TODO */'), double.green];
    const demo = project({ script: { 'green:double': green } });
    expectExit(await demo.run(), 0);
    const [, second, third] = demo.calls('green').map(({ prompt }) => prompt);
    expect(second).toContain('15 !== 6');
    expect(third).toMatch(/src\/double\.js:2: .*TODO/);
    expect(demo.git('show', `HEAD:${double.source}`)).toContain('return n * 2;');
  });

  it('at the cap fails alone with what depends on it, and resume gives it more tries', async () => {
    const demo = project({
      features: [double, triple, half],
      script: { 'green:double': [doubleAs('5'), doubleAs('7')] },
    });
    const { stderr } = expectExit(await demo.run('--max-tdd-iterations', '2'), 1);
    expect(stderr).toMatch(/section-01-double, failed[\s\S]*Not started.*section-02-triple/);
    expect(await statuses(demo)).toEqual(['failed', 'pending', 'done']);
    expect(demo.has('.ralph-state/phases/execute.done')).toBe(false);
    expect(demo.git('status', '--porcelain')).toBe('');

    demo.setScript({});
    expectExit(await demo.cli('resume'), 0);
    expect(demo.commits()).toEqual(['feat(section-03): half', 'feat(section-01): double', 'feat(section-02): triple']);
    expect(demo.calls('red')).toHaveLength(3);
  });

  it('that is blocked lets the others go on, and takes the answer', async () => {
    const blocked = { reply: { status: 'blocked', summary: 'Which rounding?' } };
    const demo = project({ features: [double, half], script: { 'green:double': [blocked, double.green] } });
    expect(expectExit(await demo.run(), 3).stderr).toContain('Which rounding?');
    expect(await statuses(demo)).toEqual(['blocked', 'done']);
    demo.write({ '.planning/questions.md': `${demo.read('.planning/questions.md')}Do not round.\n` });
    expectExit(await demo.cli('resume'), 0);
    expect(demo.calls('green').at(-1).prompt).toContain('Do not round.');
  });

  it('that waits for an answer is named once in a line', async () => {
    const demo = project({ script: { 'green:double': {} } });
    const { stderr } = expectExit(await demo.cli('spec.md', '--max-tdd-iterations', '1'), 3);
    expect(stderr).toContain('section-01-double, blocked: In its green step, 1 try did not pass the gates. What now?');
    expect(stderr).not.toMatch(/blocked.*section-01-double/);
  });

  it('is blocked, not done, when the agent only asks a question', async () => {
    const demo = project({ script: { 'red:double': { text: 'Which database?' } } });
    expect(expectExit(await demo.run(), 3).stderr).toContain('Which database?');
    expect(demo.commits()).toEqual([]);
  });

  it('is one commit of ours, whatever the agent committed', async () => {
    const shell = `echo 'export const double = (n) => n * 2;' > ${double.source}; git add -A; git commit -qm mine --no-verify`;
    const demo = project({ script: { 'green:double': { shell } } });
    expectExit(await demo.run('--branch', 'work'), 0);
    expect(demo.commits()).toEqual(['feat(section-01): double']);
    expect(demo.git('branch', '--show-current')).toBe('work');
  });

  it('is taken by the agent that `steps` names, and committed under `commit_message`', async () => {
    const demo = project({ config: { steps: { red: 'critic' }, commit_message: '{type}: {name} (#{number})' } });
    expectExit(await demo.run(), 0);
    expect(['red', 'green'].map((step) => demo.calls(step)[0].agent)).toEqual(['critic', 'maker']);
    expect(demo.commits()).toEqual(['feat: double (#01)']);
  });
});

describe('the setup command', () => {
  it('runs before the first suite run, and again only when a manifest changes', async () => {
    const logs = folder();
    const log = join(logs, 'log');
    const manifest = { 'package.json': '{ "type": "module", "dependencies": {} }\n' };
    const demo = project({
      features: [double, half],
      files: { 'test/old.test.js': "import { test } from 'node:test';\ntest('old', () => {});\n" },
      config: { setup: `echo setup >> ${log}`, test: `echo test >> ${log}; node --test`, sandbox_write: [logs] },
      script: { 'green:half': { files: { ...half.green.files, ...manifest } } },
    });
    expectExit(await demo.run(), 0);
    expect(readFileSync(log, 'utf8').trim().split('\n').join(' ')).toMatch(/^setup( test){4,} setup( test)+$/);
  });
});

describe('an empty folder', () => {
  const scaffold = chore('scaffold', {
    files: { 'package.json': '{ "type": "module", "scripts": { "test": "node --test" } }\n' },
  });
  const features = [scaffold, feature('double', { depends_on: ['scaffold'] })];
  const empty = () =>
    project({
      root: folder({ 'spec.md': 'Double it.\n' }),
      features,
      config: { test: undefined },
      script: { plan: { reply: planOf(features, { test_command: 'npm test' }) } },
    });

  it('gets a repository with --auto, and a chore that scaffolds it', async () => {
    const demo = empty();
    expect(expectExit(await demo.run(), 0).stderr).toContain('Test command: npm test');
    expect(demo.commits()).toEqual(['feat(section-01): scaffold', 'feat(section-02): double']);
    expect(demo.calls('red').map(({ name }) => name)).toEqual(['double']);
    expect(demo.git('status', '--porcelain')).toBe('?? spec.md');
  });

  it('is asked about first without --auto', async () => {
    const demo = empty();
    expect(expectExit(await demo.cli('spec.md'), 3).stderr).toContain('git init');
    expect(demo.has('.git')).toBe(false);
    demo.write({ '.planning/questions.md': `${demo.read('.planning/questions.md')}yes\n` });
    expect(expectExit(await demo.cli('resume'), 0).stderr.match(/Resuming/g)).toHaveLength(1);
    expect(demo.commits()).toHaveLength(2);
  });

  it('sends back a scaffold that leaves no working test command', async () => {
    const demo = empty();
    demo.setScript({
      plan: { reply: planOf(features, { test_command: 'npm test' }) },
      'green:scaffold': [{ files: { 'package.json': '{ "type": "module" }\n' } }, scaffold.green],
    });
    expectExit(await demo.run(), 0);
    expect(demo.calls('green').map(({ name }) => name)).toEqual(['scaffold', 'scaffold', 'double']);
  });
});

describe('a finished run', () => {
  const finished = async (options) => {
    const demo = project(options);
    expectExit(await demo.run(), 0);
    return demo;
  };

  it('rebuilds a section on top, with its tests unfrozen', async () => {
    const demo = await finished({ features: [double, triple] });
    const test = testFile('double', 'double multiplies', 'assert.equal(double(4), 8);');
    demo.setScript({ 'red:double': { files: { [double.test]: test } }, 'green:double': doubleAs('n + n') });
    const before = demo.git('rev-parse', 'HEAD');
    expectExit(await demo.cli('execute', '--rebuild', 'double'), 0);
    expect(demo.git('log', '-1')).toContain('Built again, as was asked with `execute --rebuild`.');
    expect(demo.git('rev-parse', 'HEAD~1')).toBe(before);
    expect(demo.git('show', '--name-only', '--format=%s')).toBe(
      `feat(section-01): double\n\n${double.source}\n${double.test}`,
    );
  });

  it('commits nothing for a rebuild that changes nothing, and names the sections to one that mistypes', async () => {
    const demo = await finished();
    demo.setScript({ 'red:double': {}, 'green:double': {} });
    expectExit(await demo.cli('execute', '--rebuild', 'section-01-double'), 0);
    expect(demo.commits()).toHaveLength(1);
    expect(expectExit(await demo.cli('execute', '--rebuild', 'dubble'), 2).stderr).toContain('section-01-double');
    expect((await demo.status()).state).toBe('complete');
  });

  it('reopens the phase whose marker is deleted, and keeps what has landed', async () => {
    const demo = await finished();
    const before = demo.calls().length;
    rmSync(join(demo.root, '.ralph-state/phases/review.done'));
    expectExit(await demo.run(), 0);
    expect(demo.steps().slice(before)).toEqual(['review-plan', 'review-final']);
    expect(demo.has('.ralph-state/phases/review.done')).toBe(true);
  });

  it.each([
    ['another spec', ['other.md']],
    ['--fresh', ['spec.md', '--fresh']],
  ])('is archived by %s', async (_, args) => {
    const demo = await finished({ features: [double] });
    demo.write({ 'other.md': 'Halve it.\n' });
    demo.setScript({ plan: { reply: planOf([half]) }, 'red:half': half.red, 'green:half': half.green });
    const [, archive] = /archived in (\S+)\./.exec(expectExit(await demo.cli(...args, '--auto'), 0).stderr);
    const kept = readdirSync(join(demo.root, archive), { recursive: true });
    expect(kept.filter((path) => path.endsWith('section-01-double.md'))).not.toEqual([]);
    expect(demo.has('.planning/sections/section-01-double.md')).toBe(false);
    expect(demo.commits()).toEqual(['feat(section-01): double', 'feat(section-01): half']);
  });
});

describe('an unfinished run', () => {
  it('is not displaced by another spec without --fresh', async () => {
    const demo = project({ files: { 'other.md': 'Halve it.\n' } });
    expectExit(await demo.cli('architect', 'spec.md'), 0);
    expect(expectExit(await demo.cli('other.md', '--auto'), 2).stderr).toMatch(
      /unfinished run of spec\.md[\s\S]*--fresh/,
    );
    expectExit(await demo.run(), 0);
    expect(demo.calls('plan')).toHaveLength(1);
  });
});
