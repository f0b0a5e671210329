import { existsSync, readFileSync, symlinkSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import { test as baseTest, expect } from 'vitest';
import { angryRalph, listProcesses, project, until } from '../../support/product.ts';
import { folder, git } from '../../support/repository.ts';
import { kill, startTemporal } from './temporal.ts';

const WORKER = resolve('packages/worker/dist/angry-ralph-worker.js');
const SCRIPTED_AGENT = resolve('tests/support/scripted-agent.mjs');

/** Provides `server`, which a file's tests share, and `remoteProject`, whose processes end with the test. */
export const test = baseTest.extend({
  server: [
    // biome-ignore lint/correctness/noEmptyPattern: vitest reads a fixture's dependencies from this pattern.
    async ({}, use) => {
      const server = await startTemporal();
      await use(server);
      await server.kill();
    },
    { scope: 'file' },
  ],
  async remoteProject({ server }, use) {
    const children = [];
    await use((options) => createRemoteProject(server, children, options));
    await Promise.all(children.map(kill));
  },
});

/** A project with its own exchange and namespace, whose `run` sends the sections to workers. */
async function createRemoteProject(server, children, { address = server.address, env = {}, ...options } = {}) {
  const made = project(options);
  const exchange = folder({}, 'exchange-');
  git(exchange, 'init', '--quiet', '--bare');
  const namespace = `test-${exchange.slice(-6)}`;
  await server.createNamespace(namespace);
  const sharedEnv = { ...env, TEMPORAL_NAMESPACE: namespace };
  const binFolder = folder();
  symlinkSync(WORKER, join(binFolder, 'angry-ralph-worker'));
  Object.assign(made.env, sharedEnv, { PATH: binFolder + delimiter + process.env.PATH });
  const flags = ['--temporal', address, '--exchange', exchange];
  const track = (started) => {
    children.push(started.child);
    return started;
  };

  /** The worker has its own cache and agents. They follow the project's script, with `script` on top. */
  async function startWorker(name, { script = {}, config = {}, files = {}, bin = WORKER } = {}) {
    const sharedScript = JSON.parse(readFileSync(join(made.stage, 'script.json'), 'utf8'));
    const stage = folder({ 'script.json': JSON.stringify({ ...sharedScript, ...script }) }, 'stage-');
    const agent = { command: [process.execPath, SCRIPTED_AGENT, stage] };
    const agents = { [`${name}-maker`]: agent, critic: agent, sceptic: agent };
    const settings = { builder: `${name}-maker`, reviewers: [], agents, sandbox_write: [stage, made.stage], ...config };
    const configFile = join(folder({ 'worker.yaml': JSON.stringify(settings) }), 'worker.yaml');
    const workerEnv = { ...sharedEnv, XDG_CACHE_HOME: folder(), ON_WORKER: '1', SEEN: join(stage, 'seen') };
    const args = [...flags, '--config', configFile, '--name', name];
    const { child } = track(angryRalph(folder(files), args, { env: workerEnv, bin }));
    let printed = '';
    child.stderr.on('data', (text) => (printed += text));
    await until(() => printed.includes('is ready') || child.exitCode !== null, name);
    expect(printed).toContain('is ready');
    const read = (path) => (existsSync(join(stage, path)) ? readFileSync(join(stage, path), 'utf8') : '');
    const calls = () => read('calls.jsonl').split('\n').filter(Boolean).map(JSON.parse);
    return {
      name,
      stage,
      child,
      calls,
      printed: () => printed,
      steps: () => calls().map(({ step, name }) => `${step}:${name}`),
      /** The pid of the agent that was last told to hang, if it is alive. */
      hangingAgent: () => read('hanging') && listProcesses().find(({ args }) => args === read('hanging'))?.pid,
    };
  }

  return {
    ...made,
    exchange,
    flags,
    startWorker,
    cli: (...args) => track(made.cli(...args)),
    run: (...args) => track(made.run(...flags, ...args)),
    refs: () => git(exchange, 'for-each-ref', '--format=%(refname)'),
    untilNotice: (part) => until(() => made.events('notice').some(({ text }) => text.includes(part)), part),
  };
}
