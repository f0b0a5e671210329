import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { angryRalph, BASE_FILES, expectExit, project } from '../../support/product.ts';
import { folder, repository } from '../../support/repository.ts';
import { asClaude, double } from '../safety/support.ts';

const failure = (stderr) => ({ stderr, exit: 1 });
const limitFor = (time) => failure(`You've hit your usage limit. Try again in ${time}.`);
const atEveryReview = (agent, action) =>
  Object.fromEntries(['plan', 'section', 'final'].map((what) => [`review-${what}@${agent}`, action]));
const callsTo = (demo, name) => demo.calls().filter(({ agent }) => agent === name).length;

/** Programs that only print a version. */
function installed(versions, files = {}) {
  const scripts = Object.entries(versions).map(([name, version]) => [name, `#!/bin/sh\necho ${version}\n`]);
  return {
    PATH: `${folder(Object.fromEntries(scripts))}:${process.env.PATH}`,
    HOME: folder({ ...files, '.gitconfig': `[include]\npath = ${process.env.HOME}/.gitconfig\n` }),
  };
}

async function doctor(env, ...flags) {
  const { checks } = JSON.parse(
    (await angryRalph(repository(BASE_FILES), ['doctor', '--json', ...flags], { env })).stdout,
  );
  return Object.fromEntries(checks.map((check) => [check.name, check]));
}

describe('a reviewer that cannot answer', () => {
  it.each([
    ['is logged out', failure('Not logged in'), 'left out until the run is next started or resumed'],
    ['is ineligible', failure('IneligibleTierError: No.'), 'to an account that may use it'],
    ['has spent a daily quota', failure('You have exhausted your daily quota'), 'It is left out until'],
  ])('is asked once, left out and reported when it %s', async (_, action, advice) => {
    const demo = project({ script: atEveryReview('critic', action), config: { reviewers: ['critic', 'sceptic'] } });
    const { stderr } = expectExit(await demo.run(), 0);
    expect(callsTo(demo, 'critic')).toBe(1);
    expect(stderr.match(/No review from critic.*/g)).toEqual([expect.stringContaining(advice)]);
    expect((await demo.status()).review_tier).toBe('partial');
  });

  it('stays out across a resume when its limit resets in three days, and in a replay', async () => {
    const options = { script: atEveryReview('critic', limitFor('3 days')), config: { reviewers: ['critic'] } };
    const [demo, recording] = [project(options), folder()];
    expectExit(await demo.run('--max-calls', '4', '--record', recording), 4);
    expectExit(await demo.cli('resume', '--max-calls', 'none'), 0);
    expect(callsTo(demo, 'critic')).toBe(1);
    expect(expectExit(await project(options).run('--replay', recording), 0).stderr).toContain('No review from critic');
  });

  it('is waited for when its limit is short', async () => {
    const script = { 'review-plan@critic': [limitFor('1 second'), {}] };
    const demo = project({ script, config: { reviewers: ['critic'] } });
    expect(expectExit(await demo.run(), 0).stderr).not.toContain('No review from');
  });

  it('approves nothing when the builder fails too', async () => {
    const script = { 'review-section@critic': limitFor('3 days'), 'review-section@maker': failure('Crashed.') };
    const demo = project({ script, config: { reviewers: ['critic'] } });
    expect(expectExit(await demo.run(), 1).stderr).toContain('nothing is approved');
    expect(demo.commits()).toEqual([]);
  });
});

describe('a second opinion from one CLI', () => {
  it('is suggested by doctor, and named in the tier', async () => {
    const env = installed({ claude: '2.1.358' });
    expect((await doctor(env))['review tier'].fix).toContain('--reviewers claude:sonnet');
    expect((await doctor(env, '--reviewers', 'claude:sonnet'))['review tier'].detail).toBe(
      "partial (claude-sonnet, which is the builder's CLI with the model sonnet, and claude in a fresh context)",
    );
  });

  it('takes one flag', async () => {
    const demo = asClaude(project());
    expectExit(await demo.run('--reviewers', 'maker:other/model'), 0);
    expect(callsTo(demo, 'maker-other-model')).toBeGreaterThan(0);
    await demo.cli('report');
    expect(demo.read('.ralph-state/report.html')).toContain('partial review by maker-other-model');
  });

  it.each([
    ['claude:', 'names no model'],
    ['critic:big', 'critic does not take a model'],
    ['clade:big', '"clade" is an unknown agent'],
  ])('refuses %s', async (name, message) => {
    expect(expectExit(await project().run('--reviewers', name), 2).stderr).toContain(message);
  });
});

