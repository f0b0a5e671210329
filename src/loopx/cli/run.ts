import { constants } from 'node:os';
import { setFlagsFromString } from 'node:v8';
import { codeOf, EXIT } from '../../system/errors.ts';
import { type LoopOptions, loop, type Start } from '../loop.ts';
import { Interrupted } from '../supervisor.ts';

/** A script has a session of its own, so the terminal's signals reach it only through us. */
const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT'] as const;

/** Prints each result, and returns the exit code. */
export async function runLoop(start: Start, options: Pick<LoopOptions, 'envFiles' | 'maxIterations'>): Promise<number> {
  // V8 would let short-lived garbage take ever more room, and each start of a script copies the map of our memory.
  setFlagsFromString('--semi-space-growth-factor=1');
  const controller = new AbortController();
  const { signal } = controller;
  for (const name of SIGNALS) process.on(name, () => controller.abort(new Interrupted(name)));
  // With nobody left to read, as in `loopx | head`, the loop must not go on spending.
  process.stdout.on('error', (error) =>
    controller.abort(codeOf(error) === 'EPIPE' ? new Interrupted('SIGPIPE') : error),
  );

  let isMidLine = false;
  const print = (text: Buffer) => {
    if (text.length === 0) return;
    process.stdout.write(text);
    isMidLine = text.at(-1) !== 0x0a;
  };
  try {
    const outputs = loop(start, {
      ...options,
      root: process.cwd(),
      signal,
      onText: print,
      destination: process.stdout,
    });
    for await (const { result = '' } of outputs) {
      print(Buffer.from(result));
      if (isMidLine) print(Buffer.from('\n'));
      await flushed(signal);
    }
    signal.throwIfAborted();
    return EXIT.done;
  } catch (error) {
    if (!(error instanceof Interrupted)) throw error;
    // At once, since output that nobody reads would keep the process alive.
    process.exit(128 + constants.signals[error.signal]);
  }
}

/** A slow reader slows the loop, in place of filling our memory. */
function flushed(signal: AbortSignal): Promise<void> | undefined {
  if (process.stdout.writableLength === 0 || signal.aborted) return undefined;
  return new Promise((resolve) => {
    const done = () => {
      signal.removeEventListener('abort', done);
      resolve();
    };
    signal.addEventListener('abort', done);
    process.stdout.write('', done);
  });
}
