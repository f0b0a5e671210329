import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { expectExit, project } from '../../support/product.ts';
import { commit } from '../../support/repository.ts';
import { DOUBLE, double, halfDoneRun, TRIPLE, triple } from './support.ts';

const STORE = '.git/angry-ralph/pipeline';
const SHOWN = '.ralph-state/pipeline.json';
const PLAN = '.planning/angry-ralph-plan.md';

describe('a run that was stopped halfway', () => {
  it.each([
    ['a cut record and pipeline.json', { [`${STORE}/record.json`]: '{"version":1,"che', [SHOWN]: '\0\0\0' }],
    ['both folders deleted', { '.ralph-state': null, '.planning': null }],
    ['its whole store deleted', { '.git/angry-ralph': null }],
  ])('goes on with %s', async (_, damage) => {
    const demo = await halfDoneRun();
    demo.write(damage);
    expectExit(await demo.run('--max-calls', 'none'), 0);
    expect(demo.commits()).toEqual([DOUBLE, TRIPLE]);
    expect(demo.steps().slice(6)).toEqual(['red:triple', 'green:triple', 'review-section:triple', 'review-final']);
    expect(demo.calls('review-final')[0].prompt).toContain('+export function double');
    expect(JSON.parse(demo.read(SHOWN)).current_phase).toBe('complete');
  });

  it('is refused with the way out where too little is left, and loses no commit', async () => {
    const demo = await halfDoneRun();
    for (const name of readdirSync(join(demo.root, STORE, 'attachments')))
      demo.write({ [`${STORE}/attachments/${name}`]: '{}' });
    expect(expectExit(await demo.cli('resume'), 2).stderr).toMatch(/is damaged or missing\.\n.*--fresh/);
    demo.write({ [STORE]: null, [SHOWN]: 'not JSON' });
    expect(expectExit(await demo.run(), 2).stderr).toMatch(/pipeline.json is damaged.*\n.*--fresh/);
    expect(demo.commits()).toEqual([DOUBLE]);
    expectExit(await demo.cli('architect', 'spec.md', '--auto', '--fresh'), 0);
  });
});

it.each([SHOWN, `${STORE}/record.json`])(
  'refuses %s from a newer version by name, and leaves it alone',
  async (path) => {
    const demo = project();
    demo.write({ [path]: '{"version":99}' });
    for (const args of [['spec.md', '--auto'], ['resume'], ['status']]) {
      expect(expectExit(await demo.cli(...args), 2).stderr).toContain(`${path} has format version 99, from a newer`);
    }
    expect(demo.read(path)).toBe('{"version":99}');
    expect(demo.calls()).toEqual([]);
  },
);

describe('a run left by the original plugin', () => {
  const section = (number, name, result) =>
    `## Section ${number}: ${name}\n\nExport ${name}(n).\n\n\`\`\`yaml\n${name} multiplies:\n  input: 3\n  expected_output: ${result}\n\`\`\`\n`;
  const leave = (plan) => {
    const demo = project({ features: [double, triple] });
    commit(demo.root, { ...double.red.files, ...double.green.files }, DOUBLE);
    const state = {
      spec_file: 'spec.md',
      mode: 'auto',
      current_phase: 'execute',
      completed_sections: ['section-01-double'],
    };
    demo.write({ [SHOWN]: JSON.stringify(state), [PLAN]: plan });
    return demo;
  };

  it('goes on from its plan and completed sections', async () => {
    const demo = leave(`# Plan\n\n${section(1, 'double', 6)}\n${section(2, 'triple', 9)}`);
    expectExit(await demo.cli('resume'), 0);
    expect(demo.steps()).toEqual(['red:triple', 'green:triple', 'review-section:triple', 'review-final']);
    expect(demo.commits()).toEqual([DOUBLE, TRIPLE]);
    expect(demo.calls('review-final')[0].prompt).toContain('+export function double');
  });

  it('is archived with a message where its plan cannot be read', async () => {
    const demo = leave('Some thoughts, and no sections.\n');
    const { stderr } = expectExit(await demo.cli('architect', 'spec.md', '--auto'), 0);
    expect(stderr).toContain('What the original angry-ralph plugin left cannot be continued');
    const [, archive] = /archived in (\S+)\./.exec(stderr);
    expect(demo.read(`${archive}/documents/${PLAN}`)).toBe('Some thoughts, and no sections.\n');
  });
});
