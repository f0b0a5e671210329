import { describe, expect, it } from 'vitest';
import { expectExit, listProcesses, project, until } from '../../support/product.ts';
import { DOUBLE, double, hangingRun, isRunning, killedRun } from './support.ts';

describe('one run a checkout', () => {
  it('refuses a second, naming the first', async () => {
    const { demo, running } = await hangingRun({ step: 'decompose' });
    for (const args of [['spec.md', '--auto'], ['resume'], ['spec.md', '--fresh'], ['execute']]) {
      expect(expectExit(await demo.cli(...args), 2).stderr).toContain(`pipeline, pid ${running.child.pid}`);
    }
    expect(await demo.status()).toMatchObject({ state: 'running', pid: running.child.pid });
    expectExit(await demo.cli('cancel'), 0);
  });

  it("gives a dead holder's lock to one of several takers", async () => {
    const demo = await killedRun({ step: 'decompose', next: { hang: true } });
    const codes = [];
    const takers = Array.from({ length: 5 }, () => demo.cli('resume').then(({ code }) => codes.push(code)));
    await until(() => codes.length === 4 && demo.calls().length === 2, 'four refusals');
    await demo.cli('cancel');
    await Promise.all(takers);
    expect(codes).toEqual([2, 2, 2, 2, 143]);
  });
});

describe('stopping', () => {
  const find = (words) => until(() => listProcesses().find(({ args }) => args === words)?.pid, words);
  const action = {
    shell: 'sleep 600.3 2>/dev/null &',
    files: { 'src/half.js': 'export' },
  };

  it.each([
    ['SIGINT', 130],
    ['SIGTERM', 143],
    ['SIGHUP', 129],
    ['cancel', 143],
  ])('by %s ends the tree, saves, and says how to go on', async (how, code) => {
    const { demo, running, agent } = await hangingRun({ action });
    const child = await find('sleep 600.3');
    if (how === 'cancel') expectExit(await demo.cli('cancel'), 0);
    else running.child.kill(how);
    const { stderr } = expectExit(await running, code);
    expect([agent, child].filter(isRunning)).toEqual([]);
    expect(stderr).toContain('angry-ralph resume');
    expect(demo.git('status', '--porcelain')).toBe('');
    expect(demo.git('show', `${/git show (\S+)/.exec(stderr)[1]}:src/half.js`)).toBe('export');
    expect((await demo.status()).state).toBe('interrupted');
    if (how !== 'SIGINT') return;
    expectExit(await demo.cli('resume'), 0);
    expect(demo.commits()).toEqual([DOUBLE]);
    expect(demo.calls('red')).toHaveLength(1);
  });

  it('kills an agent that ignores TERM', async () => {
    const command = ['sh', '-c', 'trap "" TERM; exec sleep 600.1'];
    const demo = project({ config: { agents: { maker: { command } } } });
    const running = demo.run();
    const agent = await find('sleep 600.1');
    running.child.kill('SIGINT');
    expectExit(await running, 130);
    expect(isRunning(agent)).toBe(false);
  });

  it('ends a test run too', async () => {
    const demo = project({ files: { ...double.red.files, ...double.green.files } });
    const running = demo.run('--test', 'exec sleep 600.2');
    const tests = await find('sleep 600.2');
    running.child.kill('SIGTERM');
    expectExit(await running, 143);
    expect(isRunning(tests)).toBe(false);
  });

  it('clears up after a killed run on cancel, and has nothing to do a second time', async () => {
    const demo = await killedRun({ action });
    expect(expectExit(await demo.cli('cancel'), 0).stdout).toContain('The run is cancelled');
    expect(demo.git('status', '--porcelain')).toBe('');
    expect(expectExit(await demo.cli('cancel'), 0).stdout).toContain('Nothing is running');
  });
});
