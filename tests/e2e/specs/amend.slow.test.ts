import { describe, expect, it } from 'vitest';
import { expectExit } from '../../support/product.ts';
import { building, finished, multipliers, multiplying, PLAN, twentyfold } from './support.ts';

const AMENDING = ['revise', 'review-plan'];
const landed = async (demo) => (await demo.status()).sections.filter(({ status }) => status === 'done').length;

describe('a changed spec', () => {
  it('or plan is named by the report until it is built, and is never written over by it', async () => {
    const { spec, script } = twentyfold(1);
    const demo = await finished(1, { script });
    const [original, plan] = [demo.read('spec.md'), demo.read(PLAN)];
    const edits = async () => {
      const { concerns } = JSON.parse(expectExit(await demo.cli('report', '--json'), 0).stdout);
      return concerns.flatMap(({ topic, items }) =>
        topic === 'edited' ? items.map(({ text }) => text.split(' ')[0]) : [],
      );
    };
    demo.write({ 'spec.md': `${original.replace('[ ]', '[x]')}\n`, [PLAN]: `${plan}\n` });
    expect(await edits()).toEqual([]);
    demo.write({ 'spec.md': '', [PLAN]: plan.replace('gives 2n', 'gives twice n') });
    expect(await edits()).toEqual(['spec.md', PLAN]);

    demo.write({ 'spec.md': spec, [PLAN]: plan });
    expect((await demo.cli('report')).stdout).toMatch(/Yes, after a look.*1 edit that is not built/);
    for (const file of ['./spec.md', PLAN]) expectExit(await demo.cli('report', '--markdown', '--out', file), 2);
    expect([demo.read('spec.md'), demo.read(PLAN)]).toEqual([spec, plan]);
    expectExit(await demo.cli('resume'), 0);
    expect(await edits()).toEqual([]);
  });

  it('after two of four sections has only the affected one built again, on top', async () => {
    const { spec, script } = twentyfold(4);
    const demo = multiplying(4, { script });
    expectExit(await demo.run('--max-calls', '9'), 4);
    expect(await landed(demo)).toBe(2);
    const before = demo.git('rev-parse', 'HEAD');
    demo.newSteps();

    demo.write({ 'spec.md': spec });
    const { stdout, stderr } = expectExit(await demo.cli('resume', '--max-calls', '99'), 0);
    expect(stderr).toContain('spec.md has changed');
    expect(demo.newSteps()).toEqual([...AMENDING, ...building('double', 'quadruple', 'quintuple'), 'review-final']);
    expect(demo.git('rev-parse', 'HEAD~3')).toBe(before);
    expect(demo.read('src/double.js')).toContain('n * 20');
    expect(demo.git('status', '--porcelain')).toBe(' M spec.md');

    const difference = /^-.*double gives 2n\.\n\+.*double gives 20n\./m;
    const [review, red] = [demo.calls('review-plan')[1], demo.calls('red')[2]];
    for (const { prompt } of [demo.calls('revise')[0], review, red]) expect(prompt).toMatch(difference);
    expect(review.prompt).not.toContain('triple multiplies');
    expect(demo.read('.planning/angry-ralph-spec.md')).toContain('double gives 20n.');
    for (const text of [stdout, (await demo.cli('report', '--markdown')).stdout])
      expect(text).toMatch(/spec\\?\.md changed\\?\. Built again: section-01-double/);
    expectExit(await demo.cli('verify'), 0);
  });

  it('after a complete run is shown by architect, and built by resume', async () => {
    const demo = await finished(1);
    const { spec, features } = multipliers(2);
    const [, { section, red, green }] = features;
    demo.setScript({
      revise: [{ reply: { sections: [] } }, { reply: { sections: [section] } }],
      'red:triple': red,
      'green:triple': green,
    });
    demo.write({ 'spec.md': spec });
    const { stdout } = expectExit(await demo.cli('architect', 'spec.md'), 0);
    expect(stdout).toMatch(/New: section-02-triple[\s\S]*FR-001; landed[\s\S]*At least 5 more calls/);
    expect(demo.newSteps()).toEqual(['revise', 'revise']);
    expect(demo.calls('revise')[1].prompt).toMatch(/was refused[\s\S]*FR-002/);
    expectExit(await demo.cli('resume'), 0);
    expect(demo.newSteps()).toEqual(['review-plan', ...building('triple'), 'review-final']);
    expect(demo.commits()).toEqual(['feat(section-01): double', 'feat(section-02): triple']);
  });

  it('does not let the old test stand for a changed contract', async () => {
    const { spec, script } = twentyfold(1);
    const demo = await finished(1, { script: { ...script, 'red:double': script['red:double'].toSpliced(1, 0, {}) } });
    demo.write({ 'spec.md': spec });
    expectExit(await demo.run(), 0);
    expect(demo.calls('red')[2].prompt).toContain('"double multiplies" has changed, and its test has not');
    expect(demo.git('show')).toContain('Ralph-Red-Green');
  });

  it('before the review is revised, and then reviewed once', async () => {
    const { spec, script } = twentyfold(1);
    const demo = multiplying(1, { script });
    expectExit(await demo.cli('architect', 'spec.md'), 0);
    demo.write({ 'spec.md': spec });
    expectExit(await demo.cli('review'), 0);
    expect(demo.steps()).toEqual(['decompose', 'plan', ...AMENDING]);
    expect(demo.read(PLAN)).toContain('double gives 20n');
  });

  it('is no change where it was only saved otherwise, or built work was ticked', async () => {
    const demo = await finished(1);
    demo.write({ 'spec.md': `\ufeff${multipliers(1).spec.replace('[ ]', '[X]').replaceAll('\n', ' \r\n')}` });
    expect(expectExit(await demo.run(), 0).output).not.toMatch(/changed|archived/);
    expect(demo.newSteps()).toEqual([]);
  });

  it('is one where planned work was ticked', async () => {
    const demo = multiplying(2, { script: { revise: { reply: { remove: ['triple'] } } } });
    expectExit(await demo.cli('architect', 'spec.md'), 0);
    demo.write({ 'spec.md': multipliers(2).spec.replace('[ ] **FR-002', '[x] **FR-002') });
    expectExit(await demo.run(), 0);
    expect(demo.commits()).toEqual(['feat(section-01): double']);
  });

  it('leaves the code of a removed section, and says so', async () => {
    const demo = await finished(2, { script: { revise: { reply: { remove: ['triple'] } } } });
    demo.write({ 'spec.md': multipliers(1).spec });
    const { stdout } = expectExit(await demo.run(), 0);
    expect(demo.newSteps()).toEqual(AMENDING);
    expect(stdout).toMatch(/Requirements dropped: FR-002[\s\S]*code still in place\s+- section-02-triple/);
    expect(demo.has('src/triple.js')).toBe(true);
    expectExit(await demo.cli('execute', '--rebuild', 'triple'), 2);
  });

  it('with no usable revision ends with exit 1, and may be taken back', async () => {
    const demo = await finished(1, { script: { revise: { reply: { sections: [] } } } });
    demo.write({ 'spec.md': multipliers(2).spec });
    expect(expectExit(await demo.run(), 1).stderr).toMatch(/No usable amendment.*\n.*FR-002/);
    demo.newSteps();
    demo.write({ 'spec.md': multipliers(1).spec });
    expect(expectExit(await demo.cli('resume'), 0).stdout).not.toContain('Amendments');
    expect(demo.newSteps()).toEqual([]);
  });

  it('builds nothing where the review has the section put back as it was built', async () => {
    const { spec, script } = twentyfold(1);
    const { features, requirements } = multipliers(1);
    const findings = [{ severity: 'CRITICAL', title: 'Only a typo', detail: 'double stays.' }];
    const back = { reply: { sections: [features[0].section], requirements } };
    const demo = await finished(1, {
      script: { revise: [script.revise, back], 'review-plan': [{}, { reply: { findings } }, {}] },
    });
    demo.write({ 'spec.md': spec });
    expect(expectExit(await demo.run(), 0).stdout).toMatch(/No section is affected[\s\S]*Findings: 1/);
    expect(demo.newSteps()).toEqual([...AMENDING, ...AMENDING]);
    expect((await demo.cli('report', '--markdown')).stdout).toMatch(
      /judged to need no work[\s\S]*No section is affected/,
    );
  });
});

it('an edited plan has its difference reviewed, and the landed section built again', async () => {
  const demo = await finished(2, { script: twentyfold(2).script });
  demo.write({ [PLAN]: demo.read(PLAN).replace('double gives 2n', 'double gives 20n') });
  expect(expectExit(await demo.cli('execute'), 0).stdout).toContain(
    'The plan changed. Built again: section-01-double.',
  );
  expect(demo.newSteps()).toEqual(['review-plan', ...building('double'), 'review-final']);
  demo.write({ [PLAN]: `${demo.read(PLAN)}\n\n` });
  expectExit(await demo.cli('resume'), 0);
  expect(demo.newSteps()).toEqual([]);
});
