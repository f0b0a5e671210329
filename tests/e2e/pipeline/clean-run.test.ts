import { join } from 'node:path';
import { beforeAll, describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { angryRalph, expectExit, feature, project } from '../../support/product.ts';

describe('a clean run, started in a subfolder', () => {
  const features = [
    feature('double'),
    feature('triple', { factor: 3, depends_on: ['double'] }),
    feature('half', { factor: 0.5 }),
  ];
  const demo = project({ features, config: { reviewers: ['critic', 'sceptic'] }, files: { 'docs/a.md': 'A\n' } });
  let result;
  beforeAll(async () => {
    result = expectExit(await angryRalph(join(demo.root, 'docs'), ['@../spec.md', '--auto'], demo), 0);
  });

  it('makes one commit a section, and leaves the checkout clean', () => {
    expect(demo.commits()).toEqual(['feat(section-01): double', 'feat(section-02): triple', 'feat(section-03): half']);
    expect(demo.git('show', '--name-only', '--format=', 'HEAD~1')).toBe('src/triple.js\ntest/triple.test.js');
    expect(demo.git('status', '--porcelain')).toBe('');
    expect(demo.has('.gitignore')).toBe(false);
  });

  it('names its evidence in trailers', () => {
    const trailers = demo.git('log', '-1', '--format=%(trailers:only,unfold)');
    for (const text of ['section-03-half', 'node --test', 'half multiplies', 'critic', 'sceptic']) {
      expect(trailers).toContain(text);
    }
  });

  it('makes no call that it could do without', () => {
    const twice = (step) => [step, step];
    const section = (name) => [`red:${name}`, `green:${name}`, ...twice(`review-section:${name}`)];
    expect(demo.steps()).toEqual([
      'decompose',
      'plan',
      ...twice('review-plan'),
      ...['double', 'triple', 'half'].flatMap(section),
      ...twice('review-final'),
    ]);
  });

  it("tells a builder its section and its dependencies' deliveries, not the whole plan", () => {
    const { prompt } = demo.calls('green')[1];
    expect(prompt).toContain('Export triple(n)');
    expect(prompt).toMatch(/section-01-double: Did green\.\s+Files: src\/double\.js/);
    expect(prompt).not.toContain('half');
  });

  it('puts what all sections share first, where a provider can cache it', () => {
    for (const step of ['green', 'review-section']) {
      const openings = demo.calls(step).map(({ prompt }) => prompt.slice(0, prompt.indexOf('section-0')));
      expect(new Set(openings).size).toBe(1);
      expect(openings[0]).toContain('One module a function');
    }
  });

  it('keeps the files that scripts rely on', () => {
    expect(JSON.parse(demo.read('.ralph-state/pipeline.json'))).toMatchObject({
      version: 1,
      spec_file: 'spec.md',
      mode: 'auto',
      max_review_iterations: 3,
      max_section_review_iterations: 2,
      max_tdd_iterations: 20,
      review_tier: 'adversarial',
      available_reviewers: ['critic', 'sceptic'],
      current_phase: 'complete',
      completed_phases: ['decompose', 'plan', 'review', 'split', 'execute', 'final_review'],
      completed_sections: ['section-01-double', 'section-02-triple', 'section-03-half'],
    });
    expect(parse(demo.read('.ralph-state/loop.md').split('---')[1])).toMatchObject({
      active: false,
      phase: 'complete',
    });
    const files = [
      ...['architect', 'review', 'execute'].map((name) => `.ralph-state/phases/${name}.done`),
      ...['interview', 'spec', 'plan'].map((name) => `.planning/angry-ralph-${name}.md`),
      ...['index', 'section-01-double'].map((name) => `.planning/sections/${name}.md`),
      ...['prompts', 'critic-review', 'sceptic-review'].map((name) => `.planning/reviews/iteration-1/${name}.md`),
      '.planning/reviews/sections/section-02-triple/review-1.md',
      ...['iteration-1/critic-review', 'critic-review', 'unresolved', 'review-summary'].map(
        (name) => `.planning/reviews/final/${name}.md`,
      ),
    ];
    expect(files.filter((path) => !demo.has(path))).toEqual([]);
  });

  it('prints the result on stdout and plain progress on stderr', () => {
    expect(result.stdout).toMatch(/3 of 3 sections landed[\s\S]*feat\(section-03\): half[\s\S]*18 calls/);
    expect(result.stderr).toContain('Review tier: adversarial');
    expect(result.output).not.toContain(String.fromCharCode(27));
  });

  it('shows in status, and running again does nothing', async () => {
    const callsBefore = demo.calls().length;
    expectExit(await demo.run(), 0);
    expect(demo.calls()).toHaveLength(callsBefore);
    expect(await demo.status()).toMatchObject({
      state: 'complete',
      kind: 'pipeline',
      phase: 'complete',
      review_tier: 'adversarial',
      sections: [{ id: 'section-01-double', status: 'done', commit: demo.git('rev-parse', 'HEAD~2') }, {}, {}],
      usage: { calls: 18, cost_usd: null },
    });
  });
});
