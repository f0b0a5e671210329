import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { byLongestChain, nextToStart, shareOfSerialTime } from '../../src/plan/schedule.ts';

const task = (name, { after = [], files = [], kind = 'feature' } = {}) => ({ name, kind, depends_on: after, files });
const plans = fc
  .array(fc.record({ after: fc.array(fc.nat(), { maxLength: 2 }), file: fc.nat(9) }), { minLength: 1, maxLength: 10 })
  .map((rows) =>
    rows.map(({ after, file }, index) =>
      task(`t${index}`, { after: index ? after.map((n) => `t${n % index}`) : [], files: [`f${file}`] }),
    ),
  );

describe('two sections', () => {
  it.each([
    ['src/a.js', 'src/b.js', true],
    ['src/a.js', './src/a.js', false],
    ['src/', 'src/a.js', false],
    ['src/*.js', 'src/a.js', false],
    ['src/a', 'src/ab', true],
    ['package.json', 'package.json', true],
    ['web/pnpm-lock.yaml', 'web/pnpm-lock.yaml', true],
    ['db/migrate/1_a.rb', 'db/migrate/2_b.rb', false],
    ['shop/migrations/0002_a.py', 'shop/migrations/0002_b.py', false],
    ['shop/migrations/0002_a.py', 'blog/migrations/0002_b.py', true],
    ['src/migrations-page.js', 'src/migrations-list.js', true],
  ])('that declare %s and %s may overlap: %s', (first, second, mayOverlap) => {
    for (const [mine, theirs] of [
      [first, second],
      [second, first],
    ]) {
      const standing = { landed: new Set(), abandoned: new Set(), running: new Set(['a']) };
      expect(nextToStart([task('a', { files: [mine] }), task('b', { files: [theirs] })], standing)?.name).toBe(
        mayOverlap ? 'b' : undefined,
      );
    }
  });
});

it('orders by the longest chain, and else by the plan', () => {
  const tasks = [
    task('lone'),
    task('tidy', { kind: 'chore' }),
    task('other'),
    task('root'),
    task('leaf', { after: ['root'] }),
  ];
  expect(byLongestChain(tasks).map(({ name }) => name)).toEqual(['root', 'lone', 'other', 'leaf', 'tidy']);
});

it('estimates no gain for one job, and never more than the jobs or the busiest file allow', () => {
  const property = fc.property(plans, fc.integer({ min: 1, max: 5 }), (tasks, jobs) => {
    const mostOnOneFile = Math.max(
      ...tasks.map(({ files }) => tasks.filter((other) => other.files[0] === files[0]).length),
    );
    const share = shareOfSerialTime(tasks, jobs);
    expect(share).toBeLessThanOrEqual(1);
    expect(share + 1e-9).toBeGreaterThanOrEqual(Math.max(1 / jobs, mostOnOneFile / tasks.length));
    expect(shareOfSerialTime(tasks, 1)).toBe(1);
  });
  fc.assert(property, { seed: 9, numRuns: 200 });
});