describe('doctor', () => {
  it.each([
    ['claude', '2.1.99', '2.1.169'],
    ['codex', '0.121.0', '0.122.0'],
    ['gemini', '0.38.2', '0.39.1'],
  ])('knows that %s %s is too old', async (cli, version, least) => {
    const check = (await doctor(installed({ [cli]: version })))[cli];
    expect(check).toMatchObject({ status: 'fault', detail: expect.stringContaining(`${least} or later`) });
  });

  it("doubts gemini's personal login, and prefers other reviewers", async () => {
    const files = {
      '.gemini/settings.json': '{"selectedAuthType":"oauth-personal"}',
      '.gemini/oauth_creds.json': '{}',
    };
    const env = installed(
      { claude: '9.0.0', codex: '9.0.0', gemini: '9.0.0', copilot: '9.0.0', opencode: '9.0.0' },
      files,
    );
    const checks = await doctor(env);
    expect(checks.gemini).toMatchObject({ status: 'note', detail: expect.stringContaining('18 June 2026') });
    expect(checks.opencode).toMatchObject({ status: 'note', fix: expect.stringContaining('opencode auth login') });
    expect(checks['review tier'].detail).toBe('adversarial (codex and copilot)');
    expect((await doctor({ ...env, GOOGLE_CLOUD_PROJECT: 'work' })).gemini.status).toBe('ok');
  });

  it('says what git says of a repository of dubious ownership', async () => {
    const { repository: check } = await doctor({ GIT_TEST_ASSUME_DIFFERENT_OWNER: '1' });
    expect(check).toMatchObject({
      status: 'fault',
      detail: expect.stringMatching(/dubious ownership.*safe\.directory/),
    });
  });
});

describe('a CLI that was found on the PATH', () => {
  it('is announced with who is billed, also to one who detaches', async () => {
    const [root, env] = [repository(BASE_FILES), installed({ qwen: '9.0.0' })];
    const { stderr } = expectExit(await angryRalph(root, ['spec.md', '--auto', '--detach'], { env }), 0);
    await angryRalph(root, ['cancel'], { env });
    expect(stderr).toContain('qwen was found on the PATH and will build. Its calls are billed to');
  });

  it('is not written down by init, after which no run would announce it', async () => {
    const root = repository(BASE_FILES);
    expectExit(await angryRalph(root, ['init'], { env: installed({ claude: '9.0.0', qwen: '9.0.0' }) }), 0);
    expect(readFileSync(join(root, 'angry-ralph.yaml'), 'utf8')).not.toMatch(/^(builder|reviewers):/m);
  });

  it('is not chosen while it has no login', async () => {
    const env = installed({ opencode: '9.0.0' });
    const { stderr } = expectExit(await angryRalph(repository(BASE_FILES), ['spec.md', '--auto'], { env }), 2);
    expect(stderr).toMatch(/opencode is installed.*--builder opencode/s);
  });
});

it('takes any agent that speaks the Agent Client Protocol as a reviewer', async () => {
  const acp = [process.execPath, resolve('tests/support/acp-agent.mjs'), 'review'];
  const demo = project({ config: { agents: { other: { acp } }, reviewers: ['other'] } });
  expectExit(await demo.run(), 0);
  expect((await demo.status()).review_tier).toBe('partial');
});

it('hears a dispute from a builder that was denied a tool and changed nothing', async () => {
  const permission_denials = [{ tool_name: 'Edit', tool_input: { file_path: double.test } }];
  const result = JSON.stringify({ status: 'dispute', summary: 'It is wrong.', test: 'double multiplies' });
  const text = JSON.stringify({ type: 'result', subtype: 'success', result, permission_denials });
  const judge = { reply: { test_is_wrong: false, reason: 'It is right.' } };
  const demo = asClaude(project({ script: { 'green:double': [{ text }, double.green], judge } }));
  expectExit(await demo.run(), 0);
  expect(demo.calls('judge')).toHaveLength(1);
});

it("gives claude's commands the deadline of the tests", async () => {
  const demo = project();
  const shell = `echo $BASH_DEFAULT_TIMEOUT_MS > ${join(demo.stage, 'seen')}`;
  demo.setScript({ 'green:double': { ...double.green, shell } });
  expectExit(await asClaude(demo).run('--test-timeout-seconds', '1500'), 0);
  expect(readFileSync(join(demo.stage, 'seen'), 'utf8')).toBe('1500000\n');
});

it("refuses a host's JSON of another shape at a step that writes", async () => {
  const demo = project();
  expectExit(await demo.cli('fix', 'It is broken', '--auto', '--builder', 'host', '--detach'), 0);
  onTestFinished(() => demo.cli('cancel'));
  const { id } = JSON.parse((await demo.cli('next', '--json')).stdout);
  expect(expectExit(await demo.cli('reply', id, '{"foo":1}'), 2).stderr).toContain('does not fit');
  expectExit(await demo.cli('reply', id, 'I wrote the test.'), 0);
});
