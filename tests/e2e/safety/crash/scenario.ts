import { feature, implementation, project } from '../../../support/product.ts';
import { addUserWork, TRACKED_USER_FILES } from '../support.ts';

const double = feature('double');
const triple = feature('triple', { factor: 3 });

const finding = (title) => [
  { reply: { summary: 'One fault.', findings: [{ severity: 'CRITICAL', title, detail: 'It matters.' }] } },
  {},
];
const decisions = [{ finding: 'F1', action: 'fixed', reason: 'Done as asked.' }];
const repair = ({ source, section }, expression) => ({
  files: { [source]: implementation(section.name, expression) },
  reply: { status: 'done', summary: 'Repaired.', decisions },
});

/** A revised plan, a rejected try, an agent that commits, findings and repairs, all beside uncommitted work. */
export function eventfulProject() {
  const demo = project({
    features: [double, triple],
    files: TRACKED_USER_FILES,
    config: { reviewers: ['critic'] },
    script: {
      'review-plan@critic': finding('The scope is vague'),
      revise: { reply: { decisions, sections: [{ ...double.section, scope: 'Export double(n): twice n.' }] } },
      'green:double': [{ files: { [double.source]: implementation('double', 'n * 5') } }, double.green],
      'review-section:double@critic': finding('double takes text as it comes'),
      'repair:double': repair(double, 'Number(n) * 2'),
      'green:triple': { ...triple.green, shell: 'git add test && git commit -qm "Work in progress"' },
      'review-final@critic': finding('triple takes text as it comes'),
      repair: repair(triple, 'Number(n) * 3'),
    },
  });
  addUserWork(demo);
  return demo;
}
