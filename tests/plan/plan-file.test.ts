import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { parsePlan } from '../../src/plan/parse.ts';
import { renderPlan } from '../../src/plan/render.ts';
import { decodeText } from '../../src/system/decode.ts';

const TRAPS = [
  ...[
    '\n',
    '\n\n',
    ' ',
    '    ',
    '\t',
    '```',
    '~~~',
    '```yaml\n',
    '```verbatim\n',
    '## Section 9: evil\n',
    '## Overview\n',
  ],
  ...['### Test contracts\n', '# ', '- ', '> ', '---', '===', '<!--', '<script>', '[a]: b', ': ', ' #', '"', "'", '\\'],
  ...[
    '{{name}}',
    '$&',
    'error: ',
    'null',
    '007',
    'é',
    '日本',
    'word',
    'input: 1',
    '|',
    '*a',
    '\u2028',
    '\u001b[31m',
    '\0',
  ],
];
const text = fc
  .array(fc.oneof(fc.constantFrom(...TRAPS), fc.string({ maxLength: 4 })), { maxLength: 8 })
  .map((parts) => parts.join(''));
const prose = text.map((value) => value.replaceAll('\0', '').trim());
const texts = fc.array(text, { maxLength: 3 });
const name = fc.stringMatching(/^[a-z0-9]{1,5}(-[a-z0-9]{1,5})?$/);
const plain = (fields) => fc.record(fields, { noNullPrototype: true });

const plans = plain({
  overview: prose,
  test_command: fc.option(text.filter(Boolean)),
  setup_command: fc.option(text.filter(Boolean)),
  requirements: fc.uniqueArray(plain({ id: text, text }), { selector: ({ id }) => id, maxLength: 3 }),
  sections: fc.array(
    plain({
      name,
      kind: fc.constantFrom('feature', 'chore'),
      scope: prose,
      depends_on: fc.array(name, { maxLength: 2 }),
      files: texts,
      requirements: texts,
      acceptance: texts,
      contracts: fc.uniqueArray(plain({ name: text, input: text, expected: text }), {
        selector: (c) => c.name,
        maxLength: 3,
      }),
    }),
    { maxLength: 3 },
  ),
});

describe('the plan file', () => {
  it('reads back as the plan that was written, whatever the texts hold', () => {
    const roundTrip = (plan) => {
      expect(parsePlan(decodeText(Buffer.from(renderPlan(plan))) ?? '')).toEqual(plan);
    };
    fc.assert(fc.property(plans, roundTrip), { seed: 1, numRuns: Number(process.env.VITEST_RUNS ?? 300) });
  });

  it('reads sections written by hand, each following the one before', () => {
    const plan = parsePlan(`# Shop

A small shop.

## Section 1: Project Setup

Make the project.

## Section 2: Add Item

Adds an item.

\`\`\`yaml
adds_item: {input: [1, 2], expected_output: 007}
refuses_empty:
  input: ""
  expected_error: empty
\`\`\`
`);
    expect(plan.overview).toBe('A small shop.');
    expect(plan.sections).toMatchObject([
      { name: 'project-setup', kind: 'chore', depends_on: [] },
      {
        name: 'add-item',
        kind: 'feature',
        scope: 'Adds an item.',
        depends_on: ['project-setup'],
        contracts: [
          { name: 'adds_item', input: '[1, 2]', expected: '007' },
          { name: 'refuses_empty', input: '', expected: 'error: empty' },
        ],
      },
    ]);
  });

  it('finds a section whose heading has a no-break space', () => {
    expect(parsePlan('## Section 1: a\n\n##\u00a0Section\u00a02: b\n').sections.map(({ name }) => name)).toEqual([
      'a',
      'b',
    ]);
  });

  it.each([
    ['### Details\n```yaml\nkind: feature\ndepends: [a]\n```', 'line 6: "depends" is not one of'],
    ['### Details\n```yaml\nkind: bug\n```', 'line 5: the kind is "bug"'],
    ['### Test contracts\n```yaml\na:\n  input: 1\n```', 'line 5: the contract "a" needs expected_output'],
    ['### Test contracts\n```yaml\na: [\n```', 'line 5: the YAML is not valid'],
    ['>'.repeat(101), 'line 3: it is nested more than 100 levels deep'],
  ])('names the line of a mistake in %j', (body, message) => {
    expect(() => parsePlan(`## Section 1: a\n\n${body}\n`)).toThrow(message);
  });
});
