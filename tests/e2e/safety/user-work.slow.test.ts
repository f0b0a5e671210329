import { execSync } from 'node:child_process';
import { describe, expect, it } from 'vitest';
import { expectExit, project } from '../../support/product.ts';
import { addUserWork, DOUBLE, double, TRACKED_USER_FILES, uncommitted } from './support.ts';

describe("the user's work", () => {
  it.each([
    ['edits and deletes it', 'echo x > staged.txt; echo x > deleted.txt; echo x > .env; rm -r edited.txt my*'],
    ['runs git clean -fdx', 'git clean -fdxq'],
    ['stashes it', 'git add src test && git commit -qm tests src test && git stash -qu'],
    ['commits it on another branch of yours', 'git checkout -q other && git add -Af && git commit -qm everything'],
    [
      'puts a link in place of its folder',
      'rm -r my* && mkdir "$XDG_CONFIG_HOME/out" && ln -s "$XDG_CONFIG_HOME/out" "my notes"',
    ],
  ])('is as it was, and in no commit, after an agent %s', async (_, shell) => {
    const files = { ...double.red.files, ...double.green.files };
    const demo = project({ files: TRACKED_USER_FILES, script: { 'green:double': [{ shell, files }, { files }] } });
    demo.git('branch', 'other');
    addUserWork(demo);
    demo.write({ 'spec.md': '# Spec\n\nEdited, and not committed.\n' });
    const before = uncommitted(demo);

    const { stderr } = expectExit(await demo.run(), 0);
    expect(stderr).toContain("Edits made in this checkout while the run goes on count as the agent's.");
    expect(stderr).toMatch(/warning: maker (changed or deleted|committed)/);
    expect(uncommitted(demo)).toEqual(before);
    expect(demo.git('branch', '--show-current')).toBe('main');
    expect(demo.commits()).toEqual([DOUBLE]);
    expect(demo.git('show', '--format=', '--name-only').split('\n')).toEqual([double.source, double.test]);
    expect(demo.git('rev-parse', 'other')).toBe(demo.git('rev-parse', 'HEAD^'));
    expect(demo.has('.planning/angry-ralph-plan.md')).toBe(true);
  });

  it('is named in the summary where a commit needs it', async () => {
    const source = `import './mine.js';\n${double.green.files[double.source]}`;
    const demo = project({ script: { 'green:double': { files: { [double.source]: source } } } });
    demo.write({ 'src/mine.js': 'export {};\n' });
    expect(expectExit(await demo.run(), 0).stdout).toContain('This uses src/mine.js, an untracked file');
  });

  it('is not captured where an agent stops ignoring it', async () => {
    const demo = project({
      files: TRACKED_USER_FILES,
      script: { 'green:double': { ...double.green, shell: 'echo dist > .gitignore' } },
    });
    demo.write({ '.env': 'MODE=mine\n' });
    expectExit(await demo.run(), 0);
    expect(demo.git('log', '--all', '--format=%s', '--', '.env')).toBe('');
    expect(demo.read('.env')).toBe('MODE=mine\n');
  });

  it('makes a section that needs it wait, until it is committed', async () => {
    const demo = project({ script: { 'red:double': [double.red] } });
    demo.write({ [double.source]: '// mine\n' });
    expect(expectExit(await demo.run(), 3).stderr).toMatch(/uncommitted changes: src\/double.js\. Commit or stash/);
    expect(demo.read(double.source)).toBe('// mine\n');
    demo.git('add', '-A');
    demo.git('commit', '-qm', 'chore: mine');
    expectExit(await demo.cli('resume'), 0);
    expect(demo.commits()).toEqual([DOUBLE]);
  });

  it('can be brought back where it was written while the tests ran', async () => {
    const demo = project();
    const test =
      '[ -e "$XDG_CONFIG_HOME/edited" ] || { touch "$XDG_CONFIG_HOME/edited"; echo mine > idea.txt; }; node --test';
    const { stderr } = expectExit(await demo.run('--test', test), 0);
    expect(demo.git('ls-files', '--cached', '--others', 'idea.txt')).toBe('');
    execSync(/git restore .*/.exec(stderr)[0], { cwd: demo.root });
    expect(demo.read('idea.txt')).toBe('mine\n');
  });

  it('gets a right index once something that held its lock lets go', async () => {
    const demo = project();
    demo.write({ '.git/hooks/post-commit': '#!/bin/sh\ntouch .git/index.lock\n' });
    expect(expectExit(await demo.run(), 2).stderr).toContain('index.lock');
    demo.write({ '.git/index.lock': null });
    expectExit(await demo.cli('resume'), 0);
    expect(demo.commits()).toEqual([DOUBLE]);
    expect(demo.git('status', '--porcelain')).toBe('');
  });
});
