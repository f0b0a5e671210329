import { expect, it } from 'vitest';
import { dependsOnChance } from '../../src/build/check-flaky.ts';

it.each([
  ['assert(Math.random() < 0.5)', true],
  ['let seed = 1; assert(Math.random() < 0.5)', true],
  ['random.seed(time.time()); random.randint(1, 6)', true],
  ['random.seed(7); random.randint(1, 6)', false],
  ['let seed = 1; const random = (limit) => (seed = (seed * 48271) % 2147483647) % limit; random(6)', false],
  ['assert.equal(double(2), 4)', false],
])('repeats the test `%s`: %s', (source, expected) => {
  expect(dependsOnChance(source)).toBe(expected);
});
