import { describe, expect, it } from 'vitest';
import { DEFAULT_FLOW, expectExit, feature, planOf, project } from '../../support/product.ts';
import { clean, decides, double, finding, lookupTable, probe, review, reviewed, writes } from '../reviews/support.ts';

const one = (script, config = {}, more = {}) => reviewed(script, { reviewers: [], ...DEFAULT_FLOW, ...config }, more);
const count = (demo, step) => demo.calls(step).length;
/** Answers only once the red call has begun. */
const afterRed = (demo) => ({
  ...clean,
  shell: `until grep -q '"step":"red"' ${demo.stage}/calls.jsonl; do sleep 0.05; done`,
});

describe('by default', () => {
  it("builds one section in seven calls, with red beside the plan's review", async () => {
    const demo = one({});
    demo.setScript({ 'review-plan': afterRed(demo) });
    expectExit(await demo.run(), 0);

    expect(
      demo
        .calls()
        .map(({ step }) => step)
        .sort(),
    ).toEqual(['decompose', 'green', 'plan', 'red', 'review-plan', 'review-section']);
    expect(count(demo, 'examine')).toBe(1);
    for (const step of ['red', 'green', 'review-section'])
      expect(demo.calls(step)[0].prompt).toContain('Functions that multiply.');
    expect(demo.calls('review-section')[0].prompt).toMatch(/no review after yours.*about two minutes/s);
    expect(demo.read('.planning/angry-ralph-spec.md')).toContain('Functions that multiply.');
    expect(demo.has('.planning/reviews/final/review-summary.md')).toBe(true);
    expect((await demo.report()).concerns.map(({ topic }) => topic)).not.toContain('open');
  });

  it('holds a final review of two sections, and of one where another agent is named for it', async () => {
    const two = one({}, {}, { features: [double, feature('triple', { factor: 3 })] });
    const named = one({}, { steps: { 'review-final': 'sceptic' } });
    for (const demo of [two, named]) {
      expectExit(await demo.run(), 0);
      expect(demo.calls('review-final').map(({ agent }) => agent)).toContain(demo === two ? 'maker' : 'sceptic');
      expect(demo.calls('review-section')[0].prompt).not.toContain('no review after yours');
    }
  });

  it("hands the plan's warnings to the builders concerned, with no revision", async () => {
    const features = [double, feature('triple', { factor: 3 })];
    const demo = one({ 'review-plan': review([finding('WARNING', 'triple may overflow')]) }, {}, { features });
    expectExit(await demo.cli('spec.md', '--auto'), 0);
    expect([count(demo, 'revise'), count(demo, 'review-plan')]).toEqual([0, 1]);
    const told = demo.calls().filter(({ prompt }) => prompt.includes('may overflow'));
    expect([...new Set(told.map(({ name }) => name))]).toEqual(['triple']);
    expect((await demo.report()).concerns.map(({ topic }) => topic)).not.toContain('open');
  });

  it.each([
    ['its contract', { sections: [{ ...double.section, scope: 'Export double(n).' }] }, 2],
    ['the overview', { overview: 'Another layout.' }, 2],
    ['nothing', {}, 1],
  ])(
    'revises for a critical finding, and writes the early tests again if that changes %s',
    async (_, revision, reds) => {
      const decisions = [{ finding: 'F1', action: 'fixed', reason: 'Done.' }];
      const demo = one({
        'review-plan': [review([finding('CRITICAL', 'Wrong')]), clean],
        revise: { reply: { decisions, ...revision } },
      });
      expectExit(await demo.run(), 0);
      expect([count(demo, 'review-plan'), count(demo, 'red')]).toEqual([2, reds]);
      expect(demo.commits()).toHaveLength(1);
    },
  );

  it('needs no further round for a repair whose probes pass', async () => {
    const shown = review([finding('CRITICAL', 'Only 3')], [probe('four', 'assert.equal(double(4), 8);', 'Only 3')]);
    const demo = one({ 'green:double': lookupTable, 'review-section': shown, repair: writes('n * 2') });
    expectExit(await demo.run(), 0);
    expect(demo.steps().slice(-2)).toEqual(['review-section:double', 'repair:double']);
  });

  it('reviews again a repair that no probe checks', async () => {
    const repair = decides('fixed', 'Done.', writes('2 * n'));
    const demo = one({ 'review-section': [review([finding('CRITICAL', 'Odd')]), clean], repair });
    expectExit(await demo.run(), 0);
    expect(count(demo, 'review-section')).toBe(2);
  });
});

