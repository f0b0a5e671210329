import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { grantFor } from '../../src/agents/adapters/grant.ts';
import { cliNamed, loginPaths } from '../../src/agents/adapters/registry.ts';
import { accessTo, rulesFor } from '../../src/workspace/sandbox/rules.ts';
import { seatbeltProfile } from '../../src/workspace/sandbox/seatbelt.ts';
import { folder } from '../support/repository.ts';

const FILES = [
  '.ssh/id',
  '.aws/credentials',
  '.npmrc',
  '.claude/.credentials.json',
  '.claude/settings.json',
  '.codex/auth.json',
  'project/a',
  'work/a',
  '.cache/a',
  '.cargo/.package-cache',
  '.cargo/config.toml',
];

function accessIn({ env = {}, cli, opened = [] } = {}) {
  const home = folder(Object.fromEntries(FILES.map((name) => [name, ''])));
  const all = { HOME: home, ...env };
  const place = { write: [join(home, 'work')], read: [join(home, 'project')] };
  const grant = cli
    ? grantFor({ adapter: cliNamed(cli) }, all, { promptFile: join(folder(), 'prompt.md'), checkout: home })
    : {};
  const rules = rulesFor(
    all,
    [{ hide: loginPaths(all) }, place, grant],
    opened.map((name) => join(home, name)),
  );
  return Object.fromEntries(FILES.map((name) => [name, accessTo(join(home, name), rules)]));
}

const FOR_TESTS = {
  '.ssh/id': 'hide',
  '.aws/credentials': 'hide',
  '.npmrc': 'read',
  '.claude/.credentials.json': 'hide',
  '.claude/settings.json': 'hide',
  '.codex/auth.json': 'hide',
  'project/a': 'read',
  'work/a': 'write',
  '.cache/a': 'write',
  '.cargo/.package-cache': 'write',
  '.cargo/config.toml': 'read',
};
const FOR_CLAUDE = { ...FOR_TESTS, '.claude/.credentials.json': 'write', '.claude/settings.json': 'read' };

describe("the sandbox's rules", () => {
  it.each([
    ['tests', {}, FOR_TESTS],
    ['an agent', { cli: 'claude' }, FOR_CLAUDE],
    [
      'an agent on Bedrock',
      { cli: 'claude', env: { CLAUDE_CODE_USE_BEDROCK: '1' } },
      { ...FOR_CLAUDE, '.aws/credentials': 'write' },
    ],
    ['a sandbox_write of one credential folder', { opened: ['.ssh'] }, { ...FOR_TESTS, '.ssh/id': 'write' }],
    [
      'a sandbox_write of the whole home folder',
      { opened: ['.'] },
      { ...FOR_TESTS, '.npmrc': 'write', '.cargo/config.toml': 'write' },
    ],
  ])('for %s', (_, options, expected) => {
    expect(accessIn(options)).toEqual(expected);
  });

  it('hide a credential folder that is a link, where it really is', () => {
    const [home, dotfiles] = [folder(), folder({ 'ssh/id': '' })];
    symlinkSync(join(dotfiles, 'ssh'), join(home, '.ssh'));
    expect(accessTo(join(dotfiles, 'ssh/id'), rulesFor({ HOME: home }, [], []))).toBe('hide');
  });
});

describe('the macOS profile', () => {
  it('denies all writes, then follows the rules from the shallowest', () => {
    const rules = [
      { path: '/Users/a/.ssh', access: 'hide' },
      { path: '/Users/a/my "app"', access: 'write' },
      { path: '/Users/a/my "app"/.git', access: 'read' },
    ];
    expect(seatbeltProfile(rules).split('\n')).toEqual([
      '(version 1)',
      '(allow default)',
      '(deny file-write*)',
      '(allow file-write* (subpath "/dev"))',
      '(allow file-write* (subpath "/private/tmp"))',
      '(allow file-write* (subpath "/private/var/tmp"))',
      '(allow file-write* (subpath "/private/var/folders"))',
      '(deny file-read-data file-write* (subpath "/Users/a/.ssh"))',
      '(allow file-read-data file-write* (subpath "/Users/a/my \\"app\\""))',
      '(allow file-read-data (subpath "/Users/a/my \\"app\\"/.git"))',
      '(deny file-write* (subpath "/Users/a/my \\"app\\"/.git"))',
    ]);
  });
});
