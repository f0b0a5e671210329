import { describe, expect, it } from 'vitest';
import { CallStore } from '../../src/agents/calls/store.ts';
import { createHostAgent } from '../../src/agents/host/agent.ts';
import { Mailbox } from '../../src/agents/host/mailbox.ts';
import { until } from '../support/product.ts';
import { folder, writeFiles } from '../support/repository.ts';

const place = { step: 'green', section: 'section-01-double', agent: 'maker' };
const call = {
  ...place,
  attempt: 1,
  occasion: 'here',
  startedAt: '2026-01-01T00:00:00.000Z',
  durationMs: 5,
  outcome: { kind: 'reply', text: 'Done.', denials: ['rm'], usage: { inputTokens: 3, outputTokens: 2, costUsd: null } },
  uncharged: false,
  before: 'a',
  after: 'b',
  incidents: [{ kind: 'ignored-files', paths: ['notes.txt'], savedAt: 'attic' }],
};

describe('a stored call', () => {
  it.each([call.outcome, { kind: 'limit', message: 'Later.', resetsAt: 7 }])('is read as it was written', (outcome) => {
    const run = folder();
    new CallStore(run).finish({ ...call, outcome });
    expect(new CallStore(run).forRequest('here')).toEqual([{ ...call, outcome }]);
  });

  it('of version 0.1 is read without the incidents that no longer exist', () => {
    const run = folder();
    new CallStore(run).finish({ ...call, incidents: [{ kind: 'user-files', paths: ['a'] }, ...call.incidents] });
    expect(new CallStore(run).forRequest('here')).toEqual([call]);
  });

  it.each([
    ['a reply without its text', { outcome: { kind: 'reply' } }],
    ['an unknown outcome', { outcome: { kind: 'fine', message: '' } }],
    ['no time', { startedAt: undefined }],
    ['no list of incidents', { incidents: null }],
  ])('with %s is made again under its number', (_, damage) => {
    const run = folder();
    new CallStore(run).finish({ ...call, ...damage });
    const store = new CallStore(run);
    expect(store.forRequest('here')).toEqual([]);
    expect(store.reserveKey(place).attempt).toBe(1);
  });
});

describe("a host agent's request", () => {
  it.each(['{"id":', '{"id":7}', null])('is posted again where its file has become %s', async (damaged) => {
    const run = folder();
    const mailbox = new Mailbox(run);
    const request = { ...place, attempt: 1, access: 'write', workspace: run, promptFile: 'prompt.md', onActivity() {} };
    const outcome = createHostAgent('host', 'run', mailbox, () => {}).call(request);
    const [posted] = mailbox.waiting();

    writeFiles(run, { [`mailbox/${posted.id}.request.json`]: damaged });
    expect(mailbox.waiting()).toEqual([]);
    expect(await until(() => mailbox.waiting()[0])).toEqual(posted);
    mailbox.answer(posted.id, 'Done.');
    expect(await outcome).toEqual({ kind: 'reply', text: 'Done.' });
  });
});
