import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import type { GateFinding } from '../../gates/finding.ts';
import type { Start } from '../../plan/plan.ts';
import { awakeMs, pause } from '../../system/clock.ts';
import { withDeadline } from '../../system/deadline.ts';
import { OutputSample } from '../../system/output.ts';
import { describeExit, type ProcessResult, runShell } from '../../system/process.ts';
import { formatDuration, trimMiddle } from '../../system/text.ts';
import type { ShellOptions } from './shell-options.ts';

const START_TIMEOUT_MS = 180_000;
/** A development server may answer with errors while it compiles. */
const ERROR_GRACE_MS = 10_000;
const POLL_MS = 100;

export interface RunningApp {
  url: string;
  /** Variables for the tests that use the app. */
  env: NodeJS.ProcessEnv;
  isPage: boolean;
}

export type Served<T> = { value: T; failure?: undefined } | { failure: GateFinding };

/** Starts the app on a free port, waits until it answers, does the work and stops it. */
export async function withApp<T>(
  shell: ShellOptions,
  start: Start,
  work: (app: RunningApp) => Promise<T>,
): Promise<Served<T>> {
  const port = String(await findFreePort());
  const command = start.command.replaceAll('{port}', port);
  const url = start.url.replaceAll('{port}', port);
  const env = { PORT: port, APP_URL: url };
  const log = new OutputSample();
  const stop = new AbortController();
  const keep = (chunk: Buffer) => log.add(chunk);
  const spec = { cwd: shell.root, env: { ...shell.env, ...env }, signal: stop.signal, onStdout: keep, onStderr: keep };
  let ended: ProcessResult | undefined;
  const running = runShell(command, spec, shell.exec).then(
    (result) => {
      ended = result;
    },
    (error) => stop.abort(error),
  );
  try {
    const signal = AbortSignal.any([shell.signal, stop.signal]);
    const answer = await waitForAnswer(url, Math.min(START_TIMEOUT_MS, shell.timeoutMs), signal, () => ended);
    if (typeof answer !== 'string') {
      const isPage = answer.ok && /html/.test(answer.headers.get('content-type') ?? '');
      return { value: await work({ url, env, isPage: isPage || (answer.status >= 300 && answer.status < 400) }) };
    }
    const printed = trimMiddle(shell.mask(ended?.output ?? String(log)).trim(), 4000);
    const message = `The app does not start: \`${start.command}\` ${answer}.${printed && `\n${printed}\n`}`;
    const remedy = `It must keep running, listen on the port in PORT, and answer at ${start.url}.`;
    return { failure: { gate: 'checks', rule: 'start-failed', message, remedy, certain: true } };
  } finally {
    stop.abort();
    await running;
  }
}

/** Returns the response, or what went wrong. */
async function waitForAnswer(
  url: string,
  timeoutMs: number,
  signal: AbortSignal,
  ended: () => ProcessResult | undefined,
) {
  let deadline = awakeMs() + timeoutMs;
  let problem = `did not answer within ${formatDuration(timeoutMs)}`;
  while (awakeMs() < deadline) {
    const request = (attempt: AbortSignal) => fetch(url, { redirect: 'manual', signal: attempt });
    const response = await withDeadline(Math.ceil(deadline - awakeMs()) + 1, signal, request).catch(() => undefined);
    await response?.body?.cancel();
    const result = ended();
    if (result) return describeExit(result);
    if (response && response.status < 500) return response;
    if (response) {
      problem = `answers with status ${response.status}`;
      deadline = Math.min(deadline, awakeMs() + ERROR_GRACE_MS);
    }
    await pause(POLL_MS, signal);
  }
  return problem;
}

async function findFreePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}
