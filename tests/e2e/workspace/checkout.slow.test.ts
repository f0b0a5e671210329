import { execSync } from 'node:child_process';
import { describe, expect, it } from 'vitest';
import { expectExit, project } from '../../support/product.ts';
import { DOUBLE, double, killedRun, TRACKED_USER_FILES } from '../safety/support.ts';
import { committedFiles, concernOf, greenUsing, logOf } from './support.ts';

const inCheckout = (options = {}) => ({
  files: TRACKED_USER_FILES,
  ...options,
  config: { worktree: false, ...options.config },
});

describe('--no-worktree', () => {
  it("runs the tests at the checkout's path, beside an uncommitted spec and ignored data", async () => {
    const demo = project({
      files: { '.gitignore': 'data\n' },
      config: { test: 'pwd >> "$XDG_CONFIG_HOME/places"; node --test' },
    });
    demo.write({ 'spec.md': '# Spec\n\nEdited.\n', 'data/dev.db': 'rows' });
    demo.write({ '.git/hooks/pre-commit': '#!/bin/sh\ngit diff --cached --name-only > "$XDG_CONFIG_HOME/hook"\n' });
    expect(expectExit(await demo.run('--no-worktree'), 0).stderr).toMatch(
      /do not edit files, commit, stash or switch branch/,
    );
    expect([...new Set(logOf(demo, 'places'))]).toEqual([demo.root]);
    expect([committedFiles(demo), logOf(demo, 'hook')]).toEqual([
      [double.source, double.test],
      [double.source, double.test],
    ]);
    expect([demo.git('status', '--porcelain'), demo.read('data/dev.db')]).toEqual([' M spec.md', 'rows']);
  });

  it.each([
    ['edited.txt', () => {}],
    ['new.txt', () => {}],
    ['staged.txt', (demo) => demo.git('add', 'staged.txt')],
    ['edited.txt', (demo) => demo.git('update-index', '--skip-worktree', 'edited.txt')],
  ])('refuses a checkout in which %s has changed', async (path, mark) => {
    const demo = project(inCheckout());
    demo.write({ [path]: 'mine\n' });
    mark(demo);
    expect(expectExit(await demo.run(), 2).stderr).toContain(
      `needs a clean checkout, and this one has uncommitted changes: ${path}.`,
    );
    expect([demo.read(path), demo.calls()]).toEqual(['mine\n', []]);
    expectExit(await demo.run('--worktree'), 0);
    expect(demo.read(path)).toBe('mine\n');
  });

  it("takes an agent's commit off the branch, and says so in the summary and the verdict", async () => {
    const shell = 'git add -A && git commit -qm unjudged';
    const demo = project(inCheckout({ script: { 'green:double': { ...double.green, shell } } }));
    expect(expectExit(await demo.run('--sandbox', 'off'), 0).stdout).toMatch(
      /## Undone or set aside\n\n- maker committed or switched branch/,
    );
    expect([demo.commits(), demo.git('status', '--porcelain')]).toEqual([[DOUBLE], '']);
    expect(concernOf(await demo.report(), 'undone')).toContain('HEAD was put back');
  });

  it('does not commit work that needs code in an ignored folder', async () => {
    const hidden = greenUsing('../out/two.js', { 'out/two.js': 'export const two = 2;\n' });
    const demo = project(
      inCheckout({ files: { '.gitignore': 'out\n' }, script: { 'green:double': [hidden, double.green] } }),
    );
    demo.write({ 'out/mine.js': '' });
    expectExit(await demo.run(), 0);
    expect(demo.calls('green')[1].prompt).toMatch(/ignored files.*out\/two.js/);
    expect([demo.has('out/mine.js'), demo.has('out/two.js')]).toEqual([true, false]);
  });

  it('keeps a file that was written while the tests ran', async () => {
    const test =
      '[ -e "$XDG_CONFIG_HOME/edited" ] || { touch "$XDG_CONFIG_HOME/edited"; echo mine > idea.txt; }; node --test';
    const demo = project(inCheckout({ config: { test } }));
    const { stdout } = expectExit(await demo.run(), 0);
    expect(demo.has('idea.txt')).toBe(false);
    execSync(/git restore .*/.exec(stdout)[0], { cwd: demo.root });
    expect(demo.read('idea.txt')).toBe('mine\n');
  });

  it('leaves the checkout clean when it pauses', async () => {
    const demo = project(inCheckout());
    expectExit(await demo.run('--max-calls', '4'), 4);
    expect(demo.git('status', '--porcelain')).toBe('');
    expect(demo.git('show', `${(await demo.status()).saved_at}:${double.test}`)).toContain('double multiplies');
    expectExit(await demo.cli('resume', '--max-calls', 'none'), 0);
    expect([demo.commits(), demo.calls('red').length]).toEqual([[DOUBLE], 1]);
  });

  it("sets a killed agent's work and commit aside, and leaves what the user wrote afterwards", async () => {
    const action = { shell: 'git add -A && git commit -qm unjudged', files: { 'half-done.js': 'x' } };
    const demo = await killedRun({ ...inCheckout(), config: { worktree: false, sandbox: 'off' }, action });
    demo.write({ 'edited.txt': 'mine\n' });
    expect(expectExit(await demo.cli('resume'), 2).stderr).toMatch(
      /killed run left were set aside: half-done.js.*changes: edited.txt\./s,
    );
    expect([demo.commits(), demo.git('status', '--porcelain')]).toEqual([[], ' M edited.txt']);
    demo.git('commit', '-qam', 'chore: mine');
    expect(expectExit(await demo.cli('resume'), 0).stdout).toMatch(/## Undone or set aside.*half-done.js/s);
    expect(demo.commits()).toEqual([DOUBLE]);
  });
});
