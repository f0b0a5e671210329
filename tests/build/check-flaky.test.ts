import { expect, it } from 'vitest';
import { dependsOnChance } from '../../src/build/check-flaky.ts';
import { changedFile } from '../../src/gates/change.ts';

it.each([
  ['assert(Math.random() < 0.5)', true],
  ['let seed = 1; assert(Math.random() < 0.5)', true],
  ['random.seed(time.time()); random.randint(1, 6)', true],
  ['random.seed(7); random.randint(1, 6)', false],
  ['let seed = 1; const random = (limit) => (seed = (seed * 48271) % 2147483647) % limit; random(6)', false],
  ['assert.equal(double(2), 4)', false],
])('repeats the test `%s`: %s', (source, expected) => {
  expect(dependsOnChance(changedFile('a.test.js', undefined, source))).toBe(expected);
});

it("does not repeat a new test for an older one's randomness", () => {
  const older = 'assert(Math.random() < 1);\n';
  expect(dependsOnChance(changedFile('a.test.js', older, `${older}assert.equal(double(2), 4);\n`))).toBe(false);
});
