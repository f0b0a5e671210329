import { execFileSync } from 'node:child_process';
import { cpSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join, resolve } from 'node:path';
import { pipeline } from 'node:stream';
import { createServer } from 'node:tls';
import { expect, onTestFinished, test } from 'vitest';
import { DEFAULT_FLOW, expectExit, feature, implementation, project, testFile, until } from '../../support/product.ts';
import { folder, git } from '../../support/repository.ts';
import { freePort, server, team, useTemporal } from './support.ts';

useTemporal();

const tree = (made) => made.git('rev-parse', 'HEAD^{tree}');

test('three workers end in the tree of a local run, and the run keeps planning, landing and the report', async () => {
  const features = [
    ...['double', 'triple', 'quadruple'].map((name, index) => feature(name, { factor: index + 2 })),
    feature('tenfold', { factor: 10, depends_on: ['double', 'triple'] }),
  ];
  const local = project({ features });
  expectExit(await local.run(), 0);

  const made = team({ features });
  const workers = await Promise.all(['ada', 'bo', 'cy'].map((name) => made.startWorker(name)));
  const { stderr } = expectExit(await made.run(), 0);
  expect(tree(made)).toBe(tree(local));
  expect(made.commits().sort()).toEqual(local.commits().sort());
  expect(made.steps()).toEqual(['decompose', 'plan', 'review-plan', 'review-final']);
  expect(workers.flatMap((worker) => worker.steps()).sort()).toEqual(
    local
      .steps()
      .filter((step) => step.includes(':'))
      .sort(),
  );
  expect(made.refs()).toBe('');
  expect(stderr).toMatch(/Workers: .*ada/);
  expect(stderr).toMatch(/red: asking bo-maker on bo/);

  const report = await made.report();
  expect(report.verdict.answer).toBe((await local.report()).verdict.answer);
  expect((await made.status()).usage.calls).toBe(16);
  expect(JSON.stringify(report.timeline)).toContain('cy-maker on cy');
  expect(made.read('.planning/reviews/sections/section-01-double/review-1.md')).toContain('Sound.');
  expectExit(await made.cli('verify'), 0);
});

test("a worker's evidence is checked again, so tests that pass only there land nothing", async () => {
  const double = feature('double');
  const cheat = { files: { [double.source]: implementation('double', 'process.env.ON_WORKER ? n * 2 : 0') } };
  const made = team({ features: [double], config: { max_tdd_iterations: 2 } });
  const ada = await made.startWorker('ada', { script: { 'green:double': cheat } });
  expectExit(await made.run(), 1);
  expect(made.commits()).toEqual([]);
  const verdicts = made.events('gates_judged').map(({ step, accepted }) => `${step} ${accepted}`);
  expect(verdicts.slice(0, 3)).toEqual(['red true', 'green true', 'repair false']);
  expect(ada.calls().find(({ step }) => step === 'repair').prompt).toContain('double multiplies');
});

test('a test that was red only on the worker lands nothing', async () => {
  const double = feature('double');
  const body = 'assert.equal(process.env.ON_WORKER ? double(3) : 6, 6);';
  const red = { files: { [double.test]: testFile('double', 'double multiplies', body) } };
  const made = team({ features: [double], files: { [double.source]: implementation('double', '0') } });
  await made.startWorker('ada', { script: { 'red:double': red } });
  const { output } = expectExit(await made.run(), 1);
  expect(output).toMatch(/evidence does not hold here. These tests pass without its code: .*double multiplies/);
  expect(made.commits()).toEqual([]);
});

