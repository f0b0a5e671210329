import { once } from 'node:events';
import { lstatSync, mkdirSync, readdirSync, readFileSync, statSync, symlinkSync, utimesSync } from 'node:fs';
import { createServer } from 'node:http';
import { dirname, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { expectExit } from '../support/product.ts';
import { usePackedLoopx } from './support/loopx.ts';

const project = usePackedLoopx();

describe('env', () => {
  const storeOf = ({ env }) => join(env.XDG_CONFIG_HOME, 'loopx/env');

  test('set, remove and list keep a private file of KEY=VALUE lines', async () => {
    const made = project();
    const env = async (...args) => expectExit(await made.loopx('env', ...args), 0).stdout;
    expect(await env('list')).toBe('');
    for (const pair of [
      ['B', 'old'],
      ['C', 'gone'],
      ['B', '--a b=c'],
      ['A', 'two\nlines'],
    ])
      await env('set', ...pair);
    await env('remove', 'C');
    await env('remove', 'C');
    expect(await env('list')).toBe('A="two\\nlines"\nB=--a b=c\n');
    expect(readFileSync(storeOf(made), 'utf8')).toBe('B=--a b=c\nA="two\\nlines"\n');
    expect(statSync(storeOf(made)).mode & 0o777).toBe(0o600);
    expect(readdirSync(dirname(storeOf(made)))).toEqual(['env']);
    expect(expectExit(await made.loopx('env', 'set', 'A-B', 'c'), 2).stderr).toContain('"A-B" cannot be');
  });

  test('-e beats the store, which beats the inherited environment, and none hides loopx', async () => {
    const { loopx, loopxWith } = project(
      { 'default.sh': 'loopx output --stop --result "$A $B $C"' },
      { vars: 'A=file\nPATH=/nowhere\nLOOPX_BIN=/nowhere' },
    );
    for (const name of ['A', 'B']) await loopx('env', 'set', name, 'store');
    expect((await loopxWith({ A: 'own', B: 'own', C: 'own' }, '-e', 'vars')).output).toBe('file store own\n');
  });

  test('edits at the same time all count, also after a crash left the lock', async () => {
    const made = project();
    mkdirSync(`${storeOf(made)}.lock`, { recursive: true });
    utimesSync(`${storeOf(made)}.lock`, 1, 1);
    await made.loopx('env', 'set', 'A', '1');
    await Promise.all([...'BCDEFGHI'].map((name) => made.loopx('env', 'set', name, '1')));
    expect((await made.loopx('env', 'list')).stdout.replaceAll('=1\n', '')).toBe('ABCDEFGHI');
  });

  test('an edit keeps comments and a link, and never overwrites a store that it cannot read', async () => {
    const made = project({}, { dotfile: '# mine\nexport A=1 # one\n' });
    mkdirSync(dirname(storeOf(made)), { recursive: true });
    symlinkSync(join(made.root, 'dotfile'), storeOf(made));
    await made.loopx('env', 'set', 'B', '2');
    expect([made.read('dotfile'), lstatSync(storeOf(made)).isSymbolicLink()]).toEqual([
      '# mine\nexport A=1 # one\nB=2\n',
      true,
    ]);
    made.write({ dotfile: 'broken' });
    expect(expectExit(await made.loopx('env', 'set', 'B', '3'), 2).stderr).toContain('Line 1');
    expect(made.read('dotfile')).toBe('broken');
  });
});

describe('install', () => {
  const LARGE = '#'.repeat(2 ** 20 + 1);
  const ROUTES = {
    'lost.sh': (response) => response.writeHead(404).end('no'),
    'moved.sh': (response) => response.writeHead(302, { location: '/other.txt' }).end(),
    'large.sh': (response) => response.end(LARGE),
    'endless.sh': (response) => response.write(LARGE),
    'zipped.sh': (response) => response.writeHead(200, { 'content-encoding': 'gzip' }).end(gzipSync(LARGE)),
    'cut.sh': (response) => response.writeHead(200, { 'content-length': 99 }).write('echo', () => response.destroy()),
    'page.sh': (response) => response.end('\n<!DOCTYPE html>'),
    'empty.sh': (response) => response.end(),
    'silent.sh': () => {},
    'stalled.sh': (response) => response.write('echo'),
    'trickle.sh': (response) => {
      const timer = setInterval(() => response.write('#'), 20);
      response.on('close', () => clearInterval(timer));
    },
  };
  const server = createServer(({ url }, response) =>
    (ROUTES[url.slice(1)] ?? (() => response.end('echo fetched')))(response),
  );
  const at = (path) => `http://127.0.0.1:${server.address().port}/${path}`;
  beforeAll(() => once(server.listen(0, '127.0.0.1'), 'listening'));
  afterAll(() => server.close().closeAllConnections());

  test.each([
    ['dir/hello.sh?ref=a.txt', 'hello'],
    ['moved.sh', 'moved'],
  ])('%s becomes a script', async (path, name) => {
    const { loopx, root } = project();
    expectExit(await loopx('install', at(path)), 0);
    expect(readdirSync(join(root, '.loopx'))).toEqual([`${name}.sh`]);
    expect((await loopx(name, '-n', '1')).stdout).toBe('fetched\n');
  });

  test.each([
    ['tool.py', 2, 'extensions'],
    ['', 2, 'extensions'],
    ['a%2F..%2F..%2Fup.sh', 2, "not a script's file name"],
    ['env.ts', 2, 'reserved'],
    ['-x.sh', 2, 'cannot start with "-"'],
    ['lost.sh', 1, 'HTTP 404'],
    ['large.sh', 1, 'too large'],
    ['endless.sh', 1, 'too large'],
    ['zipped.sh', 1, 'too large'],
    ['cut.sh', 1, 'could not be downloaded'],
    ['page.sh', 1, 'web page'],
    ['empty.sh', 1, 'is empty'],
    ['silent.sh', 1, 'stalled', '0.3'],
    ['stalled.sh', 1, 'stalled', '0.3'],
    ['trickle.sh', 1, 'raise --timeout-seconds', '0.3'],
  ])('"%s" is refused, and nothing is left', async (path, code, message, seconds = '60') => {
    const { loopx, root } = project();
    expect(expectExit(await loopx('install', at(path), '--timeout-seconds', seconds), code).stderr).toContain(message);
    expect(readdirSync(root)).toEqual([]);
  });

  test('a name is taken under any extension, and only a URL will do', async () => {
    const { loopx, root, read } = project({ 'mine.ts': 'mine' });
    for (const file of ['mine.ts', 'mine.sh'])
      expect(expectExit(await loopx('install', at(file)), 2).stderr).toContain('.loopx/mine.ts already exists');
    expect(expectExit(await loopx('install', 'local.sh'), 2).stderr).toContain('not an http or https URL');
    expect([readdirSync(join(root, '.loopx')), read('.loopx/mine.ts')]).toEqual([['mine.ts'], 'mine']);
  });
});
