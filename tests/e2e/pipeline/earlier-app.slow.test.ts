import { cpSync } from 'node:fs';
import { beforeAll, expect, it } from 'vitest';
import { DEFAULT_FLOW, expectExit, feature, planOf, project } from '../../support/product.ts';
import { commit, folder, git } from '../../support/repository.ts';
import { double } from '../reviews/support.ts';
import { overHttp, server, start } from './app.ts';

const triple = feature('triple', { factor: 3 });
const BROKEN = { 'server.js': server('double')['server.js'].replace('21', '20') };
const REGRESSION = '"the page answers" passed before and now fails';
const SKIPPED = `how to start their app: ${overHttp.path}`;
const ONE_TRY = ['--auto', '--max-tdd-iterations', '1'];
const skipping = { ...overHttp, content: overHttp.content.replace("answers',", '$& { skip: !process.env.APP_URL },') };
const tidying = { green: { files: BROKEN, reply: { status: 'done', summary: 'Tidies.', subject: 'refactor: tidy' } } };

const BUILDS_APP = {
  plan: { reply: planOf([double], { start }) },
  examine: { reply: { scenarios: [skipping] } },
  'green:double': { files: { ...double.green.files, ...server('double') } },
};

let built;
beforeAll(async () => {
  const demo = project({ features: [double], script: BUILDS_APP, config: DEFAULT_FLOW });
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

const building = (files, plan = {}) => ({
  plan: { reply: planOf([triple], plan) },
  'green:triple': { files: { ...triple.green.files, ...files } },
});
const gate = async (demo, code) => expectExit(await demo.cli('gate'), code).stdout;

it.each([[[]], [['queue']]])('holds a new spec to the scenarios of the app, with %j', async (command) => {
  const demo = copyOfApp({ script: building(BROKEN) });
  expect(expectExit(await demo.cli(...command, 'next.md', ...ONE_TRY), 1).stderr).toContain(REGRESSION);
});

it('runs them against their own app, where a new spec has built another', async () => {
  const script = building({ 'admin.js': BROKEN['server.js'] }, { start: { ...start, command: 'node admin.js' } });
  const demo = copyOfApp({ script });
  expectExit(await demo.cli('next.md', ...ONE_TRY), 0);
  expect(expectExit(await demo.cli('verify', 'HEAD^!'), 0).stderr).toContain('against the app');
  demo.setScript(tidying);
  expect(expectExit(await demo.cli('do', 'Tidy the server.', ...ONE_TRY), 1).stderr).toContain(REGRESSION);
});

it('follows the app to a new entry point', async () => {
  const moved = { 'server.js': null, 'app.js': server('double')['server.js'] };
  const demo = copyOfApp({ script: building(moved, { start: { ...start, command: 'node app.js' } }) });
  expectExit(await demo.cli('next.md', ...ONE_TRY), 0);
  demo.write({ 'app.js': BROKEN['server.js'] });
  expect(await gate(demo, 1)).toContain(REGRESSION);
});

it("runs the user's `start` in place of an earlier plan's", async () => {
  const demo = copyOfApp({ config: { start: { ...start, command: 'node ./server.js' } } });
  demo.write(BROKEN);
  const { stderr } = expectExit(await demo.cli('gate'), 1);
  expect(stderr).toContain('node ./server.js: started');
  expect(stderr).not.toContain(start.command);
});

it('follows a scenario to a new name', async () => {
  const demo = copyOfApp({});
  demo.git('mv', overHttp.path, 'test/page.test.js');
  await gate(demo, 0);
  commit(demo.root, {});
  demo.write(BROKEN);
  expect(await gate(demo, 1)).toContain(REGRESSION);
});

it('shows why the app does not start, after a change and before one', async () => {
  const demo = copyOfApp({});
  commit(demo.root, { 'server.js': 'throw new Error("boom");\n' });
  expect(expectExit(await demo.cli('gate', '--base', 'HEAD^'), 1).stdout).toMatch(/boom.*Make the app start again/s);
  demo.write({ 'notes.md': 'A note.\n' });
  expect(await gate(demo, 0)).toMatch(/Before any change, .* The app does not start/);
});

it('in a fresh clone, runs no command that only a commit names, and needs `start`', async () => {
  const demo = cloneOfApp({ script: tidying });
  demo.write(BROKEN);
  expect(await gate(demo, 0)).toContain(SKIPPED);
  demo.write({ 'angry-ralph.yaml': JSON.stringify({ start }), ...server('double') });
  commit(demo.root, {});
  expect(expectExit(await demo.cli('do', 'Tidy the server.', ...ONE_TRY), 1).stderr).toContain(REGRESSION);
});

it('counts no scenario that an undo has removed', async () => {
  const demo = copyOfApp({ features: [double], script: BUILDS_APP, config: DEFAULT_FLOW });
  expectExit(await demo.cli('undo', '1', '--auto'), 0);
  expect(expectExit(await demo.cli('resume', '--auto'), 0).stdout).toContain('Scenarios: none');
  expect(demo.has(overHttp.path)).toBe(false);
  expect((await demo.report()).requirements[0].tests.map(({ name }) => name)).toEqual(['double multiplies']);
});