it('with --thorough, fixes every warning, builds only after that, and holds a final review', async () => {
  const revise = { reply: { decisions: [{ finding: 'F1', action: 'fixed', reason: 'Done.' }], overview: 'Better.' } };
  const demo = one({ 'review-plan': [review([finding('WARNING', 'Vague')]), clean], revise });
  expectExit(await demo.run('--thorough'), 0);
  expect(
    demo
      .calls()
      .map(({ step }) => step)
      .slice(2),
  ).toEqual(['review-plan', 'revise', 'review-plan', 'red', 'green', 'review-section', 'review-final']);
  expect(demo.calls('review-final')[0].prompt).toContain('asked for a thorough review');
});

it("shows the planner's own requirement as an assumption, on which no finding blocks", async () => {
  const requirements = [
    { id: 'R1', text: 'It multiplies', source: 'functions that  *multiply*' },
    { id: 'R2', text: 'It refuses text', source: 'Text is refused.' },
  ];
  const sections = [{ ...double.section, requirements: ['R1', 'R2'] }];
  const objection = review(
    [finding('CRITICAL', 'R2 is not met')],
    [probe('text', "assert.throws(() => double('a'));", 'R2 is not met')],
  );
  const demo = one({ plan: { reply: planOf([double], { requirements, sections }) }, 'review-section': objection });
  const { stdout } = expectExit(await demo.run(), 0);

  expect(count(demo, 'repair')).toBe(0);
  expect(stdout).toMatch(/Assumed for you\s+- R2: It refuses text\n\n/);
  const { concerns, requirements: reported } = await demo.report();
  expect(concerns.find(({ topic }) => topic === 'planned').items).toMatchObject([{ where: 'R2' }]);
  expect(reported.map(({ id }) => id)).toEqual(['R1']);
});

describe('a section that proves too large', () => {
  const [left, right, last] = ['left', 'right', 'last'].map((name) => feature(name));
  const parts = [left, right].map(({ section }) => ({ ...section, requirements: ['R-double'] }));
  const large = (size, script) => {
    const whole = { ...double, section: { ...double.section, size } };
    const plan = planOf([whole, { section: { ...last.section, depends_on: ['double'] } }]);
    return project({
      features: [double, left, right, last],
      config: DEFAULT_FLOW,
      script: { plan: { reply: plan }, revise: { reply: { sections: parts } }, ...script },
    });
  };

  it.each([
    ['the builder says so', undefined, { reply: { status: 'too-large', summary: 'Far too much.' } }, []],
    ['it runs out of tries', 2000, writes('0'), []],
    ['it runs out of time', 2000, { hang: true }, ['--hard-timeout-seconds', '5', '--timeout-retries', '0']],
  ])('is split when %s', async (_, size, green, flags) => {
    const demo = large(size, { 'green:double': green });
    expect(expectExit(await demo.run(...flags), 0).output).toContain('proved too large');
    expect(demo.commits().map((subject) => subject.split(': ')[1])).toEqual(['left', 'right', 'last']);
  });

  it('is not a small one that fails', async () => {
    const demo = large(50, { 'green:double': writes('0') });
    expectExit(await demo.run(), 1);
    expect(count(demo, 'revise')).toBe(0);
  });

  it('stops the run where the planner cannot divide it', async () => {
    const demo = large(undefined, {
      'green:double': { reply: { status: 'too-large' } },
      revise: { reply: { sections: [] } },
    });
    expect(expectExit(await demo.run(), 1).output).toContain('too large');
    expect(count(demo, 'revise')).toBe(1);
  });
});
