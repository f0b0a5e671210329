import { describe, expect, it } from 'vitest';
import { expectExit, feature, planOf, project } from '../../support/product.ts';

const [double, triple] = [feature('double'), feature('triple', { factor: 3 })];
const units = (...names) => names.map((name) => ({ name, scope: `All about ${name}.` }));
const asks = (...questions) => ({ reply: { summary: 'Functions.', units: units('all'), questions } });
const question = (text) => ({ question: text, options: ['Integers', 'Any number'], assumption: 'Any number will do' });

describe('the interview', () => {
  it('with --auto takes the assumption and writes it down', async () => {
    const demo = project({ script: { decompose: asks(question('Which numbers?')) } });
    const { stdout } = expectExit(await demo.run(), 0);
    for (const text of [stdout, demo.read('.planning/angry-ralph-interview.md'), demo.calls('green')[0].prompt]) {
      expect(text).toMatch(/Which numbers\?[\s\S]*Any number will do/);
    }
    expect(demo.calls('decompose')).toHaveLength(1);
  });

  it('with no terminal waits in a file, from which resume takes the answers', async () => {
    const demo = project({
      script: { decompose: [asks(question('Which numbers?'), question('And results?')), asks()] },
    });
    const { stderr } = expectExit(await demo.cli('spec.md'), 3);
    expect(stderr).toMatch(/Which numbers\?[\s\S]*\.planning\/questions\.md/);
    expect((await demo.status()).state).toBe('waiting');

    const answer = (text) =>
      demo.write({
        '.planning/questions.md': demo.read('.planning/questions.md').replace(/^Answer: $/m, `Answer: ${text}`),
      });
    answer('1');
    expect(expectExit(await demo.cli('resume'), 3).stderr).not.toContain('Which numbers?');
    expect(demo.steps()).toEqual(['decompose']);
    answer('Whatever fits');
    expectExit(await demo.cli('resume'), 0);
    expect(demo.calls('plan')[0].prompt).toMatch(/answered: Integers[\s\S]*answered: Whatever fits/);
    expect(demo.has('.planning/questions.md')).toBe(false);
  });

  it('is bounded', async () => {
    const demo = project({
      script: { decompose: Array.from({ length: 9 }, (_, n) => asks(question(`Question ${n}?`))) },
    });
    let result = await demo.cli('architect', 'spec.md');
    while (result.code === 3) {
      demo.write({ '.planning/questions.md': `${demo.read('.planning/questions.md')}2\n` });
      result = await demo.cli('resume');
    }
    expectExit(result, 0);
    expect(demo.calls('decompose')).toHaveLength(5);
    expect(demo.read('.planning/angry-ralph-interview.md')).toMatch(/Question 4\?\s+Assumed/);
  });
});

