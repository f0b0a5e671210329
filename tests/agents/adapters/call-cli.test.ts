import { describe, expect, it } from 'vitest';
import { MAX_REPLY_BYTES } from '../../../src/agents/port.ts';
import { folder } from '../../support/repository.ts';
import { call, cliProfile, SCHEMA } from './call.ts';
import { jsonLines, recording, standIn } from './stand-in.ts';

async function callStandIn(cli, behaviour, request = {}, settings = {}) {
  const { bin, seen } = standIn(behaviour);
  return { ...(await call(cliProfile(cli, { bin, ...settings }), request)), ...seen() };
}

const argumentAfter = (args, flag) => args[args.indexOf(flag) + 1];

describe.concurrent.each(['claude', 'codex', 'gemini'])('calling %s', (cli) => {
  const success = recording(cli, 'success');

  it("names the prompt's file, closes stdin and chooses no model", async () => {
    const { args, stdin, env, request, output } = await callStandIn(cli, success);
    expect(args.filter((argument) => argument.includes(`\n${request.promptFile}\n`))).toHaveLength(1);
    expect(args).not.toContain('--model');
    expect(stdin).toBe('');
    expect(env).toContain('ANGRY_RALPH_STEP=green');
    expect(output).toEqual(expect.arrayContaining(success.stdout.trim().split('\n')));
  });

  it("applies the profile's model, args and env", async () => {
    const { args, env } = await callStandIn(
      cli,
      success,
      {},
      { model: 'big', args: ['--more', 'x'], env: { MINE: '1' } },
    );
    expect([argumentAfter(args, '--model'), argumentAfter(args, '--more')]).toEqual(['big', 'x']);
    expect(env).toContain('MINE=1');
  });

  it('accepts the result of a CLI that stays alive after it', async () => {
    expect((await callStandIn(cli, { ...success, after: 'sleep 600' })).outcome.kind).toBe('reply');
  });

  it('ends one that goes silent, and one that never finishes', async () => {
    const running = (after) => cliProfile(cli, { bin: standIn({ after }).bin });
    const silent = await call(running('sleep 600'), { idleMs: 300 });
    expect(silent.outcome).toEqual({ kind: 'timeout', message: expect.stringContaining('--idle-timeout-seconds') });
    const busy = await call(running('while :; do echo {}; sleep 0.1; done'), { deadlineMs: 300 });
    expect(busy.outcome).toEqual({ kind: 'timeout', message: expect.stringContaining('--hard-timeout-seconds') });
  });

  it('takes neither plain text nor a broken event for a reply or a limit', async () => {
    const { outcome } = await callStandIn(cli, { stdout: 'You have hit your usage limit\n{"text":"Not logged in\n' });
    expect(outcome).toEqual({ kind: 'failed', message: `${cli} exited with code 0 and gave no result.` });
  });

  it('needs a person when it is not installed', async () => {
    const { outcome } = await call(cliProfile(cli));
    expect(outcome).toMatchObject({ kind: 'needs-person', remedy: expect.stringContaining('npm install -g') });
  });
});

describe('calling claude', () => {
  const limitEvent = (info) => ({ type: 'rate_limit_event', rate_limit_info: { resetsAt: 1774447200, ...info } });
  const error = { type: 'result', subtype: 'success', is_error: true, result: 'Words never seen before' };

  it.each([
    [[limitEvent({ status: 'rejected' }), error], { kind: 'limit', resetsAt: 1774447200_000 }],
    [[limitEvent({ status: 'rejected' })], { kind: 'limit' }],
    [
      [limitEvent({ status: 'rejected', isUsingOverage: true }), { ...error, is_error: false }],
      { kind: 'limit', resetsAt: 1774447200_000 },
    ],
    [[limitEvent({ status: 'allowed', overageStatus: 'rejected' }), error], { kind: 'failed' }],
    [[limitEvent({ status: 'rejected' }), { ...error, is_error: false }], { kind: 'reply' }],
    [
      [
        { type: 'assistant', error: 'rate_limit' },
        { ...error, result: "You've hit your weekly limit" },
      ],
      { kind: 'limit' },
    ],
    [[{ ...error, result: 'Not logged in, says the page.', errors: ['Auto mode failed'] }], { kind: 'failed' }],
  ])('finds a limit by its error fields (%#)', async (events, expected) => {
    expect((await callStandIn('claude', { stdout: jsonLines(...events) })).outcome).toMatchObject(expected);
  });

  it('classes plain text before a failing exit', async () => {
    const { outcome } = await callStandIn('claude', {
      stdout: 'Claude AI usage limit reached|1760000400\n',
      exitCode: 1,
    });
    expect(outcome).toMatchObject({ kind: 'limit', resetsAt: 1760000400_000 });
  });

  it('does not pass on the marks of an outer session', async () => {
    const { env } = await callStandIn('claude', {}, { env: { ...process.env, CLAUDECODE: '1' } });
    expect(env).not.toContain('CLAUDECODE=1');
  });

  it('refuses a reply over the limit', async () => {
    const stdout = jsonLines({ type: 'result', result: 'x'.repeat(MAX_REPLY_BYTES + 1) });
    expect((await callStandIn('claude', { stdout })).outcome).toEqual({
      kind: 'failed',
      message: expect.stringContaining('8 MB'),
    });
  });
});

describe('calling gemini', () => {
  it('does not take its own retries for the reason that it failed', async () => {
    const stderr =
      'Attempt 1 failed: You have exhausted your capacity on this model. Retrying after 6173ms...\nCrashed.';
    const stdout = jsonLines({ type: 'result', status: 'error' });
    expect((await callStandIn('gemini', { stdout, stderr, exitCode: 1 })).outcome).toEqual({
      kind: 'failed',
      message: 'gemini: Crashed.',
    });
  });
});

describe('calling codex', () => {
  const withConfig = (config) => ({ env: { ...process.env, CODEX_HOME: folder({ 'config.toml': config }) } });

  it('calls again without a schema that the API refuses', async () => {
    const answer = recording('codex', 'success').stdout;
    const after = `case "$*" in *--output-schema*) ;; *) echo '${answer}'; exit 0;; esac`;
    const { outcome } = await callStandIn(
      'codex',
      { ...recording('codex', 'schema-rejected-400'), after },
      { schema: SCHEMA },
    );
    expect(outcome).toMatchObject({ kind: 'reply', text: 'OK' });
  });

  it("keeps the user's model and provider, with no secret on the command line", async () => {
    const config = `model = "mine"\nnotify = ["a-program"]\n[model_providers.own]\nexperimental_bearer_token = "hush"\nhttp_headers = { X-Key = "hush-too" }`;
    const { args, env } = await callStandIn('codex', {}, withConfig(config));
    expect(args).toContain('model="mine"');
    expect(args.join(' ')).not.toMatch(/hush|a-program/);
    expect(env.filter((line) => /=hush/.test(line))).toHaveLength(2);
  });

  it('needs a person when its configuration is damaged', async () => {
    const { outcome } = await call(cliProfile('codex', { bin: standIn({}).bin }), withConfig('model = '));
    expect(outcome).toMatchObject({ kind: 'needs-person', remedy: expect.stringContaining('config.toml') });
  });

  it('leaves the sandbox to a profile that names one', async () => {
    const { args } = await callStandIn('codex', {}, {}, { args: ['-s', 'danger-full-access'] });
    expect(args).not.toContain('--sandbox');
  });
});
