import fc from 'fast-check';
import { expect, it } from 'vitest';
import { REPLY_SCHEMAS } from '../../src/agents/replies/index.ts';
import { readReply } from '../../src/agents/replies/read.ts';

const SEEDED = { seed: 5, numRuns: 300 };
const TRAPS = ['{', '}', '"', '\\', '\\"', '{"', '```', '```json\n', '\n', '{"a":1}', '{"findings":[]}', '{ "x": '];

const text = fc
  .array(fc.oneof(fc.constantFrom(...TRAPS), fc.string({ unit: 'binary', maxLength: 4 })), { maxLength: 6 })
  .map((pieces) => pieces.join(''));
const finding = fc.record({
  severity: fc.constantFrom('CRITICAL', 'WARNING', 'INFO'),
  title: text.map((title) => `T${title}`),
  detail: text,
  file: fc.option(text),
  line: fc.option(fc.nat()),
});
const review = fc.record({
  summary: text,
  findings: fc.array(finding, { maxLength: 3 }),
  questions: fc.constant([]),
  probes: fc.array(fc.record({ path: text, content: text, finding: fc.option(text) }), { maxLength: 1 }),
});
const asJson = (replies) =>
  fc.tuple(replies, fc.constantFrom(0, 2)).map(([reply, indent]) => JSON.stringify(reply, null, indent));

/** Bare or fenced, with prose on both sides. */
const wrapped = (replies) =>
  fc
    .record({ json: asJson(replies), before: text, after: text, fence: fc.constantFrom('', '```') })
    .map(({ json, before, after, fence }) => ({
      json,
      said: `${before}\nMy reply:\n${fence && `${fence}json`}\n${json}\n${fence}\n${after}`,
    }));

it('finds a review whatever is said around it or in it', () => {
  const property = fc.property(wrapped(review), ({ json, said }) => {
    expect(readReply('review-section', said)).toEqual({ reply: JSON.parse(json) });
  });
  fc.assert(property, SEEDED);
});

it('never takes a builder who gave up for one who is done', () => {
  const reply = fc.record({ status: fc.constantFrom('blocked', 'dispute'), summary: text });
  const property = fc.property(wrapped(reply), ({ json, said }) => {
    expect(readReply('green', said).reply).toMatchObject(JSON.parse(json));
  });
  fc.assert(property, SEEDED);
});

it('takes no review that was cut short, even beside an example of a clean one', () => {
  const example = fc.constantFrom('', 'A clean review would be {"findings":[]}, but mine is:\n');
  const property = fc.property(example, asJson(review), fc.nat(), (before, json, cut) => {
    const said = before + json.slice(0, 40 + (cut % (json.length - 40)));
    expect(readReply('review-section', said)).toHaveProperty('problem');
  });
  fc.assert(property, SEEDED);
});

it('gives a reply or a problem for any text, in every step', () => {
  const steps = fc.constantFrom(...Object.keys(REPLY_SCHEMAS));
  const keys = fc.constantFrom('status', 'summary', 'findings', 'sections', 'units', 'decision');
  const objects = fc.dictionary(keys, fc.oneof(fc.jsonValue({ maxDepth: 2 }), fc.constant({ toString: 1 })));
  const property = fc.property(steps, fc.oneof(text, asJson(objects)), (step, said) => {
    const read = readReply(step, said);
    expect('reply' in read ? REPLY_SCHEMAS[step].safeParse(read.reply).success : read.problem.length > 0).toBe(true);
  });
  fc.assert(property, SEEDED);
});

it.each([
  [12, 12],
  ['12', 12],
  ['12-15', 12],
  ['n/a', null],
  [undefined, null],
])("takes a finding's line %j as %j", (line, expected) => {
  const { findings } = REPLY_SCHEMAS['review-section'].parse({ findings: [{ severity: 'INFO', title: 'T', line }] });
  expect(findings[0].line).toBe(expected);
});
