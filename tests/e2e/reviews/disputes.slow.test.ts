import { describe, expect, it } from 'vitest';
import { expectExit, testFile } from '../../support/product.ts';
import { clean, disputes, double, finding, lookupTable, probe, review, reviewed, rules, writes } from './support.ts';

const CONTRACT = 'double multiplies';
const expects = (value) => ({ [double.test]: testFile('double', CONTRACT, `assert.equal(double(3), ${value});`) });
const wrongRed = { files: { ...double.red.files, ...expects(7) } };
const workSteps = (demo) =>
  demo
    .steps()
    .filter((step) => /^(red|green|repair|judge)/.test(step))
    .map((step) => step.split(':')[0]);

describe('a disputed test', () => {
  it('is rewritten in a new red step where another model finds it wrong, and the code comes back', async () => {
    const ownCorrection = { files: { ...writes('n * 2').files, ...expects('2 + 4') } };
    const demo = reviewed({
      'red:double': [wrongRed, { files: expects(6) }],
      'green:double': [disputes(CONTRACT, ownCorrection), {}],
      judge: { ...rules(true, 'Three doubled is six.'), shell: `grep -q ', 7)' ${double.test}` },
    });
    const { stdout } = expectExit(await demo.run(), 0);

    expect(workSteps(demo)).toEqual(['red', 'green', 'judge', 'red', 'green']);
    expect(demo.calls('green')[1].prompt).toMatch(
      /These override the contracts\..*has been rewritten.*contradicts the spec/s,
    );
    expect(demo.calls('judge')).toMatchObject([
      { agent: 'critic', prompt: expect.stringContaining('Functions that multiply') },
    ]);
    expect(demo.calls('red')[1].prompt).toContain('Three doubled is six.');
    expect(demo.git('show', `HEAD:${double.test}`)).toContain('double(3), 6');
    expect(demo.git('log', '-1')).toContain(`Ralph-Red-Green: ${double.test} > ${CONTRACT}`);
    expect(stdout).toContain(`"${CONTRACT}" was wrong (critic): Three doubled is six.`);
  });

  it('stands where the judge says so, and is not heard twice', async () => {
    const demo = reviewed({ 'green:double': disputes(CONTRACT), judge: rules(false, 'It is what the spec says.') });
    expectExit(await demo.run(), 1);
    expect(workSteps(demo)).toEqual(['red', 'green', 'judge', 'green', 'green']);
    expect(demo.calls('green')[1].prompt).toContain('it stands: It is what the spec says.');
    expect(demo.commits()).toEqual([]);
  });

  it('is still in the summary after a rebuild, as are the open findings', async () => {
    const demo = reviewed(
      {
        'green:double': [disputes(CONTRACT), double.green],
        judge: rules(false, 'It is right.'),
        'review-section': review([finding('WARNING', 'Slow for large numbers')]),
      },
      { max_section_review_iterations: 1 },
    );
    expectExit(await demo.run(), 0);
    demo.setScript({ 'red:double': {}, 'green:double': {} });
    const { stdout } = expectExit(await demo.cli('execute', '--rebuild', 'double'), 0);
    expect(stdout).toContain(`"${CONTRACT}" stands (critic): It is right.`);
    expect(stdout).toMatch(/section-01-double: F1 .*Slow for large numbers.*; open/);
  });

  it('need not be named where the words of the dispute leave no doubt', async () => {
    const another = { 'test/zero.test.js': testFile('double', 'zero stays', 'assert.equal(double(0), 0);') };
    const unnamed = (summary) => ({ reply: { status: 'dispute', summary } });
    const demo = reviewed({
      'red:double': { files: { ...double.red.files, ...another } },
      'green:double': [unnamed('It is wrong.'), unnamed('"zero stays" is wrong.'), double.green],
      judge: rules(false, 'It is right.'),
    });
    expectExit(await demo.run(), 0);
    expect(demo.calls('green')[1].prompt).toContain('named no test');
    expect(demo.events('dispute_judged')).toMatchObject([{ test: 'zero stays' }]);
  });

  it('is heard three times at most, by the builder where nobody else answers', async () => {
    const script = { 'green:double': disputes(CONTRACT), judge: rules(true, 'Wrong.'), 'judge@critic': { exit: 1 } };
    const demo = reviewed(script, { reviewers: ['critic'] });
    expectExit(await demo.run(), 1);
    expect(demo.events('dispute_judged').map(({ judge }) => judge)).toEqual(['maker', 'maker', 'maker']);
  });

  it('does not let the new red step touch a probe', async () => {
    const five = probe('five', 'assert.equal(double(5), 10);');
    const demo = reviewed({
      'red:double': [
        wrongRed,
        { files: { ...expects(6), [five.path]: probe('five', 'assert.equal(double(3), 6);').content } },
      ],
      'green:double': writes('7'),
      'review-section@critic': [review([], [five]), clean],
      repair: [disputes(CONTRACT), writes('n * 2')],
      judge: rules(true, 'Six.'),
    });
    expectExit(await demo.run(), 0);
    expect(demo.git('show', `HEAD:${five.path}`)).toContain('double(5), 10');
  });
});

describe('a disputed probe', () => {
  const wrong = probe('eleven', 'assert.equal(double(5), 11);', 'Off by one');

  it('is dropped with its finding, by a judge other than its author', async () => {
    const demo = reviewed({
      'review-section@critic': review([finding('CRITICAL', 'Off by one')], [wrong]),
      repair: disputes('probe eleven'),
      judge: rules(true, 'Five doubled is ten.'),
    });
    expectExit(await demo.run(), 0);
    expect(workSteps(demo)).toEqual(['red', 'green', 'repair', 'judge']);
    expect(demo.calls('judge')[0].agent).toBe('sceptic');
    expect(demo.committed()).not.toContain(wrong.path);
    expect(demo.git('log', '-1')).not.toContain('Ralph-Probe');
  });

  it('does not take its finding with it, where another of its tests failed too', async () => {
    const content = `${wrong.content}test('probe seven', () => assert.equal(double(7), 14));\n`;
    const demo = reviewed({
      'green:double': lookupTable,
      'review-section@critic': review([finding('CRITICAL', 'Off by one')], [{ ...wrong, content }]),
      repair: [disputes('probe eleven'), {}],
      judge: rules(true, 'Five doubled is ten.'),
    });
    expectExit(await demo.run(), 1);
    expect(demo.fates()).toEqual(['open, disputed']);
    expect(demo.commits()).toEqual([]);
  });
});

describe('a blocked repair', () => {
  it('goes to the user with the reason, and their answer to the builder', async () => {
    const demo = reviewed({
      'review-section@critic': [review([finding('CRITICAL', 'Needs rates')]), clean],
      repair: [{ reply: { status: 'blocked', summary: 'Which rates?' } }, writes('2 * n')],
    });
    expect(expectExit(await demo.run(), 3).stderr).toContain('Which rates?');
    demo.answer('The daily ones.');
    expectExit(await demo.cli('resume'), 0);
    expect(demo.calls('repair')[1].prompt).toContain('The daily ones.');
  });
});
