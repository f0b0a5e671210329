import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { marked } from 'marked';
import { beforeAll, describe, expect, it } from 'vitest';
import { renderMarkdown } from '../../../src/ui/report/markdown.ts';
import { buggy, roundsDown, SUBJECT, SYMPTOM } from '../../e2e/bugs/support.ts';
import { looping, PROMISING } from '../../e2e/loops/support.ts';
import { angryRalph, expectExit, feature, implementation, project, until } from '../../support/product.ts';
import { commit } from '../../support/repository.ts';
import { concernsOf, enlarged, eventfulRun, MARKUP, reportOf } from './runs.ts';

describe('the report of an eventful run', () => {
  let demo;
  let report;
  beforeAll(async () => {
    demo = await eventfulRun();
    report = await reportOf(demo);
  });

  it('asks for a look at what is open, assumed and untested', () => {
    expect(report.verdict.answer).toBe('look-first');
    expect(concernsOf(report)).toEqual({
      'Open findings': ['F2 Large numbers lose precision'],
      'Assumed for you': ['Are fractions allowed?'],
      'Only a person can check': ['There is a function docs.'],
      'Your notes': ['Keep it short.'],
    });
  });

  it('ties each requirement to its contracts, tests and commit', () => {
    expect(report.requirements.map(({ verdict }) => verdict)).toEqual(['proven', 'proven', 'built, untested']);
    expect(report.requirements[1].sections).toEqual(['section-02-triple']);
    expect(report.sections[1]).toMatchObject({
      commit: demo.git('rev-parse', 'HEAD~1'),
      dependsOn: ['section-01-double'],
      contracts: [{ test: 'test/triple.test.js > triple multiplies', evidence: 'red, then green' }],
    });
    expect(report.commits.at(-1)).toMatchObject({ files: ['README.md'], added: 1, removed: 0, origin: 'run' });
  });

  it('has each refusal with its gate, each finding with its fate, and each call', () => {
    expect(report.rejections).toMatchObject([
      { call: 'green.section-01-double.maker.1', claim: 'All pass.', findings: [{ gate: 'green' }] },
    ]);
    expect(report.findings.map(({ sources, fate }) => [...sources, fate])).toEqual([
      ['critic', 'fixed'],
      ['critic', 'open, disputed'],
    ]);
    const calls = report.timeline.spans.filter(({ call }) => call);
    expect(calls.map(({ step }) => step).sort()).toEqual(
      demo
        .calls()
        .map(({ step }) => step)
        .sort(),
    );
    expect(report.timeline.resumedAtMs).toHaveLength(1);
  });

  it('is written where git does not see it, also after git clean, or where it is asked for', async () => {
    rmSync(join(demo.root, '.ralph-state'), { recursive: true });
    const { stdout } = expectExit(await demo.cli('report'), 0);
    expect(stdout).toContain('May I merge this? Yes, after a look.');
    expect(demo.read('.ralph-state/report.html')).toContain('Large numbers lose precision');
    expect(demo.git('status', '--porcelain')).toBe('');
    expectExit(await demo.cli('report', '--markdown', '--out', 'out/pr.md'), 0);
    expect(demo.read('out/pr.md')).toBe(expectExit(await demo.cli('report', '--markdown'), 0).stdout);
    expect(expectExit(await demo.cli('report', '--out', 'out'), 2).stderr).toContain('is not a plain file');
    expect(expectExit(await demo.cli('report', '--kind', 'fix'), 2).stderr).toContain('one of: pipeline');
  });

  it("masks a key from the reader's environment", async () => {
    const env = { SOME_TOKEN: 'Keep it short' };
    const { stdout } = expectExit(await angryRalph(demo.root, ['report', '--out', '-'], { env }), 0);
    expect(stdout).toContain('[masked SOME_TOKEN]');
    expect(stdout).not.toContain(env.SOME_TOKEN);
  });

  it('fits a pull request with 200 sections, and says what it left out', () => {
    const markdown = renderMarkdown(enlarged(report, 200));
    expect(markdown.length).toBeLessThan(65_536);
    expect(markdown).toMatch(/and \d+ more, in the HTML report/);
    expect(markdown).toContain('Large numbers lose precision');
  });
});

