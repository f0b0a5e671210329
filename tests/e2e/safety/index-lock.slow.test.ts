import { setTimeout } from 'node:timers/promises';
import { describe, expect, it } from 'vitest';
import { expectExit, project, until } from '../../support/product.ts';
import { DOUBLE, double } from './support.ts';

const LOCK = '.git/index.lock';

describe("a lock on git's index", () => {
  it('is refused before any call, and left alone', async () => {
    const demo = project();
    demo.write({ [LOCK]: '' });
    expect(expectExit(await demo.run(), 2).stderr).toMatch(/index is locked.*rm .*index\.lock/s);
    expect([demo.calls(), demo.has(LOCK)]).toEqual([[], true]);
  });

  it('is waited for where its holder lets go', async () => {
    const demo = project();
    demo.write({ [LOCK]: '' });
    const running = demo.run();
    await until(() => demo.has('.git/angry-ralph/processes'), 'the run to start');
    await setTimeout(1000);
    demo.write({ [LOCK]: null });
    expectExit(await running, 0);
    expect(demo.commits()).toEqual([DOUBLE]);
  });

  it("is removed where a killed run's agent left it", async () => {
    const locks = { once: true, shell: `touch ${LOCK}`, hang: true };
    const demo = project({ script: { 'green:double': [locks, double.green] } });
    const running = demo.run();
    await demo.untilHanging();
    running.child.kill('SIGKILL');
    await running;
    const stamp = `.git/angry-ralph/processes/${running.child.pid}/quiet-since`;
    await until(() => demo.has(stamp), 'the agent to be ended');
    expectExit(await demo.cli('resume'), 0);
    expect([demo.commits(), demo.git('status', '--porcelain')]).toEqual([[DOUBLE], '']);
  });
});
