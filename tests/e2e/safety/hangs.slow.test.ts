import { setTimeout } from 'node:timers/promises';
import { describe, expect, it } from 'vitest';
import { expectExit, honestScript, implementation, project } from '../../support/product.ts';
import { asClaude, DOUBLE, double, processesOf, TRIPLE, triple } from './support.ts';

const { decompose } = honestScript([double]);
const architect = (demo, ...flags) => demo.cli('architect', 'spec.md', '--auto', ...flags);

describe('hangs', () => {
  it('ends a silent agent, sets its work aside and tries again', async () => {
    const silent = { files: { 'src/half.js': 'export' }, hang: true, once: true };
    const demo = project({ script: { 'green:double': [silent, double.green] } });
    const { stderr } = expectExit(await demo.run('--idle-timeout-seconds', '3', '--timeout-retries', '5'), 0);
    expect(stderr).toContain('printed nothing for 3s');
    expect(demo.git('ls-files', 'src')).toBe('src/double.js');
    expect(processesOf(demo)).toEqual([]);
  });

  it('gives up on an agent that talks and never ends, once the retries are used', async () => {
    const demo = project({ script: { decompose: { shell: 'while :; do echo busy >&2; sleep 0.1; done' } } });
    const { stderr } = expectExit(await architect(demo, '--hard-timeout-seconds', '1'), 1);
    expect(stderr).toMatch(/still at work after 1s.*--hard-timeout-seconds/);
    expect(demo.events('call_finished').length).toBeGreaterThanOrEqual(2);
  });

  it('takes the result of a CLI that lingers', async () => {
    const demo = asClaude(project(), { env: { LINGER: '1' } });
    expectExit(await architect(demo, '--max-calls', '1'), 4);
    expect(demo.events('call_finished')).toMatchObject([{ step: 'decompose', outcome: 'reply' }]);
  });

  it('ends tests at their deadline, and tells the builder', async () => {
    const endless = { files: { [double.source]: 'export function double(n) {\n  for (;;) n += 1;\n}\n' } };
    const demo = project({
      script: { 'green:double': [endless, { reply: { status: 'blocked', summary: 'Stuck.' } }] },
    });
    expectExit(await demo.run('--max-calls', '4'), 4);
    expectExit(await demo.cli('resume', '--max-calls', 'none', '--test-timeout-seconds', '1'), 3);
    expect(demo.calls('green')[1].prompt).toMatch(/timed out|did not finish/i);
  });

  it('ends a section when the same tree has failed the same way three times, and builds the others', async () => {
    const wrong = { files: { [double.source]: implementation('double', 'n * 5') } };
    const demo = project({ features: [double, triple], script: { 'green:double': wrong } });
    expect(expectExit(await demo.run(), 1).stderr).toContain('the same tree failed the same way three times');
    expect(demo.steps().filter((step) => step === 'green:double')).toHaveLength(3);
    expect(demo.commits()).toEqual([TRIPLE]);
  });

  it('stops after a few tries of an agent that fails at once, and shows its message', async () => {
    const demo = project({ script: { decompose: { stderr: 'Cannot be launched inside another session.', exit: 1 } } });
    expect(expectExit(await architect(demo), 1).stderr).toMatch(/error: .*Cannot be launched inside another session/);
    expect(demo.calls().length).toBeLessThan(6);
  });

  it('never takes an empty review for approval', async () => {
    const demo = project({ script: { 'review-section': { text: '' } } });
    expect(expectExit(await demo.run(), 1).stderr).toContain('nothing is approved');
    expect(demo.commits()).not.toContain(DOUBLE);
  });
});

it('leaves a sleep out of deadlines and budgets, and makes the broken call again uncharged', async () => {
  const SLEEP_MS = 7000;
  const demo = project({ script: { decompose: [{ hang: true, once: true }, decompose] } });
  const limits = ['--hard-timeout-seconds', '6', '--timeout-retries', '0', '--max-calls', '2'];
  const startedAt = Date.now();
  const running = architect(demo, ...limits);
  const agent = await demo.untilHanging();
  // To the run, being stopped is what a sleep looks like. The connection does not survive it.
  running.child.kill('SIGSTOP');
  await setTimeout(SLEEP_MS);
  process.kill(agent, 'SIGKILL');
  running.child.kill('SIGCONT');
  const { stderr } = expectExit(await running, 0);
  const elapsed = Date.now() - startedAt;
  expect(stderr).not.toContain('still at work');
  expect(demo.steps()).toEqual(['decompose', 'decompose', 'plan']);
  expect((await demo.status()).active_ms).toBeLessThan(elapsed - SLEEP_MS);
});