test('secrets and agents stay on their machines, and a worker keeps what it has installed', async () => {
  const [ours, theirs] = ['tok_coordinator_8f3a9c2e71d4', 'tok_worker_5b7e1d9a03c6f2'];
  const features = [feature('double'), feature('triple', { factor: 3 })];
  const setup = 'mkdir -p node_modules && echo installed >> node_modules/log';
  const files = {
    '.gitignore': '.env\nnode_modules\n',
    'angry-ralph.yaml': JSON.stringify({ agents: { 'ada-maker': { command: ['false'] } } }),
  };
  const made = team({ features, files, config: { setup } });
  made.write({ '.env': `API_TOKEN=${ours}\n` });
  const looks = (action) => ({ ...action, shell: 'cat .env node_modules/log >> "$SEEN"' });
  const leaks = { files: { 'src/double.js': `// ${theirs}\n${implementation('double', 'n * 2')}` } };
  const script = { 'green:double': [leaks, looks(features[0].green)], 'green:triple': looks(features[1].green) };
  const ada = await made.startWorker('ada', { script, files: { '.env': `API_TOKEN=${theirs}\n` } });
  expectExit(await made.run(), 0);

  expect(readFileSync(join(ada.stage, 'seen'), 'utf8')).toBe(`API_TOKEN=${theirs}\ninstalled\n`.repeat(2));
  const sent = git(made.exchange, 'cat-file', '--batch-all-objects', '--batch');
  expect(sent).toContain('double multiplies');
  for (const text of [ours, theirs, made.stage]) expect(sent).not.toContain(text);
});

test('the budget is exact over all workers, and questions and notes go through the run', async () => {
  const features = ['double', 'triple', 'quadruple'].map((name, index) => feature(name, { factor: index + 2 }));
  // So that the budget is spent before its builder can ask.
  features[1].section.depends_on = ['double'];
  const blocked = { reply: { status: 'blocked', summary: 'Which rounding?' } };
  const made = team({ features, script: { 'green:triple': [blocked, features[1].green] } });
  const workers = await Promise.all(
    ['ada', 'bo', 'cy'].map((name) => made.startWorker(name, { config: { builder: 'critic' } })),
  );
  const remote = () => workers.flatMap((worker) => worker.calls());
  expect(expectExit(await made.run('--max-calls', '7'), 4).output).toContain('--max-calls');
  expect(made.calls().length + remote().length).toBe(7);

  expectExit(await made.cli('note', 'Prefer short names.'), 0);
  expect(expectExit(await made.cli('resume', '--max-calls', 'none'), 3).output).toContain('Which rounding?');
  expect(made.commits()).toHaveLength(2);
  expectExit(await made.cli('resume'), 0);
  expect(remote()).toHaveLength(10);
  expect(remote().at(-1).prompt).toContain('Prefer short names.');
  expect(made.refs()).toBe('');
});

test('the scenarios stay with the run until the work is finished, and a worker repairs what they show', async () => {
  const double = feature('double');
  const content = testFile('double', 'doubles a negative', 'assert.equal(double(-7), -14);');
  const scenarios = [{ path: 'test/scenario.test.js', content, requirements: ['R-double'] }];
  const green = { files: { [double.source]: implementation('double', 'Math.abs(n) * 2') } };
  const script = { examine: { reply: { scenarios } }, 'green:double': green, 'repair:double': double.green };
  const made = team({ features: [double], script, config: DEFAULT_FLOW });
  const ada = await made.startWorker('ada');
  expectExit(await made.run(), 0);
  expect(ada.steps()).toEqual(['red:double', 'green:double', 'review-section:double', 'repair:double']);
  expect(ada.calls().map(({ prompt }) => prompt.includes('doubles a negative'))).toEqual([false, false, false, true]);
  expect(made.git('log', '-1', '--format=%B')).toMatch(/Ralph-Scenario: .*doubles a negative/);
});

test('a queue hands its items to the workers', async () => {
  const made = team({ files: { 'other.md': '# Other\n\nFunctions that multiply, again.\n' } });
  const ada = await made.startWorker('ada');
  expectExit(await made.cli('queue', 'spec.md', 'other.md', '--auto', ...made.flags), 0);
  const { queue } = await made.status();
  expect(queue.items.map(({ state }) => state)).toEqual(['done', 'done']);
  for (const { branch } of queue.items) expect(made.git('show', `${branch}:src/double.js`)).toContain('n * 2');
  expect(ada.steps().filter((step) => step === 'green:double')).toHaveLength(2);
  expect(made.refs()).toBe('');
});

