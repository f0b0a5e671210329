import { expectExit, feature, honestScript, implementation, planOf, project } from '../../support/product.ts';

/** Markup of every kind, which must come out as text wherever a model or a person can put it. */
export const MARKUP = `<img src=x onerror="document.title='x'"></p><script>alert(1)</script> [a](b) **c** | @ada fixes #1`;

export async function reportOf(demo, ...args) {
  return JSON.parse(expectExit(await demo.cli('report', '--json', ...args), 0).stdout);
}

export function concernsOf(report) {
  return Object.fromEntries(report.concerns.map(({ title, items }) => [title, items.map(({ text }) => text)]));
}

/** A run that ends well after a refused attempt, an assumption, a note and findings. `extra` goes into all free text. */
export async function eventfulRun(extra = '') {
  const say = (text) => `${text} ${extra}`.trim();
  const double = feature('double', { scope: say('Export double(n).') });
  const triple = feature('triple', { factor: 3, depends_on: ['double'] });
  const docs = {
    ...feature('docs', { kind: 'chore', contracts: [], files: ['README.md'], depends_on: ['double', 'triple'] }),
    green: { files: { 'README.md': '# Multiply\n' } },
  };
  const features = [double, triple, docs];
  double.section.contracts[0].input = say('3');
  const plan = planOf(features);
  plan.requirements[0].text = say(plan.requirements[0].text);
  const finding = (severity, title) => ({ severity, title: say(title), detail: say('See it.'), file: triple.source });
  const overflow = finding('WARNING', 'Large numbers lose precision');
  const { reply: decomposed } = honestScript(features).decompose;
  const question = { question: say('Are fractions allowed?'), options: [], assumption: say('Yes.') };
  const demo = project({
    features,
    files: { 'spec.md': `# ${say('Multiplying')}\n\nFunctions that multiply.\n` },
    config: { reviewers: ['critic', 'sceptic'] },
    script: {
      decompose: [
        { reply: { ...decomposed, summary: say('Small functions.'), questions: [question] } },
        { reply: { ...decomposed, summary: say('Small functions.') } },
      ],
      plan: { reply: plan },
      'green:double': [
        {
          files: { [double.source]: implementation('double', 'n') },
          reply: { status: 'done', summary: say('All pass.') },
        },
        double.green,
      ],
      'review-section:triple@critic': [
        { reply: { findings: [finding('CRITICAL', 'The factor is a magic number'), overflow] } },
        { reply: { findings: [overflow] } },
      ],
      'repair:triple': {
        files: { [triple.source]: `const FACTOR = 3;\n\n${implementation('triple', 'n * FACTOR')}` },
        reply: {
          status: 'done',
          decisions: [
            { finding: 'F1', action: 'fixed', reason: 'Named it.' },
            { finding: 'F2', action: 'dismissed', reason: say('Out of scope.') },
          ],
        },
      },
    },
  });
  expectExit(await demo.cli('architect', 'spec.md', '--auto'), 0);
  expectExit(await demo.cli('note', say('Keep it short.')), 0);
  expectExit(await demo.cli('resume'), 0);
  return demo;
}

/** The same report with as many sections and requirements, each depending on two earlier ones. */
export function enlarged(report, count) {
  const idOf = (index) => `section-${String(index + 1).padStart(2, '0')}-part-${index + 1}`;
  const times = (make) => Array.from({ length: count }, (_, index) => make(index));
  const spans = times((index) =>
    report.timeline.spans.map((span) => ({ ...span, startMs: span.startMs + index * report.timeline.totalMs })),
  );
  return {
    ...report,
    sections: times((index) => ({
      ...report.sections[0],
      id: idOf(index),
      name: `part-${index + 1}`,
      dependsOn: [...new Set([index - 1 - (index % 3), Math.floor(index / 10) * 10 - 1])]
        .filter((n) => n >= 0)
        .map(idOf),
    })),
    requirements: times((index) => ({ ...report.requirements[0], id: `R${index}`, sections: [idOf(index)] })),
    commits: times(() => report.commits[0]),
    timeline: { ...report.timeline, totalMs: count * report.timeline.totalMs, spans: spans.flat() },
  };
}
