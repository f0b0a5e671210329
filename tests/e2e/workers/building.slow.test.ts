import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { DEFAULT_FLOW, expectExit, feature, implementation, project, testFile } from '../../support/product.ts';
import { git } from '../../support/repository.ts';
import { test } from './support.ts';
import { startTlsProxy } from './temporal.ts';

const double = feature('double');
const triple = feature('triple', { factor: 3 });
const features = [double, triple];

test('two workers produce the same result as a local run, over TLS with a key that no agent gets', async ({
  server,
  remoteProject,
  onTestFinished,
}) => {
  const proxy = await startTlsProxy(server);
  onTestFinished(proxy.close);
  const shell = 'test -z "$TEMPORAL_API_KEY" && test -n "$TEMPORAL_TLS_SERVER_NAME"';
  const made = await remoteProject({
    features,
    script: { 'green:double': { ...double.green, shell }, 'review-plan': { shell } },
    address: proxy.address,
    env: { ...proxy.env, TEMPORAL_API_KEY: 'dummy-key' },
  });
  const local = project({ features });
  const localRun = local.run();
  const workers = await Promise.all(['ada', 'bo'].map((name) => made.startWorker(name)));
  const { stderr } = expectExit(await made.run(), 0);
  expectExit(await localRun, 0);

  expect(made.git('rev-parse', 'HEAD^{tree}')).toBe(local.git('rev-parse', 'HEAD^{tree}'));
  expect(made.commits().sort()).toEqual(local.commits().sort());
  expect(made.steps()).toEqual(['decompose', 'plan', 'review-plan', 'review-final']);
  const sectionSteps = local.steps().filter((step) => step.includes(':'));
  expect(workers.flatMap((worker) => worker.steps()).sort()).toEqual(sectionSteps.sort());
  expect(made.refs()).toBe('');
  expect(stderr).not.toContain('MaxListenersExceededWarning');
  expect(stderr).toMatch(/Workers: .*ada/);
  expect(stderr).toMatch(/red: asking bo-maker on bo/);

  const report = await made.report();
  expect(report.verdict.answer).toBe((await local.report()).verdict.answer);
  expect((await made.status()).usage.calls).toBe(10);
  expect(JSON.stringify(report.timeline)).toContain('ada-maker on ada');
  expect(made.read('.planning/reviews/sections/section-01-double/review-1.md')).toContain('Sound.');
  expectExit(await made.cli('verify'), 0);
});

test('nothing lands whose tests were green, or red, only on the worker', async ({ remoteProject }) => {
  const greenOnWorker = { files: { [double.source]: implementation('double', 'process.env.ON_WORKER ? n * 2 : 0') } };
  const body = 'assert.equal(process.env.ON_WORKER ? triple(3) : 9, 9);';
  const redOnWorker = { files: { [triple.test]: testFile('triple', 'triple multiplies', body) } };
  const files = { [triple.source]: implementation('triple', '0') };
  const made = await remoteProject({ features, files, config: { max_tdd_iterations: 2 } });
  const ada = await made.startWorker('ada', { script: { 'green:double': greenOnWorker, 'red:triple': redOnWorker } });
  const { output } = expectExit(await made.run(), 1);
  expect(made.commits()).toEqual([]);

  const verdicts = made
    .events('gates_judged')
    .filter(({ section }) => section === 'section-01-double')
    .map(({ step, accepted }) => `${step} ${accepted}`);
  expect(verdicts.slice(0, 3)).toEqual(['red true', 'green true', 'repair false']);
  expect(ada.calls().find(({ step }) => step === 'repair').prompt).toContain('double multiplies');
  expect(output).toMatch(/evidence does not hold here. These tests pass without its code: .*triple multiplies/);
});

