// A compiled script runs from the cache. It imports this module to behave as if it ran from its own file.
import { createRequire } from 'node:module';
import { dirname } from 'node:path';
import { pathToFileURL } from 'node:url';

let entry: string | undefined;

/** Returns the script's `require`. */
export function begin(script: string): NodeJS.Require {
  entry = script;
  process.argv[1] = script;
  for (const name of ['stdout', 'stderr'] as const) makeBlocking(name);
  return createRequire(script);
}

/** A source file's `import.meta`. */
export function describe(filename: string, mainModule: unknown) {
  const url = pathToFileURL(filename).href;
  const resolve = (specifier: string) =>
    /^([./]|\w+:)/.test(specifier)
      ? new URL(specifier, url).href
      : pathToFileURL(createRequire(url).resolve(specifier)).href;
  return { url, filename, dirname: dirname(filename), main: filename === entry, resolve, mainModule };
}

/** Node queues what does not fit in a pipe, and an exit drops the queue. The stream is still made only on first use. */
function makeBlocking(name: 'stdout' | 'stderr'): void {
  const open = Object.getOwnPropertyDescriptor(process, name)?.get;
  if (!open) return;
  Object.defineProperty(process, name, {
    get() {
      const stream = open.call(process);
      stream._handle?.setBlocking?.(true);
      return stream;
    },
  });
}
