import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:net';
import { delimiter, join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { verdict } from '../support/report.mjs';
import { scratchFolder } from '../support/scratch.mjs';
import { idealQueue } from './best-schedule.mjs';
import { project, runPipeline } from './project.mjs';

const SECTIONS = 24;
/** Seconds that each call takes. */
const DELAY = Number(process.env.DELAY ?? 5);
const WORKER_COUNTS = process.env.WORKERS?.split(',').map(Number) ?? [1, 2, 4];
const fromRoot = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
const WORKER = fromRoot('packages/worker/dist/angry-ralph-worker.js');
const TEMPORAL = [fromRoot('.tools/runners/bin/temporal')].find(existsSync) ?? 'temporal';

/** Needs `npm ci` in packages/worker, and Temporal's CLI. */
export async function workers() {
  const rows = [];
  for (const count of WORKER_COUNTS) {
    const children = [];
    try {
      rows.push(await measure(count, children));
    } finally {
      for (const child of children.reverse()) await (child.kill('SIGKILL') && once(child, 'exit'));
    }
  }
  return rows;
}

async function measure(count, children) {
  const port = await freePort();
  const address = `127.0.0.1:${port}`;
  const server = ['server', 'start-dev', '--headless', '--ip=127.0.0.1', `--port=${port}`];
  children.push(spawn(TEMPORAL, server, { stdio: 'ignore' }));
  const describe = ['operator', 'namespace', 'describe', '--namespace=default', `--address=${address}`];
  while (spawnSync(TEMPORAL, describe).status === 1) await setTimeout(200);

  const made = project(
    Array.from({ length: SECTIONS }, () => ({})),
    { delay: DELAY },
  );
  const [exchange, bin] = [scratchFolder(), scratchFolder()];
  execFileSync('git', ['init', '--quiet', '--bare', exchange]);
  symlinkSync(WORKER, join(bin, 'angry-ralph-worker'));
  made.env.PATH = bin + delimiter + made.env.PATH;
  const flags = ['--temporal', address, '--exchange', exchange];
  for (let index = 0; index < count; index++) {
    const worker = spawn(WORKER, flags, { cwd: bin, env: made.env, stdio: ['ignore', 'ignore', 'pipe'] });
    children.push(worker);
    await new Promise((ready, failed) => {
      worker.stderr.on('data', (text) => text.includes('is ready') && ready());
      worker.once('exit', () => failed(new Error('A worker did not start.')));
    });
  }

  const { executeMs, suiteRuns } = runPipeline(made, ...flags);
  // As for jobs on one machine: three calls and two suite runs a section, and one run to land it.
  const tasks = made.ids.map((id) => {
    const runs = suiteRuns.filter(({ section }) => section === id).map(({ duration_ms }) => duration_ms);
    const shortest = Math.min(...runs);
    return { ms: 3 * DELAY * 1000 + 2 * shortest, replayMs: shortest };
  });
  const idealMs = idealQueue(tasks, count);
  const ratio = executeMs / idealMs;
  const seconds = { 'ideal queue (s)': idealMs / 1000, 'ours (s)': executeMs / 1000 };
  return { workers: String(count), ...seconds, ratio, target: verdict('at most 1.25', ratio <= 1.25) };
}

async function freePort() {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address();
  await once(probe.close(), 'close');
  return port;
}