it('keeps outside text as text in the Markdown', async () => {
  const demo = await eventfulRun(MARKUP);
  const page = marked.parse(expectExit(await demo.cli('report', '--markdown'), 0).stdout);
  expect(page).toContain('[a](b) **c** |');
  expect(page).not.toMatch(/<(img|script|a)\b|<strong>c|@ada|#1\b/);
});

describe('the answer', () => {
  it('is yes for a clean run, and follows what happens to its commits afterwards', async () => {
    const demo = project({ features: [feature('double'), feature('triple')], config: { reviewers: ['critic'] } });
    expect(expectExit(await demo.cli('report'), 2).stderr).toContain('There is no run here.');
    expectExit(await demo.run('--branch', 'work'), 0);
    const now = async () => {
      const report = await reportOf(demo);
      return [report.verdict.answer, concernsOf(report)];
    };
    demo.git('switch', 'main');
    expect(await now()).toEqual(['yes', {}]);

    commit(demo.root, { 'other.txt': 'upstream\n' });
    demo.git('switch', 'work');
    commit(demo.root, { 'mine.txt': 'mine\n' }, 'Add mine');
    expect(await now()).toEqual(['look-first', { 'Commits that the run did not make': ['Add mine'] }]);
    demo.git('reset', '--hard', 'HEAD~1');
    demo.git('rebase', 'main');
    expect(await now()).toEqual(['look-first', { 'Commits rewritten since they were judged': demo.commits() }]);
    demo.git('reset', '--hard', 'HEAD~1');
    expect(await now()).toMatchObject(['no', { 'No longer on the branch': ['section-02-triple'] }]);
  });

  it('is no for a failed run, with the section that stopped it', async () => {
    const features = [feature('double'), feature('triple', { depends_on: ['double'] })];
    const demo = project({ features, script: { 'green:double': {} } });
    expectExit(await demo.run('--max-tdd-iterations', '1'), 1);
    const report = await reportOf(demo);
    expect(report.verdict).toMatchObject({ answer: 'no', reason: '2 sections did not land.' });
    expect(concernsOf(report)['Stopped sections']).toEqual(['section-01-double, failed']);
    expect(report.requirements.map(({ verdict }) => verdict)).toEqual(['not built', 'not built']);
    expect(renderMarkdown(report)).toContain('Run `angry-ralph resume` for more tries.');
  });

  it('is not yet while a run goes on, and --watch follows it until it is killed', async () => {
    const demo = project({ script: { decompose: { hang: true } } });
    const run = demo.run('--no-worktree');
    await demo.untilHanging();
    expect(expectExit(await demo.cli('report', '--out', 'r.html'), 2).stderr).toContain('is in the working tree');
    const watching = demo.cli('report', '--watch');
    await until(() => demo.has('.ralph-state/report.html'));
    expect(demo.read('.ralph-state/report.html')).toMatch(/in its decompose phase.*at work.*<script>/s);

    run.child.kill('SIGKILL');
    expect(expectExit(await watching, 0).stdout).toContain('Not yet. The run was killed.');
    expect(demo.read('.ralph-state/report.html')).toContain('cut short');
    expect(demo.read('.ralph-state/report.html')).not.toContain('<script>');
  });
});

describe('other kinds of run', () => {
  it('answers for a fix from its test and its commit', async () => {
    const { source, test, red, green } = feature('double');
    const script = { red: { files: { [test]: red.files[test] } }, green };
    const demo = project({ files: { [source]: implementation('double', 'n') }, script });
    expectExit(await demo.cli('fix', 'double(3) gives 3', '--auto'), 0);
    expect(await reportOf(demo)).toMatchObject({
      title: 'Fix: double(3) gives 3',
      verdict: { answer: 'yes', reason: expect.not.stringContaining('reviewed') },
      commits: [{ tests: ['test/double.test.js > double multiplies'] }],
    });
  });

  it('lists the causes that a diagnosis considered', async () => {
    const demo = buggy();
    expectExit(await demo.cli('diagnose', SYMPTOM, '--auto'), 0);
    const { concerns, commits } = await reportOf(demo);
    expect(concerns.find(({ topic }) => topic === 'causes').items).toContainEqual(
      expect.objectContaining({ text: roundsDown.title, detail: expect.stringContaining('confirmed') }),
    );
    expect(commits).toMatchObject([{ subject: SUBJECT, origin: 'run' }]);
  });

  it("never vouches for a loop's work", async () => {
    const demo = looping(PROMISING);
    expectExit(await demo.cli('loop', 'Write the notes.'), 0);
    expect(await reportOf(demo)).toMatchObject({
      verdict: { answer: 'unproven' },
      overview: expect.stringContaining('maker said last: Finished.'),
    });
  });
});
