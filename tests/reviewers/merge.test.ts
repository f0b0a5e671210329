import { describe, expect, it } from 'vitest';
import { reviewReply } from '../../src/agents/replies/index.ts';
import { mergeRound } from '../../src/reviewers/merge.ts';
import { freePath } from '../../src/reviewers/try-test-file.ts';

const raised = (title, file = null, line = null, severity = 'CRITICAL') => ({ severity, title, file, line });

function round(earlier, said, absent = []) {
  const reviews = Object.entries(said).map(([reviewer, findings]) => ({
    reviewer,
    reply: reviewReply.parse({ findings }),
  }));
  return mergeRound(earlier, { reviews, absences: absent.map((reviewer) => ({ reviewer })) }, 'maker');
}

describe('two reviewers', () => {
  it.each([
    [raised('Crashes on empty input'), raised('crashes on EMPTY input.')],
    [raised('Crashes on empty input', 'src/a.js', 4), raised('Empty input throws', './src/a.js', 5)],
    [raised('Crashes on empty input', 'src/a.js'), raised('Crashes on an empty input', '/home/me/app/src/a.js')],
  ])('make one finding of %j and %j', (first, second) => {
    expect(round([], { a: [first], b: [second] })).toMatchObject([{ id: 'F1', sources: ['a', 'b'] }]);
  });

  it.each([
    [raised('No validation', 'src/a.js'), raised('No validation', 'src/data.js')],
    [raised('Crashes on empty input', 'src/a.js', 4), raised('Leaks the file handle', 'src/a.js', 4)],
    [raised('Wrong result for zero', 'src/a.js', 4), raised('Wrong result for text', 'src/a.js', 40)],
  ])('keep %j and %j apart', (first, second) => {
    expect(round([], { a: [first], b: [second] })).toHaveLength(2);
  });

  it("keep the graver severity, and each one's words", () => {
    const mild = { ...raised('Crashes on empty input', 'a.js', 4, 'INFO'), detail: 'Try "".' };
    const [finding] = round([], { a: [mild], b: [{ ...raised('Empty input throws', 'a.js', 4), detail: 'Try [].' }] });
    expect(finding).toMatchObject({ severity: 'CRITICAL', detail: expect.stringMatching(/"".*input throws.*\[]/s) });
  });
});

describe('a later round', () => {
  const answered = (action) =>
    round([], { critic: [raised('Overflows')] }).map((finding) => ({
      ...finding,
      decision: { finding: 'F1', action, reason: 'Because.' },
    }));

  it.each([
    ['its reviewer drops it', 'dismissed', { critic: [] }, [], 'closed'],
    ['its reviewer repeats it', 'fixed', { critic: [raised('F1: Overflows')] }, [], 'open'],
    ['only another reviewer is heard', 'fixed', { sceptic: [] }, ['critic'], 'open'],
    ['the builder stands in to check a fix', 'fixed', { maker: [] }, ['critic'], 'closed'],
    ['the builder stands in after its own dismissal', 'dismissed', { maker: [] }, ['critic'], 'open'],
    [
      'that stand-in plays it down',
      'dismissed',
      { maker: [raised('Overflows', null, null, 'INFO')] },
      ['critic'],
      'open',
    ],
  ])('where %s', (_, action, said, absent, status) => {
    expect(round(answered(action), said, absent)).toMatchObject([{ status, severity: 'CRITICAL' }]);
  });
});

it.each([
  ['test/a.test.js', 'test/a_2.test.js'],
  ['pkg/a_test.go', 'pkg/a_2_test.go'],
  ['tests/test_a.py', 'tests/test_a_2.py'],
  ['spec/a_spec.rb', 'spec/a_2_spec.rb'],
  ['tests/a', 'tests/a_2'],
])('a second %s becomes %s, which its runner still finds', (path, free) => {
  expect(freePath(path, [{ path, content: '' }])).toBe(free);
});
