import { implementation, testFile } from '../../support/product.ts';

/** A project that has grown: a tested function from before the run. */
export const OLDER = {
  'src/half.js': implementation('half', 'n / 2'),
  'test/half.test.js': testFile('half', 'halves', 'assert.equal(half(4), 2);'),
};

export const olderTest = (name, body) => ({ [`test/${name}.test.js`]: testFile('half', name, body) });

/** The rules of each refusal, in order. */
export function refusals(demo) {
  return demo
    .events('gates_judged')
    .filter(({ accepted }) => !accepted)
    .map(({ findings }) => findings.map(({ gate, rule }) => `${gate}/${rule}`));
}

export function testRuns(demo) {
  return demo.events('command_finished').flatMap(({ purpose, result }) => (purpose === 'tests' ? result : []));
}

/** One part of the closing summary, by how its heading starts. */
export function summaryOf(demo, heading) {
  const parts = demo.read('.planning/reviews/final/review-summary.md').split(/^## /m);
  return parts.find((part) => part.startsWith(heading)) ?? '';
}
