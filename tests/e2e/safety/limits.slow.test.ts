import { describe, expect, it } from 'vitest';
import { angryRalph, expectExit, honestScript, project, until } from '../../support/product.ts';
import { asClaude, DOUBLE, double } from './support.ts';

const { decompose } = honestScript([double]);
const architect = (demo, ...flags) => demo.cli('architect', 'spec.md', '--auto', ...flags);
const failure = (stderr) => ({ stderr, exit: 1 });
const limitFor = (time) => failure(`You've hit your usage limit. Try again in ${time}.`);

describe('a usage limit', () => {
  it('is waited out, and costs neither a try nor a call of the budget', async () => {
    const limit = { ...limitFor('1 second'), files: { 'src/half.js': 'export' } };
    const demo = project({ script: { 'green:double': [limit, double.green] } });
    const { stderr } = expectExit(await demo.run('--max-tdd-iterations', '1', '--max-calls', '7'), 0);
    expect(stderr).toMatch(/Waiting \d+s for maker/);
    expect(demo.calls('green')).toHaveLength(2);
    expect(
      demo.events('call_started').findLast(({ step }) => step === 'green').time >= demo.events('wait_started')[0].until,
    ).toBe(true);
    expect(demo.git('ls-files', 'src')).toBe('src/double.js');
  });

  it('pauses past --max-wait, and a wait can be interrupted', async () => {
    const demo = project({ script: { decompose: [limitFor('7 hours'), limitFor('7 hours'), decompose] } });
    expect(expectExit(await architect(demo), 4).stderr).toContain('would pass --max-wait (6h 0m)');
    expect((await demo.status()).state).toBe('paused');
    const waiting = demo.cli('resume', '--max-wait', '8h');
    await until(() => demo.events('wait_started').length > 0);
    waiting.child.kill('SIGINT');
    expectExit(await waiting, 130);
    expectExit(await demo.cli('resume'), 0);
  });

  it('moves the work to a fallback agent', async () => {
    const demo = project({ script: { 'decompose@maker': limitFor('7 hours') }, config: { fallback: ['critic'] } });
    expect(expectExit(await architect(demo), 0).stderr).toContain('critic stands in');
    expect(demo.calls().map(({ agent }) => agent)).toEqual(['maker', 'critic', 'critic']);
  });

  it("is read from a CLI's stream, and never from a model's prose", async () => {
    const resetsAt = Math.floor(Date.now() / 1000) + 86_400;
    const events = [
      { type: 'rate_limit_event', rate_limit_info: { status: 'rejected', resetsAt } },
      { type: 'result', subtype: 'success', is_error: true, result: 'A wording that nobody has seen yet.' },
    ];
    const prose = { reply: { ...decompose.reply, summary: "You've hit your usage limit. Not logged in." } };
    const plan = { text: events.map((event) => JSON.stringify(event)).join('\n') };
    const demo = asClaude(project({ script: { decompose: prose, plan } }));
    expectExit(await architect(demo), 4);
    expect(demo.events('call_finished').map(({ outcome }) => outcome)).toEqual(['reply', 'limit']);
  });
});

describe('other faults', () => {
  it('backs off from a passing one', async () => {
    const overloaded = failure('API Error: Repeated 529 Overloaded errors');
    const demo = project({ script: { decompose: [overloaded, overloaded, decompose] } });
    expectExit(await architect(demo), 0);
    expect(demo.events('call_finished').map(({ outcome }) => outcome)).toEqual([
      'passing',
      'passing',
      'reply',
      'reply',
    ]);
    expect(demo.events('wait_finished').length).toBeGreaterThan(0);
  });

  it.each(['Not logged in · Please run /login', 'Credit balance is too low'])(
    'stops at once on "%s"',
    async (message) => {
      const demo = project({ script: { decompose: [failure(message), decompose] } });
      expect(expectExit(await architect(demo), 3).stderr).toMatch(new RegExp(`${message}\n.+angry-ralph resume`));
      expect(demo.calls()).toHaveLength(1);
      expectExit(await demo.cli('resume'), 0);
    },
  );

  it('stops where tools were denied and nothing was made, and only warns where the work was done', async () => {
    const permission_denials = [{ tool_name: 'Bash', tool_input: { command: 'npm test' } }];
    const text = JSON.stringify({ type: 'result', subtype: 'success', result: 'Done.', permission_denials });
    const demo = asClaude(project({ script: { 'red:double': [{ text }, { ...double.red, text }] } }));
    expect(expectExit(await demo.run(), 3).stderr).toContain('It changed nothing, and was denied permission');
    expect(expectExit(await demo.cli('resume'), 0).stderr).toContain('warning: maker was denied permission');
  });
});

describe('budgets', () => {
  it('pause the run one after another, and usage adds up across the resumes', async () => {
    const demo = asClaude(project({ config: { reviewers: ['critic'] } }));
    const pause = async (flag, ...args) => {
      expect(expectExit(await demo.cli(...args), 4).stderr).toContain(`the budget of ${flag} is used up`);
      return demo.calls().length;
    };
    expect(await pause('--max-tokens', 'spec.md', '--auto', '--max-tokens', '100')).toBe(1);
    expect(await pause('--max-cost', 'resume', '--max-tokens', 'none', '--max-cost', '0.5')).toBe(2);
    expect(await pause('--max-calls', 'resume', '--max-cost', 'none', '--max-calls', '3')).toBe(3);
    expect(await pause('--max-duration', 'resume', '--max-calls', 'none', '--max-duration', '0.01s')).toBe(3);
    const { stdout } = expectExit(await demo.cli('resume', '--max-duration', 'none'), 0);

    expect(demo.commits()).toEqual([DOUBLE]);
    expect(stdout).toContain('estimated cost $1.75 (unknown for 3 calls)');
    expect((await demo.status()).usage).toMatchObject({
      calls: demo.calls().length,
      by_agent: { maker: { calls: 7, input_tokens: 700, cost_usd: 1.75 }, critic: { calls: 3, cost_usd: null } },
      by_step: { green: { calls: 1, output_tokens: 10 } },
      by_section: { 'section-01-double': { calls: 4, cost_usd: 0.75 } },
    });
  });

  it('say before the first call that an API key will be billed', async () => {
    const demo = asClaude(project());
    const env = { ...demo.env, ANTHROPIC_API_KEY: 'dummy-0123456789' };
    const { stderr } = await angryRalph(demo.root, ['architect', 'spec.md', '--auto'], { env });
    expect(stderr.split('asking maker')[0]).toContain('ANTHROPIC_API_KEY is set, so maker bills that API key');
  });
});
