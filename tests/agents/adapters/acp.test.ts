import { existsSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { describe, expect, it } from 'vitest';
import { Sandbox } from '../../../src/workspace/sandbox/index.ts';
import { until } from '../../support/product.ts';
import { folder } from '../../support/repository.ts';
import { call, ownProfile } from './call.ts';

function standIn(behaviour, settings = {}) {
  const log = join(folder({ log: '' }), 'log');
  const profile = ownProfile(
    'acp',
    [process.execPath, resolve('tests/support/acp-agent.mjs'), behaviour, log],
    settings,
  );
  return { profile: { ...profile, sandboxWrite: [log] }, sent: () => readFileSync(log, 'utf8') };
}

describe('an agent that speaks the Agent Client Protocol', () => {
  it('builds with the named model, is allowed each tool once, and replies with its last message', async () => {
    const { profile, sent } = standIn('write', { model: 'b' });
    const { outcome, request, activity, output } = await call(profile, { prompt: '/help me\n' });
    expect(outcome).toEqual({
      kind: 'reply',
      text: 'Wrote it.',
      usage: { inputTokens: 100, outputTokens: 20, costUsd: null },
    });
    expect(readFileSync(join(request.workspace, 'a.txt'), 'utf8')).toBe('green');
    expect(sent()).toMatch(/"configId":"llm","value":"b".*"text":"Your task:\\n\/help me\\n"/s);
    expect(activity).toEqual(['Write a.txt']);
    expect(output).toContain('Wrote it.');
  });

  it('is refused a write as a reviewer, and told to go on when that ends its turn', async () => {
    const { outcome, request } = await call(standIn('write').profile, { access: 'read' });
    expect(outcome).toMatchObject({ text: 'Read only.', denials: ['Write a.txt'], usage: { inputTokens: 200 } });
    expect(existsSync(join(request.workspace, 'a.txt'))).toBe(false);
  });

  it('is stopped by the sandbox when it writes as a reviewer without asking', async () => {
    const sandbox = await Sandbox.open({ mode: 'required', write: [] });
    const workspace = folder();
    const exec = (spec, grant) => sandbox.run(spec, { write: [workspace] }, grant);
    const { outcome } = await call(standIn('write-unasked').profile, { access: 'read', workspace, exec });
    expect(outcome).toMatchObject({ text: expect.stringMatching(/^(EROFS|EPERM)$/) });
  });

  it.each([
    ['crash', {}, { kind: 'needs-person', message: 'mine exited with code 1 and gave no result: Not logged in' }],
    ['auth-required', {}, { kind: 'needs-person', remedy: expect.stringMatching(/^Log /) }],
    ['401', {}, { kind: 'needs-person', message: 'mine: HTTP 401: No.' }],
    ['quota', {}, { kind: 'limit' }],
    ['refuse', {}, { kind: 'failed', message: expect.stringContaining('"refusal"') }],
    ['review', { model: 'b' }, { kind: 'needs-person', remedy: expect.stringContaining('agents.mine.model') }],
    ['review', { bin: 'no-such-agent' }, { kind: 'needs-person', remedy: expect.stringContaining('agents.mine.acp') }],
  ])('has its failure classed: %s %j', async (behaviour, settings, expected) => {
    expect((await call(standIn(behaviour, settings).profile)).outcome).toMatchObject(expected);
  });

  it('is ended by the idle deadline', async () => {
    expect((await call(standIn('hang').profile, { idleMs: 1000 })).outcome).toMatchObject({ kind: 'timeout' });
  });

  it('is sent a cancel before it is ended', async () => {
    const [{ profile, sent }, controller] = [standIn('hang'), new AbortController()];
    const calling = call(profile, { signal: controller.signal });
    await until(() => sent().includes('session/prompt'));
    controller.abort(new Error('Cancelled.'));
    await expect(calling).rejects.toThrow('Cancelled.');
    expect(sent()).toContain('session/cancel');
  });
});
