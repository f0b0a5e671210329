import { describe, expect, it } from 'vitest';
import { expectExit, feature, implementation, project, testFile, until } from '../../support/product.ts';
import { commit } from '../../support/repository.ts';
import { after, expectNoWorktrees, isMarked, mark, names, setMark, waitFor, waitForLanding } from './support.ts';

const [a, b] = ['a', 'b'].map((name) => feature(name));
const withFiles = (action, files) => ({ files: { ...action.files, ...files } });
/** Both start from the same commit, and `b` lands second. */
const race = (script, options) => {
  const green = script['green:b'] ?? b.green;
  return project({ features: [a, b], ...options, script: { ...script, 'green:b': after(waitForLanding('a'), green) } });
};

describe('the merge step', () => {
  it('resolves a conflict, and may leave no marker', async () => {
    const demo = race({
      'green:a': withFiles(a.green, { 'NOTES.md': 'a\n' }),
      'green:b': withFiles(b.green, { 'NOTES.md': 'b\n' }),
      merge: [{}, { files: { 'NOTES.md': 'a\nb\n' } }],
    });
    const { stderr } = expectExit(await demo.run('--jobs', '2'), 0);
    expect(stderr).toContain('section-02-b conflicts with newer commits in NOTES.md');
    const [first, second] = demo.calls('merge');
    expect(first.prompt).toMatch(/Files that conflict[\s\S]*- NOTES\.md/);
    expect(second.prompt).toMatch(/NOTES\.md:1: A conflict marker is left/);
    expect([names(demo), demo.read('NOTES.md')]).toEqual([['a', 'b'], 'a\nb\n']);
  });

  it('fixes a break that only the combination shows, with the tests frozen', async () => {
    const demo = race(
      {
        'green:a': withFiles(a.green, { 'src/factor.js': 'export const FACTOR = 2;\n' }),
        'green:b': { files: { [b.source]: `import { two } from './factor.js';\n${implementation('b', 'n * two')}` } },
        merge: [
          { files: { [b.test]: testFile('a', 'b multiplies', 'assert.equal(a(3), 6);') } },
          { files: { [b.source]: `import { FACTOR } from './factor.js';\n${implementation('b', 'n * FACTOR')}` } },
        ],
      },
      { files: { 'src/factor.js': 'export const two = 2;\n' } },
    );
    expectExit(await demo.run('--jobs', '2'), 0);
    expect(demo.calls('merge').map(({ prompt }) => /named 'two'|frozen\//.exec(prompt)?.[0])).toEqual([
      "named 'two'",
      'frozen/',
    ]);
    expect(demo.read(b.test)).toBe(b.red.files[b.test]);
    expectExit(await demo.cli('verify', 'HEAD~2..'), 0);
  });

  it("may edit a frozen file that conflicts, so long as both sides' tests pass", async () => {
    const shared = 'test/all.test.js';
    const [testOfA, testOfB] = [a, b].map(({ red, test }) => red.files[test]);
    const both = `${testOfA}\n${testOfB.split('\n').slice(2).join('\n')}`;
    const demo = race({
      'red:a': { files: { [a.source]: a.red.files[a.source], [shared]: testOfA } },
      'red:b': { files: { [b.source]: b.red.files[b.source], [shared]: testOfB } },
      merge: [testOfB, testOfA, both.replace("test('a", "test.skip('a"), both].map((text) => ({
        files: { [shared]: text },
      })),
    });
    expectExit(await demo.run('--jobs', '2'), 0);
    const refusals = demo
      .calls('merge')
      .slice(1)
      .map(({ prompt }) => /## Why[\s\S]*?"(\w) multiplies"/.exec(prompt)?.[1]);
    expect(refusals).toEqual(['a', 'b', 'a']);
    expect(demo.read(shared)).toBe(both);
  });

  it('holds up no other landing, and a section that fails in it is not done', async () => {
    const c = feature('c');
    const demo = race(
      {
        'green:a': withFiles(a.green, { 'NOTES.md': 'a\n' }),
        'green:b': withFiles(b.green, { 'NOTES.md': 'b\n' }),
        'green:c': after(waitFor('merging'), c.green),
        merge: after(`${mark('merging')}; ${waitForLanding('c')}`, {}),
      },
      { features: [a, b, c] },
    );
    const { stderr } = expectExit(await demo.run('--jobs', '3', '--max-tdd-iterations', '1'), 1);
    expect(stderr).toMatch(/section-02-b, failed: In its merge step/);
    expect([names(demo), demo.read('NOTES.md')]).toEqual([['a', 'c'], 'a\n']);

    demo.setScript({ merge: { files: { 'NOTES.md': 'a\nb\n' } } });
    expectExit(await demo.cli('resume'), 0);
    expect([names(demo), demo.calls('green').length]).toEqual([['a', 'c', 'b'], 3]);
  });
});

describe('--worktree', () => {
  /** Lets the user act while the builder is at work. */
  const meanwhile = async (act, { green = a.green, files = { 'README.md': 'Old.\n' } } = {}) => {
    const demo = project({
      features: [a],
      files,
      script: { 'green:a': after(`${mark('busy')}; ${waitFor('go')}`, green) },
    });
    const run = demo.run('--worktree');
    await until(() => isMarked(demo, 'busy'));
    expect(demo.has(a.test)).toBe(false);
    act(demo);
    setMark(demo, 'go');
    return { demo, result: await run };
  };

  it("leaves the user's edits, staged or not, and builds on their commits", async () => {
    const { demo, result } = await meanwhile(({ root, write, git }) => {
      commit(root, { 'mine.md': 'Committed.\n' }, 'docs: mine');
      write({ 'README.md': 'Edited.\n', 'staged.md': 'Staged.\n' });
      git('add', 'staged.md');
    });
    expect(expectExit(result, 0).stderr).toContain('you can keep working here');
    expect(demo.commits()).toEqual(['docs: mine', 'feat(section-01): a']);
    expect(demo.git('status', '--porcelain')).toBe(' M README.md\nA  staged.md');
  });

  it.each([
    ['edited', { 'README.md': 'Mine.\n' }],
    ['deleted', { 'README.md': null }],
    ['made', { 'src/a.js': 'Mine.\n' }],
  ])('waits rather than overwrite a file that the user %s', async (_, change) => {
    const { demo, result } = await meanwhile(({ write }) => write(change), {
      green: withFiles(a.green, { 'README.md': 'New.\n' }),
    });
    const [[path, content]] = Object.entries(change);
    expect(expectExit(result, 3).stderr).toContain(`uncommitted changes: ${path}`);
    expect([demo.commits(), demo.has(path) ? demo.read(path) : null]).toEqual([[], content]);

    demo.git('stash', '--include-untracked');
    expectExit(await demo.cli('resume'), 0);
    expect([names(demo), demo.calls('green').length]).toEqual([['a'], 1]);
  });

  it('lands on its own branch when the user switches to another', async () => {
    const { demo, result } = await meanwhile(({ git }) => git('switch', '-c', 'other'));
    expectExit(result, 0);
    expect([demo.commits(), demo.has(a.source)]).toEqual([[], false]);
    expect(demo.git('log', '-1', '--format=%s', 'main')).toBe('feat(section-01): a');
    demo.git('switch', 'main');
    demo.git('branch', '-d', 'other');
    expectNoWorktrees(demo);
  });
});
