import { describe, expect, it } from 'vitest';
import { describeEvent } from '../../src/ui/log-line.ts';
import { listConcerns } from '../../src/ui/report/concerns.ts';

describe('a requirement that the planner assumed', () => {
  const answer =
    'Names may contain any Unicode letters, so José is valid. In ties, accented letters sort with their base.';
  const topicsWith = (text) => {
    const record = { openQuestions: [], decisions: [{ question: 'Which letters?', answer, assumed: true }] };
    const work = { sections: [], findings: [], outcomes: [], commits: [], concerns: { planned: [{ text }] } };
    return listConcerns({ record, work, commits: [], notes: [], events: [] }).map(({ topic }) => topic);
  };

  it('is counted once if it only repeats an assumed answer', () => {
    expect(topicsWith('Names may contain any Unicode letters; accented letters sort with their base')).toEqual([
      'assumed',
    ]);
  });

  it.each([
    'Names may contain digits',
    'Names may contain any Unicode letters; in ties, accented letters never sort with their base',
  ])('is listed as well if it says something else: %s', (text) => {
    expect(topicsWith(text)).toEqual(['assumed', 'planned']);
  });
});

it('tells scenarios from probes in the log', () => {
  const lineBy = (reviewer) => describeEvent({ type: 'probe_judged', path: 'a.test.js', reviewer, verdict: 'passed' });
  expect(lineBy('examiner')).toBe('scenario a.test.js: passed');
  expect(lineBy('codex')).toBe('probe a.test.js by codex: passed');
});
