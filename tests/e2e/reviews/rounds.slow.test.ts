import { describe, expect, it } from 'vitest';
import { expectExit } from '../../support/product.ts';
import { clean, decides, double, finding, MINUTES, review, reviewed, writes } from './support.ts';

const critical = review([finding('CRITICAL', 'Overflows')]);
const reviewersOf = ({ tier, reviewers }) => `${tier}: ${reviewers.join(' ')}`;

describe('the panel', () => {
  it.each([
    ['a crash', { exit: 1 }],
    ['silence', { text: '' }],
    ['a reply with no findings in it', { reply: { summary: 'Looks good to me.' } }],
  ])('retries %s, then has the builder stand in, and lowers the tier', async (_, failure) => {
    const demo = reviewed({ 'review-section@critic': failure });
    expectExit(await demo.run(), 0);
    expect(demo.calls('review-section').filter(({ agent }) => agent === 'critic').length).toBeGreaterThan(1);
    expect(demo.rounds().map(reviewersOf)).toEqual(['partial: sceptic maker']);
    expect(demo.rounds('review-final').map(reviewersOf)).toEqual(['adversarial: critic sceptic']);
    expect(demo.git('log', '-1')).toContain('Ralph-Reviewed-By: sceptic, maker');
    expect(demo.read(`${MINUTES}/review-1.md`)).toMatch(/Gave no review\s+- critic/);
  });

  it('approves nothing where nobody answers, and asks again on resume', async () => {
    const demo = reviewed({ 'review-section': { text: 'LGTM' } });
    expect(expectExit(await demo.run(), 1).stderr).toContain('nothing is approved');
    expect(demo.commits()).toEqual([]);
    demo.setScript({});
    expectExit(await demo.cli('resume'), 0);
    expect(demo.calls('green')).toHaveLength(1);
  });

  it("undoes and reports a reviewer's changes", async () => {
    const files = { ...writes('n + n').files, 'notes.txt': 'mine\n' };
    const demo = reviewed({ 'review-section@critic': { files } }, { reviewers: ['critic'] });
    expect(expectExit(await demo.run(), 0).stderr).toMatch(/warning: .*critic.*notes\.txt, src\/double\.js/);
    expect(demo.rounds().map(reviewersOf)).toEqual(['partial: critic maker']);
    expect(demo.git('show', `HEAD:${double.source}`)).toContain('n * 2');
    expect(demo.has('notes.txt')).toBe(false);
  });
});

describe('a finding', () => {
  it('is repaired through every gate, and checked in a later round', async () => {
    const repairs = [
      writes('n * 3'),
      writes('n * 2 /* TODO: big numbers */'),
      decides('fixed', 'Adds now.', writes('n + n')),
    ];
    const demo = reviewed({ 'review-section@critic': [critical, clean], repair: repairs });
    expectExit(await demo.run(), 0);
    const verdicts = demo.events('gates_judged').filter(({ step }) => step === 'repair');
    expect(verdicts.map(({ findings }) => findings[0]?.gate)).toEqual(['green', 'stubs', undefined]);
    expect(demo.calls('review-section').at(-1).prompt).toMatch(/check the fixes.*Overflows.*Adds now\./s);
    expect(demo.fates()).toEqual(['fixed']);
    expect(demo.git('show', `HEAD:${double.source}`)).toContain('n + n');
  });

  it('closes on a dismissal only when its reviewer drops it', async () => {
    const demo = reviewed({
      'review-section@critic': [critical, clean],
      repair: decides('dismissed', 'Floats do not.'),
    });
    expectExit(await demo.run(), 0);
    expect(demo.calls('review-section').at(-1).prompt).toContain('Floats do not.');
    expect(demo.fates()).toEqual(['dismissed']);
  });

  it('stays open as disputed, and the loop ends when the builder only repeats itself', async () => {
    const demo = reviewed({ 'review-section@critic': critical, repair: decides('dismissed', 'Floats do not.') });
    const { stdout } = expectExit(await demo.run('--max-section-review-iterations', '9'), 1);
    expect([demo.rounds().length, demo.calls('repair').length]).toEqual([2, 2]);
    expect(stdout).toContain('Overflows; open, disputed');
    expect(demo.commits()).toEqual([]);
  });

  it('is committed over only when a person overrules it', async () => {
    const demo = reviewed({ 'review-section@critic': critical });
    expectExit(await demo.cli('spec.md'), 3);
    expect(demo.commits()).toEqual([]);
    demo.answer('overrule');
    expect(expectExit(await demo.cli('resume'), 0).stdout).toContain('Overflows; overruled by the user');
    expect(demo.commits()).toEqual(['feat(section-01): double']);
  });

  it('goes to the user where the builder asks, and back to the builder with the answer', async () => {
    const repair = [decides('ask', 'Throw or saturate?'), decides('fixed', 'Saturates.', writes('2 * n'))];
    const demo = reviewed({ 'review-section@critic': [critical, clean], repair });
    expect(expectExit(await demo.cli('spec.md'), 3).stderr).toContain('Throw or saturate?');
    demo.answer('Saturate.');
    expectExit(await demo.cli('resume'), 0);
    expect(demo.calls('repair')[1].prompt).toContain('The user answered: Saturate.');
    expect(demo.fates()).toEqual(['fixed']);
  });

  it('is logged as an open WARNING, and a repair that breaks the work is left out', async () => {
    const demo = reviewed({ 'review-section@critic': review([finding('WARNING', 'Slow')]), repair: writes('n * 3') });
    expect(expectExit(await demo.run('--max-tdd-iterations', '1'), 0).stderr).toMatch(/open finding: F1 \[WARNING]/);
    expect(demo.git('show', `HEAD:${double.source}`)).toContain('n * 2');
    expect(demo.read('.planning/reviews/final/unresolved.md')).toContain('Slow');
    expect(demo.calls('review-final')[0].prompt).toContain('section-01-double: Slow');
  });
});

describe("a reviewer's question", () => {
  it('goes to the user, and the answer to a repair', async () => {
    const asks = review([], [], { questions: [{ question: 'May n be text?', options: ['No', 'Yes'] }] });
    const demo = reviewed({ 'review-section': asks, repair: writes('Number(n) * 2') });
    expectExit(await demo.cli('spec.md'), 3);
    demo.answer('2');
    expectExit(await demo.cli('resume'), 0);
    expect(demo.calls('repair')[0].prompt).toMatch(/The user answered: Yes.*No finding is open/s);
    expect(demo.git('show', `HEAD:${double.source}`)).toContain('Number(n)');
  });
});
