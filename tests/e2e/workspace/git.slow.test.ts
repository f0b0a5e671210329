import { execFileSync } from 'node:child_process';
import { describe, expect, it } from 'vitest';
import { BASE_FILES, expectExit, project } from '../../support/product.ts';
import { commit, folder, git, repository, writeFiles } from '../../support/repository.ts';
import { DOUBLE, double } from '../safety/support.ts';
import { logOf, ONE_TRY } from './support.ts';

const greenAfter = (shell, files = {}) => ({ 'green:double': { shell, files: { ...double.green.files, ...files } } });

describe("the user's git setup", () => {
  it('applies a hook that refuses a detached HEAD', async () => {
    const demo = project();
    demo.git('switch', '-qc', 'feature/login');
    demo.write({ '.git/hooks/pre-commit': '#!/bin/sh\ngit symbolic-ref --short HEAD >> "$XDG_CONFIG_HOME/hook"\n' });
    expectExit(await demo.run(...ONE_TRY), 0);
    expect(logOf(demo, 'hook')).toEqual(['feature/login']);
  });

  it('applies git-crypt', async () => {
    const demo = project({
      script: greenAfter('grep -q plain old.key && git status && git diff HEAD', { 'new.key': 'also plain' }),
    });
    demo.git('crypt', 'init');
    commit(demo.root, { '.gitattributes': '*.key filter=git-crypt diff=git-crypt\n', 'old.key': 'plain' });
    expectExit(await demo.run(...ONE_TRY), 0);
    expect(demo.git('cat-file', 'blob', 'HEAD:new.key')).toContain('GITCRYPT');
    expect([demo.read('new.key'), demo.git('status', '--porcelain')]).toEqual(['also plain', '']);
  });

  it('applies Git LFS', async () => {
    const demo = project({ script: greenAfter('grep -q large old.bin && git status', { 'new.bin': 'larger' }) });
    demo.git('lfs', 'install', '--local');
    commit(demo.root, { '.gitattributes': '*.bin filter=lfs diff=lfs merge=lfs -text\n', 'old.bin': 'large' });
    expectExit(await demo.run(...ONE_TRY), 0);
    expect(demo.git('cat-file', 'blob', 'HEAD:new.bin')).toContain('oid sha256:');
    expect([demo.read('new.bin'), demo.git('status', '--porcelain')]).toEqual(['larger', '']);
  });

  it("applies an identity and a signing key that only the checkout's path selects", async () => {
    const demo = project();
    const keys = folder();
    execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', `${keys}/key`]);
    writeFiles(keys, {
      work: `[user]\nname = "Ada \\"A\\" L"\nemail = ada@example.com\nsigningKey = ${keys}/key\n[gpg]\nformat = ssh\n[commit]\ngpgSign\n`,
    });
    git(demo.root, 'config', '--global', `includeIf.gitdir:${demo.root}/.path`, `${keys}/work`);
    expectExit(await demo.run(), 0);
    expect(demo.git('cat-file', 'commit', 'HEAD')).toMatch(
      /^author Ada "A" L <ada@example.com>.*^gpgsig -----BEGIN SSH/ms,
    );
  });

  it('applies sparse patterns, and keeps what they leave out', async () => {
    const demo = project({
      files: { 'huge/data.txt': 'x', 'src/kept.js': 'export {};\n' },
      script: greenAfter('test ! -e huge'),
    });
    demo.git('sparse-checkout', 'set', '--sparse-index', 'src', 'test');
    expectExit(await demo.run(...ONE_TRY), 0);
    expect([demo.git('show', 'HEAD:huge/data.txt'), demo.has('huge'), demo.git('status', '--porcelain')]).toEqual([
      'x',
      false,
      '',
    ]);
  });

  it('brings submodules of submodules, and tags', async () => {
    const add = (root, url, path) => {
      git(root, '-c', 'protocol.file.allow=always', 'submodule', 'add', '-q', url, path);
      commit(root, {});
    };
    const outer = repository({ 'outer.txt': 'x' });
    add(outer, repository({ 'inner.txt': 'x' }), 'inner');
    const demo = project({
      script: greenAfter('test -f lib/inner/inner.txt && git describe --tags && test -z "$(git -C lib remote)"'),
    });
    add(demo.root, outer, 'lib');
    demo.git('-c', 'protocol.file.allow=always', 'submodule', 'update', '-q', '--init', '--recursive');
    demo.git('tag', 'v1');
    expectExit(await demo.run(...ONE_TRY), 0);
    expect(demo.commits()).toEqual([DOUBLE]);
  });

  it.each([
    ['a linked worktree', (source, root) => git(source, 'worktree', 'add', '-q', '-b', 'side', root)],
    ['a shallow clone', (source, root) => git(source, 'clone', '-q', '--depth=1', `file://${source}`, root)],
    [
      'a repository with SHA-256 ids',
      (_, root) => {
        git(root, 'init', '-q', '--object-format=sha256');
        commit(root, BASE_FILES);
      },
    ],
  ])('may be %s', async (_, make) => {
    const [source, root] = [repository(BASE_FILES), folder()];
    commit(source, { 'more.txt': 'x' });
    make(source, root);
    const demo = project({ root, script: greenAfter('git log && git status') });
    expectExit(await demo.run(...ONE_TRY), 0);
    expect([demo.commits(), demo.git('status', '--porcelain')]).toEqual([[DOUBLE], '']);
  });
});

describe("what an agent writes to the workspace's git folder", () => {
  it('never runs in our git calls or at the commit', async () => {
    const trap = 'touch $XDG_CONFIG_HOME/trap; echo ran > $XDG_CONFIG_HOME/trap';
    const shell = [
      `git config core.fsmonitor '${trap}'`,
      `git config filter.x.clean '${trap}; cat'`,
      "echo '* filter=x' > .git/info/attributes",
      `printf '#!/bin/sh\\n${trap}\\n' > .git/hooks/pre-commit; chmod +x .git/hooks/pre-commit`,
    ].join('; ');
    const demo = project({ script: greenAfter(shell) });
    expectExit(await demo.run(...ONE_TRY), 0);
    expect(logOf(demo, 'trap')).toEqual([]);
  });

  it('may be gone altogether', async () => {
    const demo = project({ script: greenAfter('rm -rf .git') });
    expectExit(await demo.run(...ONE_TRY), 0);
    expect(demo.commits()).toEqual([DOUBLE]);
  });
});
