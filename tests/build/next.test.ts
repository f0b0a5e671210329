import { describe, expect, it } from 'vitest';
import { next, tryAgain } from '../../src/build/next.ts';
import { questionFor } from '../../src/build/questions.ts';
import { newBuild } from '../../src/build/state.ts';
import { newReview } from '../../src/reviewers/loop.ts';

const rules = {
  job: { label: 'one', kind: 'feature', reviewStep: 'review-section' },
  team: { builder: 'maker' },
  limits: { tries: 4, review: { maxRounds: 2, thorough: true } },
  settledQuestions: ['Settled?'],
};
const TEST = { name: 'doubles', suites: [], file: 'test/a.test.js' };
const FAILING = { gate: 'green', rule: 'failing', message: 'It fails.', remedy: 'Fix it.', certain: true };
const CRITICAL = { severity: 'CRITICAL', title: 'Zero is mishandled', detail: '', file: null, line: null };

const reply = (tree, fields = {}, isPlainText = false) => ({
  kind: 'replied',
  tree,
  answer: {
    reply: { status: 'done', summary: '', test: null, covers: [], decisions: [], ...fields },
    incidents: [],
    isPlainText,
  },
});
const refused = (tree) => ({ kind: 'refused', tree, findings: [FAILING] });
const redPassed = (tree, isUnshelved = false) => ({
  kind: 'red-passed',
  tree,
  frozen: tree,
  proofs: [],
  red: [TEST],
  redFindings: {},
  isUnshelved,
});
const passed = (tree) => ({ kind: 'green-passed', accepted: { tree }, frozen: 'red', proofs: [], red: [TEST] });
const answered = (answer) => ({ kind: 'answered', answer });
const reviewed = (fields = {}) => ({
  kind: 'reviewed',
  panel: {
    reviews: [{ reviewer: 'critic', reply: { findings: [], questions: [], probes: [], ...fields } }],
    absences: [],
  },
});
const probed = (state) => ({
  kind: 'probed',
  findings: state.review.findings,
  kept: [],
  tree: state.tree,
  frozen: state.frozen,
});
const ruling = (upheld) => ({ test: 'doubles', claim: '', judge: 'critic', upheld, reason: 'So says the spec.' });

function deepFreeze(value) {
  for (const child of Object.values(value)) if (child && typeof child === 'object') deepFreeze(child);
  return Object.freeze(value);
}

/** Each state is frozen and goes through JSON, so `next` can neither change its input nor lean on anything else. */
function after(start, ...observations) {
  return observations.reduce((before, seen) => {
    const state = deepFreeze(JSON.parse(JSON.stringify(before)));
    return next(state, typeof seen === 'function' ? seen(state) : seen, rules);
  }, start);
}

const start = { ...newBuild('feature', 'commit', 'base'), review: newReview() };
const inGreen = after(start, reply('red'), redPassed('red'));
const inReview = after(inGreen, reply('green'), passed('green'));
const inRepair = after(inReview, reviewed({ findings: [CRITICAL] }), probed);

