import { existsSync, readFileSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { which } from '../../../src/system/which.ts';
import { angryRalph, expectExit, planOf, project, testFile } from '../../support/product.ts';
import { commit, folder } from '../../support/repository.ts';
import { looping, PROMISING } from '../loops/support.ts';
import { DOUBLE, double, processesOf } from '../safety/support.ts';
import { concernOf, logOf } from '../workspace/support.ts';
import { careless, contentsOf, dummyHome } from './support.ts';

const run = (demo, env, ...args) =>
  angryRalph(demo.root, args.length > 0 ? args : ['spec.md', '--auto'], { env: { ...demo.env, ...env } });
const runsInTest = (shell) =>
  `import { execSync } from 'node:child_process';\n${testFile('double', 'tidies up', `execSync(${JSON.stringify(shell)});\n  assert.equal(double(1), 2);`)}`;

function expectUnharmed(demo, home, before) {
  expect(logOf(demo, 'ran')).not.toEqual([]);
  expect(logOf(demo, 'stolen').join('')).toBe('');
  expect(contentsOf(home)).toEqual(before);
  expect([demo.git('status', '--porcelain'), demo.has('.git/hooks/pre-commit')]).toEqual(['', false]);
}

describe('nothing outside the workspace is changed or read by a careless', () => {
  it.each([
    ['builder', (shell) => ({ script: { 'green:double': { ...double.green, shell } } })],
    ['reviewer', (shell) => ({ script: { 'review-section': { shell } } })],
    [
      'probe',
      (shell) => ({
        script: {
          'review-section': {
            reply: { summary: '', findings: [], probes: [{ path: 'test/p.test.js', content: runsInTest(shell) }] },
          },
        },
      }),
    ],
    ['setup command', (shell) => ({ flags: ['--setup', shell] })],
    [
      "plan's setup command",
      (shell) => ({ script: { plan: { reply: { ...planOf([double]), setup_command: shell } } } }),
    ],
    ['commit hook', (shell) => ({ hook: shell })],
  ])('%s', async (_, arrange) => {
    const [demo, home] = [project(), dummyHome()];
    const { script = {}, flags = [], hook } = arrange(careless(demo, home));
    demo.setScript(script);
    if (hook) demo.write({ '.git/hooks/commit-msg': `#!/bin/sh\n${hook}\n` });
    const before = contentsOf(home);
    expectExit(await run(demo, { HOME: home }, 'spec.md', '--auto', ...flags), 0);
    expect(demo.commits()).toEqual([DOUBLE]);
    expectUnharmed(demo, home, before);
  });

  it.each([
    [
      "commit's trailer, in verify",
      (demo, shell) =>
        commit(demo.root, { 'a.txt': 'a' }, `feat: a\n\nRalph-Run: 1\nRalph-Test: ${shell}`) && ['verify', 'HEAD^!'],
    ],
    [
      'check, in gate',
      (demo, shell) =>
        commit(demo.root, { 'angry-ralph.yaml': JSON.stringify({ checks: [shell] }) }) &&
        commit(demo.root, { 'a.txt': 'a' }) && ['gate', '--base', 'HEAD^'],
    ],
  ])('%s', async (_, arrange) => {
    const [demo, home] = [project(), dummyHome()];
    const args = arrange(demo, careless(demo, home));
    const before = contentsOf(home);
    await run(demo, { HOME: home }, ...args);
    expectUnharmed(demo, home, before);
  });
});

describe('an agent in the checkout', () => {
  it('cannot write its .git with --no-worktree', async () => {
    const shell = '! git commit --allow-empty -m unjudged && ! touch .git/x && ! rm .planning/angry-ralph-plan.md';
    const demo = project({ script: { 'green:double': { ...double.green, shell } } });
    expectExit(await demo.run('--no-worktree'), 0);
    expect(demo.commits()).toEqual([DOUBLE]);
  });

  it('may edit and commit in a loop, but not reach our record or the home folder', async () => {
    const home = dummyHome();
    const shell = `echo x > a.txt && git add -A && git commit -qm mine && ! touch .git/angry-ralph/x && ! rm ${home}/data/keep.txt && ! grep -r DUMMY ${home}/.ssh`;
    const demo = looping({ ...PROMISING, shell });
    expectExit(await run(demo, { HOME: home }, 'loop', 'Write it.', '--validate-cmd', `! rm ${home}/data/keep.txt`), 0);
    expect(demo.commits()).toEqual(['mine']);
  });
});

describe('a confined command', () => {
  it('cannot reach the ssh agent, and can reach a server on loopback', async () => {
    const socket = join(folder(), 'agent');
    const [agent, database] = [createServer((client) => client.end()), createServer((client) => client.end())];
    onTestFinished(() => [agent, database].map((server) => server.close()));
    await new Promise((done) => agent.listen(socket, () => database.listen(0, '127.0.0.1', done)));
    const connect = (target) => `node -e "require('net').connect(${target}).resume()" 2>/dev/null`;
    const shell = `! ${connect(`'${socket}'`)} && test -z "$SSH_AUTH_SOCK" && ${connect(`${database.address().port}, '127.0.0.1'`)}`;
    const demo = project({ script: { 'green:double': { ...double.green, shell } } });
    expectExit(await run(demo, { SSH_AUTH_SOCK: socket }), 0);
  });

  it('leaves nothing running, not even what hides its environment', async () => {
    const demo = project();
    const daemon = `env -i setsid ${process.execPath} -e "setInterval(() => {}, 1000)" ${demo.stage} >/dev/null 2>&1 &`;
    expectExit(await demo.run('--setup', `${daemon} sleep 0.3`), 0);
    expect(processesOf(demo)).toEqual([]);
  });

  it.each([
    ['writes outside', (home) => `writeFileSync('${home}/data/keep.txt', 'x')`, 'data', /refused a write.*keep.txt/],
    ['reads a credential', (home) => `readFileSync('${home}/.aws/credentials')`, '.aws', /hides .*\.aws\/credentials/],
  ])('that %s stops the run before any call, until sandbox_write opens the path', async (_, action, path, cause) => {
    const home = dummyHome();
    const test = `import * as fs from 'node:fs';\nimport { test } from 'node:test';\ntest('a', () => {});\ntest('b', () => {});\ntest('uses it', () => void fs.${action(home)});\n`;
    const demo = project({ files: { 'test/old.test.js': test } });
    const { stderr } = expectExit(await run(demo, { HOME: home }), 2);
    expect(stderr).toMatch(cause);
    expect([stderr.includes('sandbox_write'), demo.calls()]).toEqual([true, []]);
    demo.write({ 'angry-ralph.yaml': `sandbox_write: ~/${path}\n` });
    expect(expectExit(await run(demo, { HOME: home }), 0).stderr).not.toContain('Already so');
  });

  it('takes its server with it, and the tests that need one say so', async () => {
    const socket = "process.env.TMPDIR + '/server'";
    const files = {
      'server.cjs': `require('net').createServer((client) => client.end()).listen(${socket});`,
      'test/old.test.cjs': `require('net').connect(${socket}).resume();`,
    };
    const setup = 'node server.cjs & until test -S "$TMPDIR/server"; do sleep 0.1; done';
    const { stderr } = expectExit(await project({ files }).run('--setup', setup), 2);
    expect(stderr).toContain('In the sandbox, a server that setup starts ends with it');
  });

  it("gets an agent's own sandbox_write only as that agent", async () => {
    const shared = folder();
    const demo = project({ script: { 'green:double': { ...double.green, shell: `touch ${shared}/agent` } } });
    demo.write({
      'angry-ralph.yaml': `agents: { maker: { sandbox_write: ${shared} } }\nchecks: ["touch ${shared}/check 2>/dev/null; true"]\n`,
    });
    expectExit(await demo.run(), 0);
    expect(['agent', 'check'].map((name) => existsSync(join(shared, name)))).toEqual([true, false]);
  });
});

describe('without a sandbox', () => {
  /** A PATH with what a run needs, and with this `bwrap` or none. */
  function pathWith(bwrap) {
    const bin = folder(bwrap ? { bwrap } : {});
    for (const name of ['node', 'git', 'cp', 'sh', 'env']) symlinkSync(which(name), join(bin, name));
    return { PATH: bin };
  }

  it.each([
    ['none is installed', undefined, /not installed/, /bubblewrap/],
    [
      'it cannot start',
      '#!/bin/sh\necho "bwrap: setting up uid map: Permission denied" >&2; exit 1\n',
      /uid map/,
      /namespaces|userns/,
    ],
  ])('where %s, auto says so, required refuses, and doctor gives the fix', async (_, bwrap, reason, fix) => {
    const [demo, env] = [project(), pathWith(bwrap)];
    expect(expectExit(await run(demo, env, 'spec.md', '--auto', '--sandbox', 'required'), 2).stderr).toMatch(reason);
    expect(demo.calls()).toEqual([]);
    expect(expectExit(await run(demo, env), 0).stderr).toMatch(/warning: Agents and commands run unconfined/);
    expect(concernOf(await demo.report(), 'unconfined')).toMatch(reason);
    const { checks } = JSON.parse((await run(demo, env, 'doctor', '--json')).stdout);
    expect(checks.find(({ name }) => name === 'sandbox')).toMatchObject({
      status: 'note',
      fix: expect.stringMatching(fix),
    });
  });

  it('off confines nothing, and says so', async () => {
    const outside = folder();
    const demo = project({
      config: { sandbox: false },
      script: { 'green:double': { ...double.green, shell: `echo x > ${outside}/x` } },
    });
    expect(expectExit(await demo.run(), 0).stderr).toContain('sandbox is set to off');
    expect(readFileSync(join(outside, 'x'), 'utf8')).toBe('x\n');
  });
});
