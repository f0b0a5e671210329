import { describe, expect, it } from 'vitest';
import { expectExit, testFile } from '../../support/product.ts';
import { commit } from '../../support/repository.ts';
import {
  clean,
  decides,
  disputes,
  double,
  finding,
  lookupTable,
  probe,
  review,
  reviewed,
  rules,
  writes,
} from './support.ts';

const FINAL = '.planning/reviews/final';
const REPAIR = 'fix: address final review findings (iteration 1)';
const five = probe('five', 'assert.equal(double(5), 10);');
const caught = { 'green:double': lookupTable, 'review-final@critic': [review([], [five]), clean] };

describe('the final review', () => {
  it('fixes, tests, commits and reviews again', async () => {
    const demo = reviewed({ ...caught, repair: writes('n * 2') });
    expectExit(await demo.run(), 0);
    expect(demo.commits()).toEqual(['feat(section-01): double', REPAIR]);
    expect(demo.git('show', '--name-only', '--format=')).toBe(`${double.source}\n${five.path}`);
    expect(demo.calls('review-final').at(-1).prompt).toContain('+  return n * 2;');
    expect(demo.read(`${FINAL}/unresolved.md`)).toContain('None.');
    expect(demo.read(`${FINAL}/review-summary.md`)).toContain(REPAIR);
    for (const file of ['iteration-1/prompts.md', 'iteration-2/critic-review.md', 'sceptic-review.md'])
      expect(demo.has(`${FINAL}/${file}`), file).toBe(true);
  });

  it('exits 1 on a CRITICAL that is open at the cap, and goes on from there on resume', async () => {
    const repair = ['n + n', '2 * n'].map((expression) => decides('fixed', 'Now.', writes(expression)));
    const critical = review([finding('CRITICAL', 'Overflows')]);
    const demo = reviewed({ 'review-final@critic': [critical, critical, clean], repair });
    expectExit(await demo.run('--max-review-iterations', '2'), 1);
    expect(demo.read(`${FINAL}/unresolved.md`)).toContain('[CRITICAL] [critic] Overflows');
    expect(demo.has('.ralph-state/phases/execute.done')).toBe(false);

    expectExit(await demo.cli('resume'), 0);
    expect(demo.commits().slice(1)).toEqual([REPAIR, REPAIR.replace('1', '2')]);
    expect(demo.read(`${FINAL}/unresolved.md`)).not.toContain('Overflows');
  });

  it("still owes a failing probe after a commit of the user's", async () => {
    const demo = reviewed(caught);
    expectExit(await demo.run('--max-tdd-iterations', '1'), 1);
    expect(demo.git('status', '--porcelain')).toBe('');

    commit(demo.root, { 'notes.md': 'Unrelated.\n' });
    demo.setScript({ ...caught, repair: writes('n * 2') });
    expectExit(await demo.cli('resume'), 0);
    expect(demo.committed()).toEqual(expect.arrayContaining([five.path, 'notes.md']));
  });

  it("keeps a section's tests frozen, until a judge finds one wrong", async () => {
    const expects = (value) => ({
      [double.test]: testFile('double', 'double multiplies', `assert.equal(double(3), ${value});`),
    });
    const correction = { files: { ...writes('n * 2').files, ...expects(6) } };
    const demo = reviewed({
      ...caught,
      'red:double': { files: { ...double.red.files, ...expects(7) } },
      'green:double': writes('n * 2 + 1'),
      repair: [correction, disputes('double multiplies'), correction],
      judge: rules(true, 'Six.'),
    });
    expectExit(await demo.run(), 0);
    expect(demo.calls('repair')[1].prompt).toContain('[frozen/');
    expect(demo.git('show', `HEAD:${double.test}`)).toContain('double(3), 6');
  });
});
