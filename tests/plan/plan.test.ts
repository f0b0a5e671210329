import { describe, expect, it } from 'vitest';
import { comparePlans } from '../../src/plan/difference.ts';
import { revisePlan } from '../../src/plan/plan.ts';

const section = (expected) => ({
  name: 'bytes',
  kind: 'feature',
  scope: 'Formats a count of bytes',
  depends_on: [],
  files: [],
  requirements: [],
  acceptance: [],
  contracts: [{ name: 'refuses a word', input: 'many', expected }],
});

function revise(from, to) {
  const before = { overview: '', test_command: null, setup_command: null, requirements: [], sections: [section(from)] };
  const revision = { sections: [section(to)], remove: [], requirements: [], overview: null, test_command: null };
  const after = revisePlan(before, revision);
  return { expected: after.sections[0].contracts[0].expected, changed: comparePlans(before, after).changed };
}

describe('a revised contract', () => {
  it.each(['Error: want a number', 'ERROR:want a number'])('is no change where it repeats a failure as %j', (to) => {
    expect(revise('error: want a number', to)).toEqual({ expected: 'error: want a number', changed: [] });
  });

  it.each(['error: want a number', 'Error: want a number'])('keeps the capital of a new text, after %j', (from) => {
    expect(revise(from, 'Error: want digits')).toEqual({ expected: 'Error: want digits', changed: ['bytes'] });
  });
});
