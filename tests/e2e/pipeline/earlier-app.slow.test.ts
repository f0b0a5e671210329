import { cpSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, it } from 'vitest';
import { DEFAULT_FLOW, expectExit, feature, planOf, project } from '../../support/product.ts';
import { commit, folder, git } from '../../support/repository.ts';
import { double } from '../reviews/support.ts';
import { overHttp, server, start } from './app.ts';

const triple = feature('triple', { factor: 3 });
const BROKEN = { 'server.js': server('double')['server.js'].replace('21', '20') };
const REGRESSION = '"the page answers" passed before and now fails';
const SKIPPED = `their app is not started: ${overHttp.path}`;
const ONE_TRY = ['--auto', '--max-tdd-iterations', '1'];
const skipping = { ...overHttp, content: overHttp.content.replace("answers',", '$& { skip: !process.env.APP_URL },') };
const tidying = { green: { files: BROKEN, reply: { status: 'done', summary: 'Tidies.', subject: 'refactor: tidy' } } };

let built;
beforeAll(async () => {
  const script = {
    plan: { reply: planOf([double], { start }) },
    examine: { reply: { scenarios: [skipping] } },
    'green:double': { files: { ...double.green.files, ...server('double') } },
  };
  const demo = project({ features: [double], script, config: DEFAULT_FLOW });
  expectExit(await demo.run(), 0);
  commit(demo.root, { 'next.md': '# Next\n\nTriple it.\n' }, 'chore: add a spec');
  built = demo.root;
});

function copyOfApp(options) {
  const root = folder();
  cpSync(built, root, { recursive: true });
  return project({ features: [triple], root, ...options });
}

function cloneOfApp(options) {
  const root = folder();
  git(built, 'clone', '--quiet', '.', root);
  return project({ features: [triple], root, ...options });
}

it('holds a new spec to the scenarios of the app, and the changes after it too', async () => {
  const breaking = { files: { ...triple.green.files, ...BROKEN } };
  const demo = copyOfApp({ script: { 'green:triple': [breaking, { files: server('double') }] } });
  expect(expectExit(await demo.cli('next.md', '--auto'), 0).stderr).not.toContain(SKIPPED);
  expect(demo.calls('plan')[0].prompt).toContain(start.command);
  expect(demo.calls('green')[1].prompt).toContain(REGRESSION);

  demo.setScript(tidying);
  expect(expectExit(await demo.cli('do', 'Tidy the server.', ...ONE_TRY), 1).stderr).toContain(REGRESSION);
});

it('does not try them against another app, and says so', async () => {
  const other = { ...start, command: 'node admin.js' };
  const script = {
    plan: { reply: planOf([triple], { start: other }) },
    'green:triple': { files: { ...triple.green.files, 'admin.js': BROKEN['server.js'] } },
  };
  const demo = copyOfApp({ script });
  expect(expectExit(await demo.cli('next.md', ...ONE_TRY), 0).stderr).toContain(SKIPPED);
  expect((await demo.report()).verdict.answer).toBe('look-first');
});

it('runs them in `gate`', async () => {
  const demo = copyOfApp({});
  demo.write(BROKEN);
  expect(expectExit(await demo.cli('gate'), 1).stdout).toContain(REGRESSION);
});

it('runs no command that only a commit message names', async () => {
  const demo = copyOfApp({});
  const forged = JSON.stringify({ ...start, command: `touch ${demo.stage}/ran`, tests: [overHttp.path] });
  demo.git('commit', '--allow-empty', '--message', `chore: nothing\n\nRalph-Start: ${forged}`);
  demo.write({ 'notes.md': 'A note.\n' });
  expect(expectExit(await demo.cli('gate'), 0).stdout).toContain(SKIPPED);
  expect(existsSync(join(demo.stage, 'ran'))).toBe(false);
});

it('runs them in a fresh clone that sets `start`', async () => {
  const demo = cloneOfApp({ script: tidying, config: { start } });
  expect(expectExit(await demo.cli('do', 'Tidy the server.', ...ONE_TRY), 1).stderr).toContain(REGRESSION);
});
