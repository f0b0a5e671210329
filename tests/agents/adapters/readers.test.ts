import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { ClaudeReader } from '../../../src/agents/adapters/claude/reader.ts';
import { CodexReader } from '../../../src/agents/adapters/codex/reader.ts';
import { GeminiReader } from '../../../src/agents/adapters/gemini/reader.ts';
import { recording } from './stand-in.ts';

const SEEDED = { seed: 7, numRuns: 300 };

const CASES = [
  {
    cli: 'claude',
    Reader: ClaudeReader,
    samples: ['builder', '401-default-retries', 'schema-ok'],
    saying: (text) => [{ type: 'result', subtype: 'success', is_error: false, result: text }],
  },
  {
    cli: 'codex',
    Reader: CodexReader,
    samples: ['builder', 'usage-limit', 'sandbox-unavailable'],
    saying: (text) => [{ type: 'item.completed', item: { type: 'agent_message', text } }, { type: 'turn.completed' }],
  },
  {
    cli: 'gemini',
    Reader: GeminiReader,
    samples: ['builder-build-files', 'quota-reset', 'loop-detected'],
    saying: (text) => [
      ...[text.slice(0, 3), text.slice(3)].map((content) => ({ type: 'message', role: 'assistant', content })),
      { type: 'result', status: 'success' },
    ],
  },
];

const eventsOf = (cli, name) =>
  recording(cli, name)
    .stdout.trim()
    .split('\n')
    .map((line) => JSON.parse(line));

/** The same shape, with any part of it swapped for any JSON. */
function damaged(value) {
  const nested = typeof value === 'object' && value !== null;
  const fields = () =>
    fc.record(Object.fromEntries(Object.entries(value).map(([key, field]) => [key, damaged(field)])));
  const intact = Array.isArray(value) ? fc.tuple(...value.map(damaged)) : nested ? fields() : fc.constant(value);
  const garbage = fc.oneof(
    fc.jsonValue({ maxDepth: 1 }),
    fc.constantFrom({ toString: 1 }, '__proto__', '\x1b[2J\n', 1e308),
  );
  return fc.oneof({ weight: 6, arbitrary: intact }, { weight: 1, arbitrary: garbage });
}

describe.each(CASES)('the reader of $cli', ({ cli, Reader, samples, saying }) => {
  const read = (events) => {
    const activity = [];
    const reader = new Reader({ access: 'write', workspace: '/project', onActivity: (text) => activity.push(text) });
    for (const event of events) reader.read(event);
    return { reader, activity };
  };

  it('gives well-formed answers for damaged events in any order', () => {
    const event = fc.oneof(...samples.flatMap((name) => eventsOf(cli, name)).map(damaged)).map(Object);
    const property = fc.property(
      fc.array(event, { maxLength: 8 }),
      fc.constantFrom(0, 1, 173, null),
      (events, exitCode) => {
        const { reader, activity } = read(events);
        const conclusion = reader.conclude(exitCode);
        if (conclusion) expect(conclusion.text ?? conclusion.fault.message).toBeTypeOf('string');
        if (reader.isOver()) expect(conclusion).toBeDefined();
        for (const count of Object.values(reader.usage() ?? {}))
          expect(Number.isFinite(count ?? 0) && count >= 0).toBe(true);
        for (const line of activity) expect(line).toMatch(/^\P{Cc}{0,100}$/u);
      },
    );
    fc.assert(property, SEEDED);
  });

  it('gives the final message alone, whatever it says', () => {
    const work = eventsOf(cli, samples[0]).slice(0, -2);
    const prose = fc.oneof(
      fc.string({ unit: 'binary' }),
      fc.constantFrom("You've hit your usage limit.", 'Not logged in'),
    );
    const property = fc.property(prose, (text) => read([...work, ...saying(text)]).reader.conclude(0).text === text);
    fc.assert(property, SEEDED);
  });

  it('gives no reply for a stream that stops early', () => {
    const events = eventsOf(cli, samples[0]);
    for (const length of events.keys()) expect(read(events.slice(0, length)).reader.conclude(0)).toBeUndefined();
  });

  it('says what the agent is doing', () => {
    const expected = { claude: 'Edit a.txt', codex: '$ echo hi > b.txt; cat README.md', gemini: 'Write tsconfig.json' };
    expect(read(eventsOf(cli, samples[0])).activity).toContain(expected[cli]);
  });
});
