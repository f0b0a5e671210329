import { spawn, spawnSync } from 'node:child_process';
import { existsSync, readFileSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:net';
import { delimiter, join, resolve } from 'node:path';
import { afterAll, afterEach, beforeAll, expect } from 'vitest';
import { angryRalph, listProcesses, project, until } from '../../support/product.ts';
import { folder, git } from '../../support/repository.ts';

export const WORKER = resolve('packages/worker/dist/angry-ralph-worker.js');
const SCRIPTED_AGENT = resolve('tests/support/scripted-agent.mjs');
const TEMPORAL = [resolve('.tools/runners/bin/temporal')].find(existsSync) ?? 'temporal';

export const server = { address: '', start: undefined, kill: undefined };
const children = [];

export async function freePort() {
  const probe = createServer();
  await new Promise((done) => probe.listen(0, '127.0.0.1', done));
  const { port } = probe.address();
  await new Promise((done) => probe.close(done));
  return port;
}

/** A real Temporal server on loopback for this file, and an end to each test's workers. */
export function useTemporal() {
  let child;
  beforeAll(async () => {
    const port = await freePort();
    const database = join(folder(), 'temporal.db');
    server.address = `127.0.0.1:${port}`;
    server.start = () => {
      const args = ['server', 'start-dev', '--headless', '--ip=127.0.0.1', `--port=${port}`, '-f', database];
      child = spawn(TEMPORAL, args, { stdio: 'ignore' });
      return until(() => temporal('namespace', 'describe', '--namespace=default').status === 0, 'the server');
    };
    server.kill = () => kill(child);
    await server.start();
  });
  afterEach(() => Promise.all(children.splice(0).map(kill)));
  afterAll(() => kill(child));
}

function temporal(...args) {
  return spawnSync(TEMPORAL, ['operator', ...args, `--address=${server.address}`]);
}

export function kill(child) {
  if (!child || child.exitCode !== null || child.signalCode) return undefined;
  child.kill('SIGKILL');
  return new Promise((done) => child.once('exit', done));
}

export function isRunning(pid) {
  return listProcesses().some((each) => each.pid === pid && each.args.startsWith('hanging-'));
}

/** A project with an exchange, in a namespace of its own. Its `run` hands the sections to the workers. */
export function team(options = {}) {
  const made = project(options);
  const [exchange, bin] = [folder({}, 'exchange-'), folder()];
  git(exchange, 'init', '--quiet', '--bare');
  symlinkSync(WORKER, join(bin, 'angry-ralph-worker'));
  const namespace = `test-${exchange.slice(-6)}`;
  expect(temporal('namespace', 'create', `--namespace=${namespace}`).status).toBe(0);
  Object.assign(made.env, { PATH: bin + delimiter + process.env.PATH, TEMPORAL_NAMESPACE: namespace });
  const flags = ['--temporal', server.address, '--exchange', exchange];
  const track = (started) => {
    children.push(started.child);
    return started;
  };

  /** It has a home and a script of its own: the project's, with `script` on top. */
  async function startWorker(
    name,
    { script = {}, config = {}, files = {}, bin = WORKER, env: more = {}, cwd = folder(files) } = {},
  ) {
    const shared = JSON.parse(readFileSync(join(made.stage, 'script.json'), 'utf8'));
    const stage = folder({ 'script.json': JSON.stringify({ ...shared, ...script }) }, 'stage-');
    const agent = { command: [process.execPath, SCRIPTED_AGENT, stage] };
    const agents = { [`${name}-maker`]: agent, critic: agent, sceptic: agent };
    const settings = { builder: `${name}-maker`, reviewers: [], agents, sandbox_write: [stage, made.stage], ...config };
    const file = join(folder({ 'worker.yaml': JSON.stringify(settings) }), 'worker.yaml');
    const env = {
      XDG_CACHE_HOME: folder(),
      TEMPORAL_NAMESPACE: namespace,
      ON_WORKER: '1',
      SEEN: join(stage, 'seen'),
      ...more,
    };
    const ended = track(angryRalph(cwd, [...flags, '--config', file, '--name', name], { env, bin }));
    let printed = '';
    ended.child.stderr.on('data', (text) => (printed += text));
    await until(() => printed.includes('is ready') || ended.child.exitCode !== null, name);
    expect(printed).toContain('is ready');
    const read = (path) => (existsSync(join(stage, path)) ? readFileSync(join(stage, path), 'utf8') : '');
    const calls = () => read('calls.jsonl').split('\n').filter(Boolean).map(JSON.parse);
    return {
      ...{ name, stage, calls, child: ended.child, exit: () => ended },
      printed: () => printed,
      steps: () => calls().map(({ step, name }) => `${step}:${name}`),
      hangingAgent: () => listProcesses().find(({ args }) => args === read('hanging'))?.pid,
    };
  }

  return {
    ...made,
    ...{ exchange, flags, startWorker },
    cli: (...args) => track(made.cli(...args)),
    run: (...args) => track(made.run(...flags, ...args)),
    refs: () => git(exchange, 'for-each-ref', '--format=%(refname)'),
    notices: () => made.events('notice').map(({ text }) => text),
  };
}
