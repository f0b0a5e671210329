import { expectExit, feature, project } from '../../support/product.ts';

export const PLAN = '.planning/angry-ralph-plan.md';

const FACTORS = { double: 2, triple: 3, quadruple: 4, quintuple: 5 };

/** The first `count` of four functions, each with a requirement and a section. `changes` gives other factors. */
export function multipliers(count, changes = {}) {
  const factors = Object.entries({ ...FACTORS, ...changes }).slice(0, count);
  const requirements = factors.map(([name, factor], index) => ({
    id: `FR-00${index + 1}`,
    text: `${name} gives ${factor}n.`,
  }));
  return {
    spec: `# Spec\n\n${requirements.map(({ id, text }) => `- [ ] **${id}**: ${text}\n`).join('')}`,
    features: factors.map(([name, factor], index) => feature(name, { factor, requirements: [requirements[index].id] })),
    requirements,
  };
}

export function multiplying(count, { script = {}, files = {}, path = 'spec.md' } = {}) {
  const { spec, features, requirements } = multipliers(count);
  const plan = {
    reply: { test_command: 'node --test', requirements, sections: features.map(({ section }) => section) },
  };
  const demo = project({ features, files: { [path]: spec, ...files }, script: { plan, ...script } });
  let seen = 0;
  return {
    ...demo,
    setScript: (changes) => demo.setScript({ plan, ...script, ...changes }),
    /** Those since the last time that this was asked. */
    newSteps() {
      const steps = demo.steps().slice(seen);
      seen += steps.length;
      return steps;
    },
  };
}

export async function finished(count, options = undefined) {
  const demo = multiplying(count, options);
  expectExit(await demo.run(), 0);
  demo.newSteps();
  return demo;
}

/** The spec in which `double` gives 20n, and the script of agents who follow it. */
export function twentyfold(count) {
  const { spec, features, requirements } = multipliers(count, { double: 20 });
  const [old] = multipliers(count).features;
  const [{ section, red, green, test }] = features;
  const script = {
    revise: { reply: { sections: [section], requirements: requirements.slice(0, 1) } },
    'red:double': [old.red, { files: { [test]: red.files[test] } }],
    'green:double': [old.green, green],
  };
  return { spec, script };
}

export const building = (...names) =>
  names.flatMap((name) => [`red:${name}`, `green:${name}`, `review-section:${name}`]);