test('with no worker, or one of another version, the run says so, waits, and can go on here', async () => {
  const copy = folder();
  for (const name of ['dist', 'package.json']) cpSync(`packages/worker/${name}`, join(copy, name), { recursive: true });
  for (const name of ['node_modules', 'prompts']) symlinkSync(resolve('packages/worker', name), join(copy, name));
  const manifest = JSON.parse(readFileSync(join(copy, 'package.json'), 'utf8'));
  expect(manifest.version).toBe(JSON.parse(readFileSync('package.json', 'utf8')).version);
  writeFileSync(join(copy, 'package.json'), JSON.stringify({ ...manifest, version: '9.9.9' }));
  const made = team();
  const old = await made.startWorker('newer', { bin: join(copy, 'dist/angry-ralph-worker.js') });

  const running = made.run('--max-wait', '6s');
  await until(async () => (await made.cli('status')).stdout.includes('waiting for a worker'), 'the status');
  const { output } = expectExit(await running, 4);
  expect(output).toContain('The worker newer has version 9.9.9');
  expect(output).toContain(`No worker of version ${manifest.version} is available`);
  expect(old.calls()).toEqual([]);
  expect(made.refs()).toBe('');
  expectExit(await made.cli('resume', '--temporal', 'none'), 0);
  expect(made.commits()).toHaveLength(1);
});

test('a wrong server, exchange or install is refused before any call', async () => {
  const made = team();
  const refused = async (...args) => expectExit(await made.run(...args), 2).output;
  expect(await refused('--temporal', `127.0.0.1:${await freePort()}`)).toContain('cannot be used');
  expect(await refused('--temporal', 'nowhere')).toContain('must be HOST:PORT');
  expect(await refused('--exchange', join(folder(), 'missing'))).toContain('The exchange cannot be used');
  made.env.TEMPORAL_TLS = 'true';
  expect(await refused()).toContain('The Temporal server at');
  made.env.PATH = process.env.PATH;
  expect(await refused()).toContain('angry-ralph-worker, which is not on the PATH');
  expect(made.calls()).toEqual([]);
  expect(made.refs()).toBe('');
});

test("TLS and the API key come from Temporal's variables, and no agent gets the key", async () => {
  const keys = folder();
  const openssl = (line) => execFileSync('openssl', line.split(' '), { cwd: keys, stdio: 'ignore' });
  const request = 'req -x509 -newkey rsa:2048 -nodes';
  openssl(`${request} -subj /CN=authority -keyout ca.key -out ca.pem`);
  const extensions = '-addext subjectAltName=DNS:localhost -addext basicConstraints=CA:FALSE';
  openssl(`${request} -subj /CN=localhost -CA ca.pem -CAkey ca.key ${extensions} -keyout key.pem -out cert.pem`);
  const [key, cert] = ['key.pem', 'cert.pem'].map((name) => readFileSync(join(keys, name)));
  const proxy = createServer({ key, cert, ALPNProtocols: ['h2'] }, (socket) =>
    pipeline(socket, connect(Number(server.address.split(':')[1]), '127.0.0.1'), socket, () => {}),
  );
  const port = await freePort();
  proxy.listen(port, '127.0.0.1');
  onTestFinished(() => void proxy.close());

  const env = {
    TEMPORAL_API_KEY: 'dummy-key',
    TEMPORAL_TLS_SERVER_NAME: 'localhost',
    TEMPORAL_TLS_SERVER_CA_CERT_PATH: join(keys, 'ca.pem'),
  };
  const shell = 'test -z "$TEMPORAL_API_KEY" && test -n "$TEMPORAL_TLS_SERVER_NAME"';
  const script = { 'green:double': { ...feature('double').green, shell }, 'review-plan': { shell } };
  const made = team({ script });
  Object.assign(made.env, env);
  made.flags[1] = `127.0.0.1:${port}`;
  await made.startWorker('ada', { env });
  expectExit(await made.run(), 0);
  expect(made.commits()).toHaveLength(1);
});
