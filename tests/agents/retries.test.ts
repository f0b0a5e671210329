import { afterEach, describe, expect, it, vi } from 'vitest';
import { AgentFailed } from '../../src/agents/calls/ask.ts';
import { Caller } from '../../src/agents/calls/caller.ts';
import { CallStore } from '../../src/agents/calls/store.ts';
import { folder } from '../support/repository.ts';

const HOUR = 3_600_000;

afterEach(() => vi.useRealTimers());

/** The seconds waited before each further try, in an outage that never ends. A wait is over as soon as it is told. */
async function waitsOf({ hasAnswered = true, hasAlternative = false, maxWaitMs = 6 * HOUR }) {
  vi.useFakeTimers({ toFake: ['Date'] });
  const waits = [];
  const emit = ({ type, until }) => {
    if (type !== 'wait_started') return;
    waits.push((Date.parse(until) - Date.now()) / 1000);
    vi.setSystemTime(until);
  };
  const session = { folder: folder(), record: { epoch: 0, flags: {} }, emit };
  const call = { step: 'loop', agent: 'maker', attempt: 1, occasion: 'earlier', incidents: [] };
  const store = new CallStore(session.folder);
  if (hasAnswered) store.finish({ ...call, outcome: { kind: 'reply', text: 'Done.' } });
  const dispatch = async () => ({ ...call, outcome: { kind: 'passing', message: 'Overloaded.' } });
  const caller = new Caller(session, {}, { store, policy: { maxWaitMs }, dispatch }, {}, { fallback: [] });
  const asked = caller.ask({ step: 'loop', agent: 'maker', turn: 1, prompt: 'Go on.', hasAlternative });
  await expect(asked).rejects.toThrow(AgentFailed);
  return waits;
}

describe('an outage', () => {
  const SHORT = [1, 2, 4, 8, 16, 32];

  it('is sat out for nearly two hours', async () => {
    expect(await waitsOf({})).toEqual([...SHORT, 64, 128, 256, 512, ...Array(6).fill(900)]);
  });

  it('is sat out no longer than --max-wait', async () => {
    expect(await waitsOf({ maxWaitMs: 300_000 })).toEqual([...SHORT, 64, 128]);
  });

  it.each([
    ['an agent that has never answered', { hasAnswered: false }],
    ['a reviewer for whom the builder can stand in', { hasAlternative: true }],
  ])('gets only a minute, with %s', async (_, situation) => {
    expect(await waitsOf(situation)).toEqual(SHORT);
  });
});
