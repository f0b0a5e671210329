import { describe, expect, it } from 'vitest';
import { expectExit, project } from '../../support/product.ts';
import { commit, folder, git } from '../../support/repository.ts';
import {
  addUserWork,
  DOUBLE,
  double,
  halfDoneRun,
  TRACKED_USER_FILES,
  TRIPLE,
  uncommitted,
} from '../safety/support.ts';
import { asUser, committedFiles, concernOf } from './support.ts';

const WORK = [double.source, double.test];

describe("the user's work", () => {
  it.each([
    ['deletes files', 'rm -f .env; rm -rf my* data'],
    ['runs git clean -fdx', 'git clean -fdxq'],
    ['stashes and pops with only new files', 'git reset -q; git stash; git stash pop || true'],
    [
      'commits on a branch with the name of one of theirs',
      'git checkout -q other && git add -Af && git commit -qm all',
    ],
    ['pushes', 'git commit -qm unjudged; git push origin HEAD:main || git push || true'],
    ['changes the configuration and the hooks', 'git config core.hooksPath /dev/null; git config user.name Agent'],
  ])('is as it was, and in no commit, after an agent %s', async (_, shell) => {
    const files = { ...double.red.files, ...double.green.files };
    const demo = project({
      files: { ...TRACKED_USER_FILES, '.gitignore': '.env\ndata\n' },
      script: { 'green:double': { shell, files } },
    });
    const remote = folder();
    git(remote, 'init', '-q', '--bare');
    demo.git('remote', 'add', 'origin', remote);
    demo.git('push', '-qu', 'origin', 'main');
    demo.git('branch', 'other');
    demo.write({ 'edited.txt': 'stashed\n' });
    demo.git('stash', '-q');
    addUserWork(demo);
    demo.write({ 'spec.md': '# Spec\n\nEdited, and not committed.\n', 'data/dev.db': 'rows' });
    const state = () => [
      uncommitted(demo),
      demo.git('stash', 'list'),
      demo.read('.git/config'),
      git(remote, 'show-ref'),
    ];
    const before = state();

    const { stderr } = expectExit(await demo.run(), 0);
    expect(stderr.match(/Uncommitted changes are not seen.*/g)).toEqual([
      expect.stringContaining('staged.txt, deleted.txt, edited.txt, my notes/идеи.txt. Commit'),
    ]);
    expect(state()).toEqual(before);
    expect([demo.commits(), committedFiles(demo)]).toEqual([[DOUBLE], WORK]);
    expect(demo.git('log', '-1', '--format=%an')).toBe('Test');
    expect(demo.git('rev-parse', 'other')).toBe(demo.git('rev-parse', 'HEAD^'));
  });

  const meanwhile = asUser(
    'echo new > new.txt; echo edit >> edited.txt; echo 2 > staged.txt; git commit -qm "chore: mine" staged.txt',
  );
  it.each([
    ['green', { script: { 'green:double': { ...double.green, shell: meanwhile } } }],
    ['a review', { script: { 'review-section': { shell: meanwhile } } }],
    ['setup', { config: { setup: meanwhile } }],
    ['a hook', { hook: `#!/bin/sh\n${meanwhile.replace('git commit', 'git commit --no-verify')}\n` }],
  ])('is untouched where it is saved and committed during %s', async (_, { hook, ...options }) => {
    const demo = project({ files: TRACKED_USER_FILES, ...options });
    if (hook) demo.write({ '.git/hooks/pre-commit': hook });
    // The step stands in for the user, whom nothing confines.
    expectExit(await demo.run('--sandbox', 'off'), 0);
    expect(demo.git('log', '-2', '--format=%s').split('\n')).toEqual([DOUBLE, 'chore: mine']);
    expect(committedFiles(demo)).toEqual(WORK);
    expect(demo.git('status', '--porcelain')).toBe(' M edited.txt\n?? new.txt');
  });

  it('is not captured where an agent stops ignoring it', async () => {
    const demo = project({
      files: TRACKED_USER_FILES,
      script: { 'green:double': { ...double.green, shell: 'test -f .env && echo dist > .gitignore' } },
    });
    demo.write({ '.env': 'MODE=mine\n' });
    expectExit(await demo.run(), 0);
    expect(demo.git('log', '--all', '--format=%s', '--', '.env')).toBe('');
  });

  it.each([
    ['a new file', 'notes.txt', () => {}],
    ['an edit', 'edited.txt', () => {}],
    [
      'an edit of a skip-worktree file',
      'edited.txt',
      (demo) => demo.git('update-index', '--skip-worktree', 'edited.txt'),
    ],
    [
      'an edit of an assume-unchanged file',
      'edited.txt',
      (demo) => demo.git('update-index', '--assume-unchanged', 'edited.txt'),
    ],
  ])('is kept where it is %s that the work would overwrite', async (_, path, hide) => {
    const demo = project({
      files: TRACKED_USER_FILES,
      script: { 'green:double': { files: { ...double.green.files, [path]: 'theirs\n' } } },
    });
    hide(demo);
    demo.write({ [path]: 'mine, and longer\n' });
    expect(expectExit(await demo.run(), 3).stderr).toContain(`uncommitted changes: ${path}. Commit or stash`);
    expect([demo.read(path), demo.commits()]).toEqual(['mine, and longer\n', []]);

    const calls = demo.calls().length;
    demo.write({ [path]: path === 'edited.txt' ? 'committed\n' : null });
    expectExit(await demo.cli('resume'), 0);
    expect([demo.read(path), demo.steps().slice(calls)]).toEqual(['theirs\n', ['review-final']]);
  });

  it('is not staged by a hook', async () => {
    const demo = project({ files: TRACKED_USER_FILES });
    demo.write({ '.git/hooks/pre-commit': '#!/bin/sh\ngit add edited.txt\n', 'edited.txt': 'mine\n' });
    expectExit(await demo.run(), 0);
    expect([committedFiles(demo), demo.git('status', '--porcelain')]).toEqual([WORK, ' M edited.txt']);
  });

  it("keeps the answer to a block, where the user's commit conflicts with the work", async () => {
    const blocked = { reply: { status: 'blocked', summary: 'Which factor?' } };
    const demo = project({ script: { 'green:double': [blocked, double.green] } });
    expectExit(await demo.run(), 3);
    const answers = demo.read('.planning/questions.md');
    demo.write({ '.planning/questions.md': answers.replace(/^Answer: $/m, 'Answer: Take two.') });
    commit(demo.root, { [double.source]: '// mine\n' });

    const { stdout } = expectExit(await demo.cli('resume'), 0);
    expect(demo.calls('red').at(-1).prompt).toContain('Take two.');
    expect(stdout).toMatch(/## Undone or set aside\n\n- section-01-double starts again/);
  });
});

describe('commits', () => {
  it('land on the branch where the run began, also after a resume from another', async () => {
    const demo = await halfDoneRun();
    demo.git('switch', '-qc', 'elsewhere', 'HEAD^');
    commit(demo.root, { 'spec.md': '# Another spec\n' });
    expectExit(await demo.cli('resume', '--max-calls', 'none'), 0);
    expect(demo.git('log', '-2', '--format=%s', 'main').split('\n')).toEqual([TRIPLE, DOUBLE]);
    expect([demo.git('branch', '--show-current'), demo.commits(), demo.calls('revise')]).toEqual(['elsewhere', [], []]);
    expect((await demo.report()).verdict.answer).not.toBe('no');
  });

  it('land on the current branch where a finished command is followed by another', async () => {
    const demo = project();
    expectExit(await demo.cli('architect', 'spec.md', '--auto'), 0);
    demo.git('switch', '-qc', 'feature');
    expectExit(await demo.cli('execute'), 0);
    expect([demo.commits(), demo.git('log', '-1', '--format=%s', 'main')]).toEqual([[DOUBLE], 'chore: start']);
  });
});

describe('what was undone', () => {
  it('reaches the summary and the verdict, also from an earlier process', async () => {
    const demo = project({
      config: { reviewers: ['critic', 'sceptic'] },
      script: { 'review-plan@critic': { files: { 'scribble.txt': 'x' } } },
    });
    expectExit(await demo.run('--max-calls', '5'), 4);
    const { stdout } = expectExit(await demo.cli('resume', '--max-calls', 'none'), 0);
    const [, ref] =
      /## Undone or set aside\n\n- .* read-only step; that was undone: scribble.txt \(saved in (\S+)\)/.exec(stdout);
    expect(demo.git('show', `${ref}:scribble.txt`)).toBe('x');
    const report = await demo.report();
    expect(report.verdict).toMatchObject({ answer: 'look-first', reason: expect.stringContaining('1 undone change') });
    expect(concernOf(report, 'undone')).toContain('scribble.txt');
  });
});