test('secrets and agents stay on their machines, and a worker keeps what it has installed', async ({
  remoteProject,
}) => {
  const [ours, theirs] = ['tok_coordinator_8f3a9c2e71d4', 'tok_worker_5b7e1d9a03c6f2'];
  const made = await remoteProject({
    features: [double, feature('triple', { factor: 3, depends_on: ['double'] })],
    files: {
      '.gitignore': '.env\nnode_modules\n',
      'angry-ralph.yaml': JSON.stringify({ agents: { 'ada-maker': { command: ['false'] } } }),
    },
    config: { setup: 'mkdir -p node_modules && echo installed >> node_modules/log' },
  });
  made.write({ '.env': `API_TOKEN=${ours}\n` });
  const looks = (action) => ({ ...action, shell: 'cat .env node_modules/log >> "$SEEN"' });
  const leaks = { files: { [double.source]: `// ${theirs}\n${implementation('double', 'n * 2')}` } };
  const script = { 'green:double': [leaks, looks(double.green)], 'green:triple': looks(triple.green) };
  const ada = await made.startWorker('ada', { script, files: { '.env': `API_TOKEN=${theirs}\n` } });
  expectExit(await made.run(), 0);

  expect(readFileSync(join(ada.stage, 'seen'), 'utf8')).toBe(`API_TOKEN=${theirs}\ninstalled\n`.repeat(2));
  const sent = git(made.exchange, 'cat-file', '--batch-all-objects', '--batch');
  expect(sent).toContain('double multiplies');
  for (const text of [ours, theirs, made.stage]) expect(sent).not.toContain(text);
});

test('the budget is exact over all workers, and questions and notes go through the run', async ({ remoteProject }) => {
  const blocked = { reply: { status: 'blocked', summary: 'Which rounding?' } };
  const made = await remoteProject({ features, script: { 'green:triple': [blocked, triple.green] } });
  const workers = await Promise.all(
    ['ada', 'bo'].map((name) => made.startWorker(name, { config: { builder: 'critic' } })),
  );
  const remoteCalls = () => workers.flatMap((worker) => worker.calls());
  // Planning takes three calls, so the two workers compete for the last one.
  expect(expectExit(await made.run('--max-calls', '4'), 4).output).toContain('--max-calls');
  expect([made.calls().length, remoteCalls().length]).toEqual([3, 1]);

  expectExit(await made.cli('note', 'Prefer short names.'), 0);
  expect(expectExit(await made.cli('resume', '--max-calls', 'none'), 3).output).toContain('Which rounding?');
  expect(made.commits()).toHaveLength(1);
  expectExit(await made.cli('resume'), 0);
  expect(remoteCalls()).toHaveLength(7);
  expect(remoteCalls().filter(({ prompt }) => prompt.includes('Prefer short names.'))).toHaveLength(6);
  expect(made.refs()).toBe('');
});

test('the scenarios stay with the run until the work is finished, and a worker repairs what they show', async ({
  remoteProject,
}) => {
  const content = testFile('double', 'doubles a negative', 'assert.equal(double(-7), -14);');
  const scenarios = [{ path: 'test/scenario.test.js', content, requirements: ['R-double'] }];
  const green = { files: { [double.source]: implementation('double', 'Math.abs(n) * 2') } };
  const script = { examine: { reply: { scenarios } }, 'green:double': green, 'repair:double': double.green };
  const made = await remoteProject({ script, config: DEFAULT_FLOW });
  const ada = await made.startWorker('ada');
  expectExit(await made.run(), 0);
  expect(ada.steps()).toEqual(['red:double', 'green:double', 'review-section:double', 'repair:double']);
  expect(ada.calls().map(({ prompt }) => prompt.includes('doubles a negative'))).toEqual([false, false, false, true]);
  expect(made.git('log', '-1', '--format=%B')).toMatch(/Ralph-Scenario: .*doubles a negative/);
});

test('a queue sends its items to the workers', async ({ remoteProject }) => {
  const made = await remoteProject({ files: { 'other.md': '# Other\n\nFunctions that multiply, again.\n' } });
  const ada = await made.startWorker('ada');
  expectExit(await made.cli('queue', 'spec.md', 'other.md', '--auto', ...made.flags), 0);
  const { queue } = await made.status();
  expect(queue.items.map(({ state }) => state)).toEqual(['done', 'done']);
  for (const { branch } of queue.items) expect(made.git('show', `${branch}:src/double.js`)).toContain('n * 2');
  expect(ada.steps().filter((step) => step === 'green:double')).toHaveLength(2);
  expect(made.refs()).toBe('');
});
