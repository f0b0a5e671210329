import { spawnSync } from 'node:child_process';
import { chmodSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { expectExit, implementation, project, testFile } from '../../support/product.ts';
import { double } from '../safety/support.ts';

const PASSWORD = 'tr0ub4dor-3';
const SHARED = 'API_KEY=q7Zp2LmX9vRt\n';
const ENV = `NODE_ENV=development\n${SHARED}DATABASE_URL=postgres://app:${PASSWORD}@localhost/app\n`;

function withEnv(options = {}) {
  const demo = project({ ...options, files: { '.gitignore': '.env\n', '.env.example': SHARED } });
  demo.write({ '.env': ENV });
  return demo;
}

const filesHolding = (text, ...folders) =>
  spawnSync('grep', ['-rlF', '--exclude=.env', '--exclude=script.json', text, ...folders], { encoding: 'utf8' }).stdout;

describe('a password in an ignored .env', () => {
  it.each([[[]], [['--no-worktree']]])('is masked wherever a failing test takes it %j', async (flags) => {
    const body = "assert.equal(double(3), 6, (await import('node:fs')).readFileSync('.env', 'utf8'));";
    const test = testFile('double', 'double multiplies', body).replace('() =>', 'async () =>');
    const wrong = { files: { [double.source]: implementation('double', 'n * 3') }, shell: 'cat .env >&2' };
    const script = {
      'red:double': { files: { ...double.red.files, [double.test]: test } },
      'green:double': [{ ...wrong, reply: { status: 'done', summary: `Used ${PASSWORD}.` } }, double.green],
    };
    const demo = withEnv({ script });
    const { output } = expectExit(await demo.run('--record', join(demo.stage, 'recording'), ...flags), 0);
    expect(output + JSON.stringify(await demo.report())).not.toContain(PASSWORD);
    expect(filesHolding(PASSWORD, demo.root, demo.stage)).toBe('');
    expect(demo.calls('green')[1].prompt).toMatch(
      /NODE_ENV=development.*postgres:\/\/app:\[masked DATABASE_URL\]@localhost/s,
    );
  });

  it('is refused in a commit, unlike a value that the repository holds already', async () => {
    const compose = (password) => ({
      files: { ...double.green.files, 'docker-compose.yml': `environment:\n  - ${SHARED}  - DB=${password}\n` },
    });
    const demo = withEnv({ script: { 'green:double': [compose(PASSWORD), compose('from-the-environment')] } });
    expectExit(await demo.run(), 0);
    expect(demo.calls('green')[1].prompt).toMatch(/docker-compose.yml:3.*the value of DATABASE_URL in \.env/s);
    expect(demo.git('log', '--patch')).not.toContain(PASSWORD);
    expect(demo.read('docker-compose.yml')).toContain(SHARED);
  });

  it('is refused by gate, also once it is committed', async () => {
    const demo = withEnv();
    demo.write({ 'notes.txt': `Log in with ${PASSWORD}.\n` });
    demo.git('add', 'notes.txt');
    demo.git('commit', '--message', 'Add notes');
    const { output } = expectExit(await demo.cli('gate', '--static', '--base', 'HEAD~'), 1);
    expect(output).toContain('the value of DATABASE_URL in .env');
    expect(output).not.toContain(PASSWORD);
  });

  it('is masked in a loop', async () => {
    const demo = withEnv({
      script: { loop: { shell: 'cat .env >&2', text: `It is ${PASSWORD}.\n<promise>TASK_COMPLETE</promise>` } },
    });
    expect(expectExit(await demo.cli('loop', 'Look around.'), 0).output).not.toContain(PASSWORD);
    expect(filesHolding('It is [masked DATABASE_URL].', demo.root)).not.toBe('');
    expect(filesHolding(PASSWORD, demo.root, demo.stage)).toBe('');
  });
});

it('makes no copy of a private spec that others can read', async () => {
  const demo = project();
  demo.write({ 'private.md': '# Spec\n\nThe codename is Bluebird.\n' });
  chmodSync(join(demo.root, 'private.md'), 0o600);
  expectExit(await demo.cli('private.md', '--auto'), 0);
  expectExit(await demo.cli('report'), 0);
  const copies = filesHolding('Bluebird', join(demo.root, '.planning'), join(demo.root, '.ralph-state'))
    .trim()
    .split('\n');
  expect(copies.length).toBeGreaterThan(1);
  const paths = [...copies, join(demo.root, '.git/angry-ralph'), join(demo.root, '.ralph-state/report.html')];
  expect(paths.filter((path) => statSync(path).mode & 0o077)).toEqual([]);
});
