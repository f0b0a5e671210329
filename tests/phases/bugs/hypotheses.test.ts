import { describe, expect, it } from 'vitest';
import { DIAGNOSIS_REPLIES } from '../../../src/agents/replies/diagnosis.ts';
import { parseHypotheses, renderHypotheses } from '../../../src/phases/bugs/diagnose/hypotheses-file.ts';
import { describeStatus, rankHypotheses } from '../../../src/phases/bugs/diagnose/hypothesis.ts';

const cause = (title, more = {}) => ({
  title,
  test: { path: `test/${title}.test.js`, content: `check('${title}');\n` },
  ...more,
});
const odd = (title) => cause(title, { unobvious: true, evidence_against: ['Unlikely'] });

function rank(said, most = 9) {
  const reviews = Object.entries(said).map(([reviewer, hypotheses]) => ({
    reviewer,
    reply: DIAGNOSIS_REPLIES.hypothesize.parse({ hypotheses }),
  }));
  return rankHypotheses(reviews, [], most).kept;
}

describe('ranking', () => {
  const said = {
    a: [cause('first'), cause('proven', { evidence_for: ['Seen'] }), cause('shared'), odd('clock')],
    b: [cause('second'), odd('locale'), cause('shared')],
  };

  it("goes by agreement, then evidence, then the reviewers' own order", () => {
    expect(rank(said).map(({ title }) => title)).toEqual(['shared', 'proven', 'first', 'second', 'locale', 'clock']);
  });

  it('keeps a cause that came without a test', () => {
    const kept = rank({ a: [cause('first'), { title: 'untested' }, odd('clock')] });
    expect(kept.map(({ tests }) => tests.length)).toEqual([1, 0, 1]);
  });

  it('says who saw a cause only where several reviewers were heard', () => {
    expect(describeStatus(rank(said)[1])).toBe('not tested yet; seen only by a');
    expect(describeStatus(rank({ a: said.a })[1])).toBe('not tested yet');
  });

  it('holds a place for an unobvious cause, where there is room', () => {
    expect(rank(said, 3).map(({ title }) => title)).toEqual(['shared', 'proven', 'locale']);
    expect(rank(said, 2).map(({ title }) => title)).toEqual(['shared', 'proven']);
  });
});

describe('the list as a file', () => {
  const awkward = cause('markdown', {
    explanation: 'See:\n## Not a cause\n```js\nunclosed',
    test: { path: 'test/a_b_.test.js', content: '\tconst text = `\n```\n## H9: no\nStatus: none\n`;\n' },
  });
  const known = rank({ a: [awkward, cause('plain'), odd('clock')] }).map((one) => ({
    ...one,
    verdict: { kind: 'eliminated' },
  }));
  const text = renderHypotheses(known);

  it('reads back as it was written', () => {
    expect(parseHypotheses(text, known)).toEqual(known);
    expect(parseHypotheses(text.replace('## H1', '##\u00a0H1'), known)).toEqual(known);
  });

  it('loses a verdict only with a change to the test', () => {
    const edited = parseHypotheses(
      text.replace("check('plain')", 'check(2)').replace('H3: clock', 'H3: the clock'),
      known,
    );
    expect(edited.map(({ verdict }) => verdict?.kind)).toEqual(['eliminated', undefined, 'eliminated']);
    expect(edited[1].tests).toEqual([{ path: 'test/plain.test.js', content: 'check(2);\n' }]);
  });

  it('numbers what a person adds, even as a copy of another', () => {
    const added = parseHypotheses(
      `${text}\n## H1: Mine\n\n#### test \`test/mine.js\`\n~~~\nmine();\n~~~\n\n## Test data leaks\n`,
      known,
    );
    expect(added.slice(3)).toEqual([
      { id: 'H4', title: 'Mine', sources: [], notes: '', tests: [{ path: 'test/mine.js', content: 'mine();\n' }] },
      { id: 'H5', title: 'Test data leaks', sources: [], notes: '', tests: [] },
    ]);
  });

  it.each([
    ['##A\n\n```\nx\n```\n\n## B\n', 'line 3: this test belongs to no cause'],
    ['# Hypotheses\n', 'it lists no cause'],
    ['## A\n\n### Test:\n\n```\nx\n```\n', 'line 3: the test has no path'],
  ])('names the fault in %j', (broken, message) => {
    expect(() => parseHypotheses(broken, known)).toThrow(message);
  });
});
