import { cpSync, existsSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { describe, expect } from 'vitest';
import { BASE_FILES, expectExit, feature, until } from '../../support/product.ts';
import { folder, git, repository } from '../../support/repository.ts';
import { test } from './support.ts';
import { freePort, kill } from './temporal.ts';

const double = feature('double');

/** Starts a run, and returns once a worker is in the green step of `double`. It stays there until `release`. */
async function runUntilHeld(made, workerNames) {
  const gate = join(made.stage, 'gate');
  const shell = `touch "$SEEN"; until [ -e ${gate} ]; do sleep 0.1; done`;
  const script = { 'green:double': { ...double.green, shell } };
  const workers = await Promise.all(workerNames.map((name) => made.startWorker(name, { script })));
  const running = made.run();
  const held = await until(() => workers.find(({ stage }) => existsSync(join(stage, 'seen'))), 'the green step');
  return { workers, held, running, release: () => writeFileSync(gate, '') };
}

/** Expects exactly the scripted files, a commit for each feature, and no call made twice except `repeated`. */
function expectBuilt(made, workers, { features = [double], repeated = [] } = {}) {
  const files = Object.assign({}, BASE_FILES, ...features.flatMap(({ red, green }) => [red.files, green.files]));
  expect(made.git('rev-parse', 'HEAD^{tree}')).toBe(git(repository(files), 'rev-parse', 'HEAD^{tree}'));
  expect(made.commits()).toHaveLength(features.length);
  const steps = features.flatMap(({ section: { name } }) => [`red:${name}`, `green:${name}`, `review-section:${name}`]);
  expect(workers.flatMap((worker) => worker.steps()).sort()).toEqual([...steps, ...repeated].sort());
  expect(made.refs()).toBe('');
}

// These tests mostly wait for a timeout, so they share that time.
describe.concurrent('without a worker or a server', () => {
  test('a killed worker loses the call in flight, and its section waits for the next', async ({ remoteProject }) => {
    const made = await remoteProject();
    const { held: ada, running } = await runUntilHeld(made, ['ada']);
    expect((await made.status()).sections[0]).toMatchObject({ status: 'running', worker: 'ada' });
    expect((await made.cli('status')).stdout).toMatch(/double +running +on ada/);
    await kill(ada.child);
    await made.untilNotice('ada was lost');
    expect((await made.status()).sections[0]).toMatchObject({ status: 'running', worker: null });
    expect((await made.cli('status')).stdout).toMatch(/double +running +waiting for a worker/);
    const bo = await made.startWorker('bo');
    expectExit(await running, 0);
    expectBuilt(made, [ada, bo], { repeated: ['green:double'] });
  });

  test('a worker that is cut off and returns lands nothing twice, and leaves no refs', async ({ remoteProject }) => {
    const features = [double, feature('triple', { factor: 3 })];
    const made = await remoteProject({ features });
    const { workers, held, running, release } = await runUntilHeld(made, ['ada', 'bo']);
    held.child.kill('SIGSTOP');
    await until(() => made.events('committed').length === 1, 'the other section');
    release();
    expect(expectExit(await running, 0).stderr).toContain(`${held.name} was lost`);
    held.child.kill('SIGCONT');
    await until(() => held.printed().includes('Dropped a section'), 'the worker to give up');
    expectBuilt(made, workers, { features, repeated: ['green:double'] });
  });

  test('with no worker of its version, the run says so, waits, and can go on locally', async ({ remoteProject }) => {
    const copy = folder();
    cpSync('packages/worker/dist', join(copy, 'dist'), { recursive: true });
    for (const name of ['node_modules', 'prompts']) symlinkSync(resolve('packages/worker', name), join(copy, name));
    const manifest = JSON.parse(readFileSync('packages/worker/package.json', 'utf8'));
    expect(manifest.version).toBe(JSON.parse(readFileSync('package.json', 'utf8')).version);
    writeFileSync(join(copy, 'package.json'), JSON.stringify({ ...manifest, version: '9.9.9' }));
    const made = await remoteProject();
    const newer = await made.startWorker('newer', { bin: join(copy, 'dist/angry-ralph-worker.js') });

    const running = made.run('--max-wait', '15s');
    await until(() => made.events('section_started').length > 0, 'the section');
    await until(async () => (await made.cli('status')).stdout.includes('waiting for a worker'), 'the status');
    const { output } = expectExit(await running, 4);
    expect(output).toContain('The worker newer has version 9.9.9');
    expect(output).toContain(`No worker of version ${manifest.version} is available`);
    expect(newer.calls()).toEqual([]);
    expect(made.refs()).toBe('');
    expectExit(await made.cli('resume', '--temporal', 'none'), 0);
    expect(made.commits()).toHaveLength(1);
  });

  test('a wrong server, exchange or install is refused before any call', async ({ remoteProject }) => {
    const made = await remoteProject();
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
});

test('a worker at its usage limit passes its section on, and works again after the reset', async ({
  remoteProject,
}) => {
  const made = await remoteProject();
  const limitedFor = (time) => {
    const limit = { stderr: `Usage limit reached. Try again in ${time}.`, exit: 1, once: true };
    return { script: { 'green:double': [limit, double.green] } };
  };
  const ada = await made.startWorker('ada', limitedFor('50 minutes'));
  const running = made.run();
  await made.untilNotice('ada: This worker is at a usage limit');
  const bo = await made.startWorker('bo', limitedFor('2 seconds'));
  expectExit(await running, 0);
  expect(ada.steps()).toEqual(['red:double', 'green:double']);
  expect(bo.printed().match(/is ready/g)).toHaveLength(2);
  expectBuilt(made, [ada, bo], { repeated: ['green:double', 'green:double'] });
});

test('cancel stops the remote agent of a live or a killed run, and resume goes on', async ({ remoteProject }) => {
  const made = await remoteProject();
  const hang = { hang: true, once: true };
  const script = { 'red:double': [hang, double.red], 'green:double': [hang, double.green] };
  const ada = await made.startWorker('ada', { script });
  const cancel = async () => {
    expectExit(await made.cli('cancel'), 0);
    await until(() => !ada.hangingAgent(), 'the agent to stop');
  };

  const live = made.run();
  await until(ada.hangingAgent, 'the red step');
  await cancel();
  expectExit(await live, 143);
  expect(made.refs()).toBe('');

  const killed = made.cli('resume');
  await until(() => ada.steps().includes('green:double') && ada.hangingAgent(), 'the green step');
  await kill(killed.child);
  await cancel();
  expect(made.refs()).toBe('');

  expectExit(await made.cli('resume'), 0);
  expectBuilt(made, [ada], { repeated: ['red:double', 'green:double'] });
});

test('a killed run resumes with the call that its worker has finished, and with new notes', async ({
  remoteProject,
}) => {
  const made = await remoteProject();
  const { held: ada, running, release } = await runUntilHeld(made, ['ada']);
  await kill(running.child);
  release();
  expectExit(await made.cli('note', 'Prefer short names.'), 0);
  await until(() => ada.printed().includes('double: green: passed the gates'), 'the gates');
  expectExit(await made.cli('resume'), 0);
  expectBuilt(made, [ada]);
  expect((await made.status()).usage.calls).toBe(7);
  expect(ada.calls().at(-1).prompt).toContain('Prefer short names.');
});

test('the server can be killed and started again', async ({ server, remoteProject }) => {
  const made = await remoteProject();
  const { held: ada, running, release } = await runUntilHeld(made, ['ada']);
  await server.kill();
  release();
  await server.start();
  expectExit(await running, 0);
  // A restart that takes longer than the heartbeat timeout costs the call in flight.
  const greens = ada.steps().filter((step) => step === 'green:double');
  expectBuilt(made, [ada], { repeated: greens.slice(1, 2) });
});
