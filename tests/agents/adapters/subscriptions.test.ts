import { describe, expect, it } from 'vitest';
import { runProcess } from '../../../src/system/process.ts';
import { folder } from '../../support/repository.ts';
import { call, cliProfile } from './call.ts';
import { jsonLines, standIn } from './stand-in.ts';

const codexFails = (message) => jsonLines({ type: 'turn.failed', error: { message } });
const claudeFails = (error, text, rate_limit_info = { status: 'rejected' }) =>
  jsonLines(
    { type: 'rate_limit_event', rate_limit_info },
    { type: 'assistant', error, message: { content: [{ type: 'text', text }] } },
    { type: 'result', is_error: true, result: text },
  );
const needs = (words) => ({ kind: 'needs-person', remedy: expect.stringContaining(words) });

describe("a subscriber's errors", () => {
  it.each([
    ['claude', claudeFails('oauth_org_not_allowed', 'No.'), needs('organization')],
    ['claude', claudeFails('rate_limit', 'API Error: 429'), { kind: 'passing' }],
    ['claude', claudeFails('rate_limit', 'Usage credits required for 1M context'), needs('usage credits')],
    ['claude', claudeFails('rate_limit', 'No.', { status: 'rejected', rateLimitType: 'seven_day' }), { kind: 'limit' }],
    [
      'codex',
      codexFails("The 'gpt-7' model requires a newer version of Codex."),
      needs('npm install -g @openai/codex'),
    ],
    ['codex', codexFails('To use Codex with your ChatGPT plan, upgrade to Plus: https://example.com'), needs('plan')],
    [
      'codex',
      codexFails("You've hit your usage limit. Upgrade to Plus to continue, or try again in 3 days."),
      { kind: 'limit' },
    ],
  ])('are classed for %s (%#)', async (cli, stdout, expected) => {
    const { bin } = standIn({ stdout, exitCode: 1 });
    expect((await call(cliProfile(cli, { bin }))).outcome).toMatchObject(expected);
  });

  it('name a codex profile that does not exist', async () => {
    const profile = cliProfile('codex', {
      bin: standIn({}).bin,
      args: ['--profile=work'],
      env: { CODEX_HOME: folder() },
    });
    expect((await call(profile)).outcome).toMatchObject(needs('work.config.toml'));
  });
});

it("tells the sandbox when claude's own is on, since macOS cannot nest them", async () => {
  const sandbox = (enabled) => JSON.stringify({ sandbox: { enabled } });
  const env = { ...process.env, HOME: folder({ '.claude/settings.json': sandbox(true) }) };
  const told = [];
  const exec = (spec, grant) => told.push(grant.hasOwnSandbox) && runProcess(spec);
  for (const checkout of [folder(), folder({ '.claude/settings.local.json': sandbox(false) })])
    await call(cliProfile('claude', { bin: standIn({}).bin }), { env, exec, checkout });
  expect(told).toEqual([true, false]);
});

describe('the idle deadline', () => {
  it.each([
    ['claude', { type: 'assistant', message: { content: [{ type: 'tool_use' }] } }, { type: 'user' }],
    ['codex', ...['item.started', 'item.completed'].map((type) => ({ type, item: { type: 'command_execution' } }))],
    ['gemini', { type: 'tool_use', tool_id: 'a' }, { type: 'tool_result', tool_id: 'a' }],
  ])("of %s grows by the tests' deadline while a command runs", async (cli, started, ended) => {
    const deadlines = [];
    for (const stdout of [jsonLines(started), jsonLines(started, ended)]) {
      const exec = (spec) => runProcess(spec).finally(() => deadlines.push(spec.idleMs()));
      await call(cliProfile(cli, { bin: standIn({ stdout }).bin }), { exec, idleMs: 60_000, commandMs: 900_000 });
    }
    expect(deadlines).toEqual([960_000, 60_000]);
  });
});
