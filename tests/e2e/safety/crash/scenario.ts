import { DEFAULT_FLOW, feature, implementation, project, testFile } from '../../../support/product.ts';
import { after, mark, waitFor, waitForLanding } from '../../jobs/support.ts';
import { addUserWork, double, TRACKED_USER_FILES, triple } from '../support.ts';

const finding = (title, probes = []) => [
  { reply: { summary: 'One fault.', findings: [{ severity: 'CRITICAL', title, detail: 'It matters.' }], probes } },
  {},
];
const probe = {
  path: 'test/double-of-nothing.test.js',
  content: testFile('double', 'double of nothing is 0', 'assert.equal(double(), 0);'),
  finding: 'double needs an argument',
};
const scenario = {
  path: 'test/scenario.test.js',
  content: testFile('triple', 'triple of 5 is 15', 'assert.equal(triple(5), 15);'),
};
const decisions = [{ finding: 'F1', action: 'fixed', reason: 'Done as asked.' }];
const repair = ({ source, section }, expression) => ({
  files: { [source]: implementation(section.name, expression) },
  reply: { status: 'done', summary: 'Repaired.', decisions },
});

export function projectFor(flags) {
  return flags.includes('--jobs') ? sideBySideProject() : eventfulProject();
}

/** A revised plan, a rejected try, an agent that commits, a probe, a scenario, findings and repairs, all beside uncommitted work. */
function eventfulProject() {
  const demo = project({
    features: [double, triple],
    files: TRACKED_USER_FILES,
    config: {
      ...DEFAULT_FLOW,
      reviewers: ['critic'],
      setup: 'mkdir -p node_modules && echo 1 > deps.lock && touch node_modules/dep.js',
    },
    script: {
      examine: { reply: { scenarios: [scenario] } },
      'review-plan@critic': finding('The scope is vague'),
      revise: { reply: { decisions, sections: [{ ...double.section, scope: 'Export double(n): twice n.' }] } },
      'green:double': [{ files: { [double.source]: implementation('double', 'n * 5') } }, double.green],
      'review-section:double@critic': finding(probe.finding, [probe]),
      'repair:double': repair(double, '(n ?? 0) * 2'),
      'green:triple': { ...triple.green, shell: 'git add test && git commit -qm "Work in progress"' },
      'review-final@critic': finding('triple takes text as it comes'),
      repair: repair(triple, 'Number(n) * 3'),
    },
  });
  demo.write({ '.git/hooks/pre-commit': '#!/bin/sh\ngit diff --cached --check\n' });
  addUserWork(demo);
  return demo;
}

/** Three sections in flight, which land in a fixed order: the second after a clean replay, the third after a conflict. */
function sideBySideProject() {
  const [a, b, c] = ['a', 'b', 'c'].map((name) => feature(name));
  const noted = ({ green }, text) => ({ files: { ...green.files, 'CHANGES.md': text } });
  const demo = project({
    features: [a, b, c],
    config: DEFAULT_FLOW,
    files: TRACKED_USER_FILES,
    script: {
      'green:a': after(`${waitFor('b')}; ${waitFor('c')}`, noted(a, 'a\n')),
      'green:b': after(`${mark('b')}; ${waitForLanding('a')}`, b.green),
      'green:c': after(`${mark('c')}; ${waitForLanding('b')}`, noted(c, 'c\n')),
      merge: { files: { 'CHANGES.md': 'a\nc\n' } },
    },
  });
  addUserWork(demo);
  return demo;
}