describe('the plan', () => {
  it('is made unit by unit, each seeing the earlier names and ids', async () => {
    const later = feature('triple', { factor: 3, depends_on: ['double'] });
    const demo = project({
      script: {
        decompose: { reply: { summary: 'Two.', units: units('first', 'second') } },
        'plan:first': { reply: planOf([double], { spec: 'Spec one.', overview: 'Overview one.' }) },
        'plan:second': { reply: planOf([later], { spec: 'Spec two.', overview: 'Overview two.' }) },
      },
    });
    expectExit(await demo.cli('architect', 'spec.md'), 0);
    expect(demo.calls('plan')[1].prompt).toMatch(/- double: [\s\S]*R-double/);
    expect(demo.read('.planning/angry-ralph-spec.md')).toMatch(/Spec one\.\s+Spec two\./);
    expect(demo.read('.planning/angry-ralph-plan.md')).toMatch(/Overview one\.\s+Overview two\.[\s\S]*## Section 2: /);
    expect(['architect', 'review'].map((name) => demo.has(`.ralph-state/phases/${name}.done`))).toEqual([true, false]);
  });

  const withSection = (changes) => planOf([{ section: { ...double.section, ...changes } }], { requirements: [] });
  it.each([
    ['a duplicate name', planOf([double, double]), /double/],
    ['an unsafe name', withSection({ name: '../escape' }), /\.\.\/escape/],
    ['an unknown dependency', withSection({ depends_on: ['ghost'] }), /ghost/],
    ['a cycle', planOf([feature('a', { depends_on: ['b'] }), feature('b', { depends_on: ['a'] })]), /cycle|circle/],
    ['a feature with no contracts', withSection({ contracts: [] }), /no contract/],
    ['an uncovered requirement', planOf([double], { requirements: [{ id: 'R9', text: 'More.' }] }), /R9/],
  ])('goes back for %s', async (_, faulty, fault) => {
    const demo = project({ script: { plan: [{ reply: faulty }, { reply: planOf([double]) }] } });
    expectExit(await demo.cli('architect', 'spec.md'), 0);
    const [, told] = /was refused([\s\S]*)It was:/.exec(demo.calls('plan')[1].prompt);
    expect(told).toMatch(fault);
  });

  it('that stays faulty ends the run with exit 1, and resume tries anew', async () => {
    const demo = project({ script: { plan: { reply: withSection({ contracts: [] }) } } });
    expect(expectExit(await demo.run(), 1).stderr).toContain('No usable plan');
    expect(demo.has('.ralph-state/phases/architect.done')).toBe(false);
    demo.setScript({});
    expectExit(await demo.cli('resume'), 0);
  });

  it('is asked for again, with the error, when the reply does not fit', async () => {
    const fenced = `Here it is:\n\`\`\`json\n${JSON.stringify(planOf([double]))}\n\`\`\`\nGood luck.`;
    const demo = project({ script: { plan: [{ reply: { sections: [{ name: 'double' }] } }, { text: fenced }] } });
    expectExit(await demo.cli('architect', 'spec.md'), 0);
    expect(demo.calls('plan')[1].prompt).toMatch(/could not be used[\s\S]*sections\[0\]\.kind/);
  });

  it('is split as the file now stands, and a broken edit is refused with its place', async () => {
    const demo = project({ features: [double, triple] });
    expectExit(await demo.cli('architect', 'spec.md'), 0);
    const path = '.planning/angry-ralph-plan.md';
    const plan = demo.read(path);
    demo.write({ [path]: plan.replace(/input: .*/, 'input: [3') });
    expect(expectExit(await demo.cli('execute'), 2).stderr).toMatch(/angry-ralph-plan\.md, line \d+/);

    demo.write({ [path]: plan.slice(0, plan.indexOf('## Section 2')).replace('Export double', 'Publish double') });
    expectExit(await demo.cli('execute'), 0);
    expect(demo.commits()).toEqual(['feat(section-01): double']);
    expect(demo.read('.planning/sections/section-01-double.md')).toContain('Publish double');
  });
});

describe('the review of the plan', () => {
  const finding = {
    severity: 'CRITICAL',
    title: 'Zero is not covered',
    detail: 'The section double has no contract for 0.',
  };
  const finds = { reply: { summary: 'A gap.', findings: [finding] } };
  const clean = { reply: { findings: [] } };
  const decided = (action, more = {}) => ({
    reply: { decisions: [{ finding: 'F1', action, reason: 'Is zero allowed?' }], ...more },
  });
  const reviewed = async (options, ...flags) => {
    const demo = project({ config: { reviewers: ['critic', 'sceptic'] }, ...options });
    expectExit(await demo.cli('architect', 'spec.md'), 0);
    return { demo, result: await demo.cli('review', ...flags) };
  };
  const reviewersOf = (demo) =>
    demo
      .calls('review-plan')
      .map(({ agent }) => agent)
      .sort();

  it.each([
    [['critic', 'sceptic'], 'adversarial', ['critic', 'sceptic']],
    [['critic'], 'partial', ['critic', 'maker']],
    [['critic', 'maker'], 'partial', ['critic', 'maker']],
    [[], 'self-reflection', ['maker']],
  ])('by %j is %s', async (reviewers, tier, asked) => {
    const { demo, result } = await reviewed({ config: { reviewers } });
    expect(expectExit(result, 0).stderr).toContain(`Review tier: ${tier}`);
    expect(reviewersOf(demo)).toEqual(asked);
    expect((await demo.status()).review_tier).toBe(tier);
    expect(demo.has('.ralph-state/phases/review.done')).toBe(true);
  });

  it('has its reviewers at work side by side', async () => {
    const meet = (me, other) => ({
      shell: `touch "$XDG_CONFIG_HOME/${me}"; until [ -e "$XDG_CONFIG_HOME/${other}" ]; do sleep 0.05; done`,
    });
    const script = { 'review-plan@critic': meet('a', 'b'), 'review-plan@sceptic': meet('b', 'a') };
    const { demo, result } = await reviewed({ script }, '--hard-timeout-seconds', '30');
    expectExit(result, 0);
    expect(reviewersOf(demo)).toEqual(['critic', 'sceptic']);
  });

  it('fixes a clear finding, and keeps its source, its severity and the prompts', async () => {
    const revise = decided('fixed', { sections: [{ ...double.section, scope: 'Zero gives zero.' }] });
    const { demo, result } = await reviewed({ script: { 'review-plan@critic': [finds, clean], revise } });
    expect(expectExit(result, 0).stderr).toContain('F1 [CRITICAL] [critic] Zero is not covered');
    expect(demo.read('.planning/angry-ralph-plan.md')).toContain('Zero gives zero.');
    expect(demo.read('.planning/reviews/iteration-1/critic-review.md')).toMatch(/CRITICAL.*Zero is not covered/);
    expect(demo.read('.planning/reviews/iteration-2/prompts.md')).toContain('Zero gives zero.');
  });

  it('puts a real ambiguity to the user', async () => {
    const script = { 'review-plan@critic': [finds, clean], revise: [decided('ask'), decided('fixed')] };
    const { demo, result } = await reviewed({ script });
    expect(expectExit(result, 3).stderr).toContain('Is zero allowed?');
    demo.write({ '.planning/questions.md': `${demo.read('.planning/questions.md')}Zero is an error.\n` });
    expectExit(await demo.cli('resume'), 0);
    expect(demo.calls('revise').at(-1).prompt).toContain('Zero is an error.');
  });

  const stubborn = {
    'review-plan@critic': finds,
    revise: [1, 2, 3].map((n) => decided('fixed', { overview: `Try ${n}.` })),
  };
  it('at the cap goes on with --auto, and carries what is open into the section and the summary', async () => {
    const demo = project({ config: { reviewers: ['critic'] }, script: stubborn });
    const { stdout } = expectExit(await demo.run('--max-review-iterations', '2'), 0);
    expect(reviewersOf(demo).filter((agent) => agent === 'critic')).toHaveLength(2);
    for (const text of [stdout, demo.read('.planning/sections/section-01-double.md')])
      expect(text).toContain(finding.title);
  });

  it('at the cap asks a person whether to review more', async () => {
    const { demo, result } = await reviewed({ script: stubborn }, '--max-review-iterations', '1');
    expectExit(result, 3);
    demo.setScript({ revise: stubborn.revise });
    demo.write({ '.planning/questions.md': `${demo.read('.planning/questions.md')}more\n` });
    expectExit(await demo.cli('resume'), 0);
    expect(demo.steps().slice(4)).toEqual(['revise', 'review-plan', 'review-plan']);
  });

  it.each([
    ['a crash', { text: '', exit: 1 }],
    ['silence', { text: '' }],
    ['prose', { text: 'Looks good to me!' }],
    ['a reply with no findings in it', { reply: { summary: 'Fine.' } }],
  ])('takes %s for no review: tried again, then replaced by the builder', async (_, broken) => {
    const { demo, result } = await reviewed({ script: { 'review-plan@critic': broken } });
    expectExit(result, 0);
    expect(reviewersOf(demo).join()).toMatch(/^critic(,critic)+,maker,sceptic$/);
    expect((await demo.status()).review_tier).toBe('partial');
  });

  it('fails when nobody gives a review', async () => {
    const { demo, result } = await reviewed({ script: { 'review-plan': { text: 'LGTM' } } });
    expectExit(result, 1);
    expect(demo.has('.ralph-state/phases/review.done')).toBe(false);
  });

  it('undoes and reports what a reviewer changes', async () => {
    const files = { 'spec.md': 'Mine.\n', 'new.txt': 'x', '.planning/angry-ralph-plan.md': 'Mine.\n' };
    const { demo, result } = await reviewed({ script: { 'review-plan@critic': { files } } });
    expect(expectExit(result, 0).stderr).toMatch(/warning: .*critic.*new\.txt/);
    expect(demo.git('status', '--porcelain')).toBe('');
    expect(demo.read('.planning/angry-ralph-plan.md')).toContain('## Section 1');
  });
});
