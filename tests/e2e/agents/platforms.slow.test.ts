import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { describe, expect, it } from 'vitest';
import { Git } from '../../../src/system/git/git.ts';
import { angryRalph, expectExit, project, until } from '../../support/product.ts';
import { folder, git, repository } from '../../support/repository.ts';
import { isRunning } from '../safety/support.ts';

/** Makes every Node process take this for `platform`, with these programs first on the PATH. */
function imitate(platform, programs = {}) {
  const bin = folder({
    ...programs,
    'platform.cjs': `Object.defineProperty(process, 'platform', { value: '${platform}' });`,
  });
  return { bin, env: { NODE_OPTIONS: `--require ${join(bin, 'platform.cjs')}`, PATH: `${bin}:${process.env.PATH}` } };
}

describe('on macOS', () => {
  const PROGRAMS = { ps: '#!/bin/sh\nexit 1\n', caffeinate: '#!/bin/sh\necho "$@" >> "$0.args"\n' };
  const start = (demo, env, ...args) => angryRalph(demo.root, args, { env: { ...demo.env, ...env } });

  it('stays awake, and without ps holds its lock and can be cancelled', async () => {
    const demo = project({ script: { decompose: { hang: true } } });
    const { bin, env } = imitate('darwin', PROGRAMS);
    const running = start(demo, env, 'spec.md', '--auto');
    const agent = await demo.untilHanging();
    expect(expectExit(await start(demo, env, 'resume'), 2).stderr).toContain('holds its lock');
    expect(readFileSync(join(bin, 'caffeinate.args'), 'utf8')).toContain(`-i -w ${running.child.pid}\n`);
    expectExit(await start(demo, env, 'cancel'), 0);
    expectExit(await running, 143);
    await until(() => !isRunning(agent), 'the end of the agent');
  });

  it('ends an agent at its deadline without ps', async () => {
    const demo = project({ script: { decompose: { hang: true } } });
    const flags = ['--idle-timeout-seconds', '5', '--timeout-retries', '0'];
    const running = start(demo, imitate('darwin', PROGRAMS).env, 'spec.md', '--auto', ...flags);
    const agent = await demo.untilHanging();
    expect(expectExit(await running, 1).stderr).toContain('printed nothing');
    await until(() => !isRunning(agent), 'the end of the agent');
  });
});

it.each(['angry-ralph', 'loopx'])('%s points a user of native Windows to WSL, in one line', async (name) => {
  const result = await angryRalph(folder(), ['run'], { env: imitate('win32').env, bin: resolve(`dist/${name}.js`) });
  expect(expectExit(result, 2).output).toMatch(/^error: .*WSL.*\n$/);
});

it("runs no hook from git's config under our plumbing", async () => {
  const [root, log] = [repository({ a: 'A\n' }), join(folder({ log: '' }), 'log')];
  const events = ['reference-transaction', 'post-index-change'];
  git(root, 'config', 'hook.count.command', `echo >> ${log}`);
  for (const event of events) git(root, 'config', '--add', 'hook.count.event', event);
  const ours = new Git(root);
  await ours.text(['update-ref', 'refs/heads/other', 'HEAD']);
  await ours.text(['read-tree', 'HEAD']);
  expect(readFileSync(log, 'utf8')).toBe('');
  // Before 2.54 git has no such hooks, and only the switch can be seen.
  for (const event of events) expect(await ours.text(['config', `hook.${event}.enabled`])).toBe('false');
});
