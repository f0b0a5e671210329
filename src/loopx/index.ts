import { writeSync } from 'node:fs';
import { resolve } from 'node:path';
import type * as Api from './api.ts';
import { encodeOutput } from './protocol.ts';

export const run: typeof Api.run = (name, { cwd = '.', envFile, maxIterations, signal } = {}) => {
  const root = resolve(cwd);
  const left = new AbortController();
  const generator = (async function* () {
    // Loaded late: most scripts import this module only for `output`, and pay for it on every iteration.
    const { loop } = await import('./loop.ts');
    const envFiles = envFile === undefined ? [] : [envFile];
    const signals = signal ? [signal, left.signal] : [left.signal];
    try {
      yield* loop({ script: name }, { root, envFiles, maxIterations, signal: AbortSignal.any(signals) });
    } catch (error) {
      if (!left.signal.aborted || error !== left.signal.reason) throw error;
    }
  })();

  // A generator takes `return` and `throw` only between two values, which would mean waiting for the script.
  const leaving =
    <Argument, Result>(method: (argument: Argument) => Result) =>
    (argument: Argument) => {
      left.abort();
      return method.call(generator, argument);
    };
  return Object.assign(generator, { return: leaving(generator.return), throw: leaving(generator.throw) });
};

export const runPromise: typeof Api.runPromise = async (name, options) => {
  const outputs: Api.Output[] = [];
  for await (const next of run(name, options)) outputs.push(next);
  return outputs;
};

export const output: typeof Api.output = (value) => {
  const bytes = Buffer.from(`${encodeOutput(value)}\n`);
  for (let written = 0; written < bytes.length; ) {
    try {
      written += writeSync(1, bytes, written);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EAGAIN') throw error;
      // The pipe is full, and this function cannot return to wait for it.
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
    }
  }
  process.exit(0);
};

let received: Promise<string> | undefined;

export const input: typeof Api.input = () => {
  received ??= process.stdin
    .toArray()
    .then((chunks) => Buffer.concat(chunks.map((chunk) => Buffer.from(chunk))).toString());
  return received;
};
