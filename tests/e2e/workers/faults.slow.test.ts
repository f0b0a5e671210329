import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { expectExit, feature, project, until } from '../../support/product.ts';
import { isRunning, kill, server, team, useTemporal } from './support.ts';

useTemporal();

const features = ['double', 'triple', 'quadruple'].map((name, index) => feature(name, { factor: index + 2 }));
const [double] = features;
const STEPS = features.flatMap(({ section }) =>
  ['red', 'green', 'review-section'].map((step) => `${step}:${section.name}`),
);
let localTree;

beforeAll(async () => {
  const local = project({ features });
  expectExit(await local.run(), 0);
  localTree = local.git('rev-parse', 'HEAD^{tree}');
});

/** Three workers, of which the one that gets `double` waits in its green step until `release`. */
async function startHeld() {
  const made = team({ features });
  const gate = join(made.stage, 'gate');
  const shell = `touch "$SEEN"; until [ -e ${gate} ]; do sleep 0.1; done`;
  const script = { 'green:double': { ...double.green, shell } };
  const start = (name) => made.startWorker(name, { script });
  const workers = await Promise.all(['ada', 'bo', 'cy'].map(start));
  const running = made.run();
  const held = await until(() => workers.find(({ stage }) => existsSync(join(stage, 'seen'))), 'the green step');
  await until(() => made.commits().length === 2, 'the other sections');
  return { made, workers, held, running, release: () => writeFileSync(gate, '') };
}

function expectLocalResult(made, workers, repeated = []) {
  expect(made.git('rev-parse', 'HEAD^{tree}')).toBe(localTree);
  expect(made.commits()).toHaveLength(3);
  expect(workers.flatMap((worker) => worker.steps()).sort()).toEqual([...STEPS, ...repeated].sort());
  expect(made.refs()).toBe('');
}

test('a worker that is killed loses the call in flight, and its section goes on elsewhere', async () => {
  const { made, workers, held, running, release } = await startHeld();
  expect((await made.status()).sections[0]).toMatchObject({ status: 'running', worker: held.name });
  expect((await made.cli('status')).stdout).toMatch(new RegExp(`double +running +on ${held.name}`));
  await kill(held.child);
  release();
  expect(expectExit(await running, 0).stderr).toContain(`${held.name} was lost`);
  expectLocalResult(made, workers, ['green:double']);
});

test('a worker that is cut off and comes back lands nothing twice, and leaves nothing behind', async () => {
  const { made, workers, held, running, release } = await startHeld();
  held.child.kill('SIGSTOP');
  release();
  expectExit(await running, 0);
  held.child.kill('SIGCONT');
  await until(() => held.printed().includes('Dropped a section'), 'the worker to give up');
  expectLocalResult(made, workers, ['green:double']);
});

test('a run that is killed goes on with the call that its worker has finished meanwhile', async () => {
  const { made, workers, held, running, release } = await startHeld();
  await kill(running.child);
  release();
  await until(() => held.printed().includes('double: green: passed the gates'), 'the gates');
  expectExit(await made.cli('resume'), 0);
  expectLocalResult(made, workers);
  expect((await made.status()).usage.calls).toBe(STEPS.length + 4);
});

test('the server can be killed and started again', async () => {
  const { made, workers, running, release } = await startHeld();
  await server.kill();
  release();
  await server.start();
  expectExit(await running, 0);
  // A restart that outlasts the heartbeat costs the call in flight.
  const greens = workers.flatMap((worker) => worker.steps()).filter((step) => step === 'green:double');
  expectLocalResult(made, workers, greens.slice(1, 2));
});

test.each(['live', 'killed'])('cancel ends the remote agent of a %s run, and resume goes on', async (how) => {
  const made = team({ features });
  const ada = await made.startWorker('ada', { script: { 'green:double': [{ hang: true, once: true }, double.green] } });
  const running = made.run();
  const agent = await until(ada.hangingAgent, 'the agent');
  if (how === 'killed') await kill(running.child);
  expectExit(await made.cli('cancel'), 0);
  if (how === 'live') expectExit(await running, 143);
  await until(() => !isRunning(agent), "the agent's end");
  expect(made.refs()).toBe('');
  expectExit(await made.cli('resume'), 0);
  expectLocalResult(made, [ada], ['green:double']);
});

test('a worker at its usage limit hands its section on, and takes no work until the reset', async () => {
  const made = team({ features });
  const limit = { stderr: 'Usage limit reached. Try again in 20 seconds.', exit: 1, once: true };
  const ada = await made.startWorker('ada', {
    script: Object.fromEntries(features.map(({ section, green }) => [`green:${section.name}`, [limit, green]])),
  });
  const running = made.run();
  await until(() => made.notices().some((text) => /^ada: It is at a usage limit/.test(text)), 'the limit');
  const others = await Promise.all(['bo', 'cy'].map((name) => made.startWorker(name)));
  await until(() => ada.printed().match(/is ready/g).length === 2 || ada.steps().length > 2, 'the reset');
  expect(ada.steps()).toHaveLength(2);
  expectExit(await running, 0);
  expectLocalResult(made, [ada, ...others], ada.steps().slice(1, 2));
});
