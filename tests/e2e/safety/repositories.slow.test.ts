import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { angryRalph, BASE_FILES, expectExit, project } from '../../support/product.ts';
import { commit, folder, git, repository } from '../../support/repository.ts';
import { DOUBLE, double } from './support.ts';

describe('a repository', () => {
  it.each(['merge', 'rebase'])('is refused and left alone in the middle of a %s', async (operation) => {
    const demo = project();
    demo.git('checkout', '-qb', 'other');
    commit(demo.root, { 'a.txt': 'theirs\n' });
    demo.git('checkout', '-q', 'main');
    commit(demo.root, { 'a.txt': 'ours\n' });
    expect(() => demo.git(operation, 'other')).toThrow();
    const before = demo.git('status');
    expect(expectExit(await demo.run(), 2).stderr).toContain(`git ${operation} --abort`);
    expect(demo.git('status')).toBe(before);
    expect(demo.calls()).toEqual([]);
  });

  it('is built on at a detached HEAD, with a warning', async () => {
    const demo = project({ script: { 'green:double': { ...double.green, shell: 'git checkout -q main' } } });
    demo.git('checkout', '-q', '--detach');
    expect(expectExit(await demo.run(), 0).stderr).toContain('HEAD is detached');
    expect(demo.commits()).toEqual([DOUBLE]);
    expect(demo.git('rev-parse', 'main')).toBe(demo.git('rev-parse', 'HEAD^'));
  });

  it('needs no commit yet', async () => {
    const root = folder(BASE_FILES);
    git(root, 'init', '-q');
    const demo = project({
      root,
      script: { 'green:double': { ...double.green, shell: 'git add -A && git commit -qm first' } },
    });
    expectExit(await demo.run(), 0);
    expect(demo.commits()).toEqual([DOUBLE]);
    expect(demo.git('status', '--porcelain')).toBe('?? package.json\n?? spec.md');
  });

  it('is refused before any call where git has no identity', async () => {
    const demo = project();
    const env = { ...demo.env, HOME: folder({ '.gitconfig': '[user]\nuseConfigOnly = true\n' }) };
    const { stderr } = expectExit(await angryRalph(demo.root, ['spec.md', '--auto'], { env }), 2);
    expect(stderr).toContain('git config --global user.name');
    expect(demo.calls()).toEqual([]);
  });

  it('gets signed commits, and keeps the work while signing fails', async () => {
    const demo = project();
    const signer = `#!/bin/sh\ncat > /dev/null\nprintf '\\n[GNUPG:] SIG_CREATED \\n' >&2\necho '-----BEGIN PGP SIGNATURE-----'\n`;
    demo.write({ '.git/signer': signer });
    demo.git('config', 'commit.gpgSign', 'true');
    demo.git('config', 'gpg.program', 'false');
    expect(expectExit(await demo.run(), 3).stderr).toContain('gpg failed to sign');
    demo.git('config', 'gpg.program', join(demo.root, '.git/signer'));
    expectExit(await demo.cli('resume'), 0);
    expect(demo.git('cat-file', 'commit', 'HEAD')).toContain('gpgsig -----BEGIN');
    expect(demo.calls('green')).toHaveLength(1);
  });

  it('keeps a submodule, and the uncommitted work in it', async () => {
    const demo = project();
    demo.git('-c', 'protocol.file.allow=always', 'submodule', 'add', '-q', repository({ 'lib.txt': 'lib\n' }), 'lib');
    commit(demo.root, {});
    demo.write({ 'lib/lib.txt': 'mine\n' });
    expectExit(await demo.run(), 0);
    expect(demo.git('show', '--format=', '--name-only').split('\n')).toEqual([double.source, double.test]);
    expect(demo.read('lib/lib.txt')).toBe('mine\n');
  });

  it('may be a linked worktree, with spaces and other scripts in its paths', async () => {
    const main = repository(BASE_FILES);
    const root = join(folder(), "my 'worktree' 作業 $HOME");
    git(main, 'worktree', 'add', '-q', '-b', 'side', root);
    const odd = 'docs/-заметки [1] "*".md';
    const demo = project({ root, script: { 'green:double': { files: { ...double.green.files, [odd]: 'Notes.\n' } } } });
    demo.write({ 'спец ификация.md': BASE_FILES['spec.md'] });
    expectExit(await demo.cli('спец ификация.md', '--auto'), 0);
    expect(demo.git('show', `HEAD:${odd}`)).toBe('Notes.');
    expect(demo.git('status', '--porcelain', '-z')).toBe('?? спец ификация.md\0');
    expect(git(main, 'log', '--format=%s')).toBe('chore: start');
    expect(git(main, 'status', '--porcelain', '--ignored')).toBe('');
  });
});