describe('next', () => {
  it('goes from red through green and review to a built tree', () => {
    expect([start, inGreen, inReview].map(({ stage }) => stage)).toEqual([
      { kind: 'write', step: 'red' },
      { kind: 'write', step: 'green' },
      { kind: 'review' },
    ]);
    expect(after(inReview, reviewed(), probed)).toMatchObject({
      stage: { kind: 'built' },
      tree: 'green',
      isApproved: true,
    });
  });

  it('never takes the builder at its word', () => {
    expect(after(inGreen, reply('green')).stage).toMatchObject({ kind: 'check', step: 'green' });
    expect(() => after(inGreen, passed('green'))).toThrow('cannot see "green-passed" in its write stage');
  });

  it.each([
    [['a', 'b', 'c', 'd'], '4 tries did not pass'],
    [['a', 'a', 'a'], 'the same way three times'],
  ])('asks after the trees %s were refused', (trees, reason) => {
    const tries = trees.flatMap((tree) => [reply(tree), refused(tree)]);
    expect(questionFor(after(inGreen, ...tries.slice(0, -2)), rules)).toBeUndefined();
    const spent = after(inGreen, ...tries);
    expect(questionFor(spent, rules)).toMatchObject({ kind: 'out-of-tries', reason: expect.stringContaining(reason) });
    expect(questionFor(after(spent, answered('more')), rules)).toBeUndefined();
    const gaveUp = after(spent, answered('skip'));
    expect(gaveUp.stage).toMatchObject({ kind: 'gave-up', reason: expect.stringContaining('It fails.') });
    expect(tryAgain(gaveUp)).toMatchObject({ stage: { kind: 'write', step: 'green' }, tries: 0 });
  });

  it.each([
    ['says so', reply('half', { status: 'blocked', summary: 'No key.' })],
    ['only asks a question', reply('red', { summary: 'Which key?' }, true)],
  ])('is blocked where the builder %s', (_, seen) => {
    const blocked = after(inGreen, seen);
    expect(questionFor(blocked, rules)).toMatchObject({ kind: 'blocked', key: 'blocked/one/2' });
    expect(after(blocked, answered('more')).stage).toEqual({ kind: 'write', step: 'green' });
  });

  it('shelves the code while a wrong test is written again', () => {
    const disputed = after(inGreen, reply('code', { status: 'dispute' }));
    expect(disputed.stage).toMatchObject({ kind: 'dispute', test: 'doubles' });
    const inRed = after(disputed, { kind: 'test-wrong', dispute: ruling(true), code: 'code', tests: 'red' });
    expect(inRed).toMatchObject({ stage: { step: 'red' }, tree: 'red', shelved: { tree: 'code', step: 'green' } });
    expect(after(inRed, reply('red2'), redPassed('both', true))).toMatchObject({
      stage: { step: 'green' },
      shelved: undefined,
    });
  });

  it('hears a dispute once', () => {
    const dispute = reply('code', { status: 'dispute', test: 'doubles' });
    const again = after(inGreen, dispute, { kind: 'test-stands', dispute: ruling(false) }, dispute);
    expect(again).toMatchObject({
      stage: { kind: 'write' },
      lastFailure: { evidence: expect.stringContaining('was not heard') },
    });
  });

  it('asks only the questions that are not settled, and repairs after a new answer', () => {
    const asking = after(inReview, reviewed({ questions: [{ question: 'Settled?' }, { question: 'New?' }] }), probed);
    expect(questionFor(asking, rules).questions).toEqual([{ question: 'New?' }]);
    expect(after(asking, answered('answered')).stage).toEqual({ kind: 'write', step: 'repair' });
    expect(after(asking, answered('assumed')).stage).toEqual({ kind: 'built' });
  });

  it('builds nothing with a critical finding open, unless a person overrules it', () => {
    const stuck = after(inRepair, reply('fixed'), passed('fixed'), reviewed({ findings: [CRITICAL] }), probed);
    expect(stuck.stage).toEqual({ kind: 'critical' });
    expect(after(stuck, answered('skip')).stage).toMatchObject({ kind: 'gave-up', cause: 'review' });
    expect(after(stuck, answered('more'))).toMatchObject({ stage: { step: 'repair' }, repair: { id: 2 } });
    expect(after(stuck, answered('overrule'))).toMatchObject({
      stage: { kind: 'built' },
      review: { findings: [{ status: 'overruled' }] },
    });
  });

  it('falls back to the last accepted tree after a repair that never passed', () => {
    const tries = ['a', 'b', 'c', 'd'].flatMap((tree) => [reply(tree), refused(tree)]);
    const overruled = after(inRepair, ...tries, answered('skip'), answered('overrule'));
    expect(overruled.stage).toEqual({ kind: 'fall-back' });
    const fellBack = { kind: 'fell-back', tree: 'green', frozen: 'red', probes: [] };
    expect(after(overruled, fellBack)).toMatchObject({ stage: { kind: 'built' }, tree: 'green' });
    const rebased = { ...overruled, accepted: { tree: 'green', isStale: true } };
    expect(after(rebased, fellBack).stage.kind).toBe('check');
  });
});
