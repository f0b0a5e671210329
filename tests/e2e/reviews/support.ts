import { feature, implementation, project, testFile } from '../../support/product.ts';

export const double = feature('double');
export const MINUTES = '.planning/reviews/sections/section-01-double';

export const writes = (expression) => ({ files: { [double.source]: implementation('double', expression) } });
/** Passes the frozen test, and nothing else. */
export const lookupTable = writes('{ 3: 6 }[n]');

export const finding = (severity, title, more = {}) => ({ severity, title, detail: `About ${title}.`, ...more });
export const review = (findings = [], probes = [], more = {}) => ({ reply: { findings, probes, ...more } });
export const clean = review();

export function probe(name, body, claim = null) {
  return { path: `test/${name}.test.js`, content: testFile('double', `probe ${name}`, body), finding: claim };
}

export const decides = (action, reason, more = {}) => ({
  reply: { status: 'done', decisions: [{ finding: 'F1', action, reason }] },
  ...more,
});
export const disputes = (test, more = {}) => ({
  reply: { status: 'dispute', test, summary: 'The spec says otherwise.' },
  ...more,
});
export const rules = (isWrong, reason) => ({ reply: { test_is_wrong: isWrong, reason } });

/** One section, `double`, with two reviewers beside the builder. */
export function reviewed(script, config = {}, more = {}) {
  const demo = project({ script, config: { reviewers: ['critic', 'sceptic'], ...config }, ...more });
  const rounds = (step = 'review-section') => demo.events('review_finished').filter((round) => round.step === step);
  return {
    ...demo,
    rounds,
    fates: (step = undefined) =>
      rounds(step)
        .at(-1)
        .findings.map(({ status }) => status),
    verdicts: () => Object.fromEntries(demo.events('probe_judged').map(({ path, verdict }) => [path, verdict])),
    committed: () => demo.git('ls-tree', '-r', '--name-only', 'HEAD').split('\n'),
    answer(text, file = '.planning/questions.md') {
      demo.write({ [file]: demo.read(file).replace(/^Answer: $/m, `Answer: ${text}`) });
    },
  };
}
