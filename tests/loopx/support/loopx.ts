import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll } from 'vitest';
import { identify } from '../../../src/system/process-table.ts';
import { installPacked } from '../../packaging/npm.ts';
import { angryRalph, until } from '../../support/product.ts';
import { folder, writeFiles } from '../../support/repository.ts';

/** Installs the packed build once for a test file. Gives a maker of projects, each with these files in `.loopx/`. */
export function usePackedLoopx() {
  let prefix;
  beforeAll(() => {
    prefix = installPacked();
  });
  return (scripts = {}, files = {}) => {
    const root = folder(files, 'a project #1 é-');
    if (Object.keys(scripts).length > 0) writeFiles(join(root, '.loopx'), scripts);
    const home = folder({}, 'home-');
    const env = { XDG_CONFIG_HOME: join(home, 'config'), XDG_CACHE_HOME: join(home, 'cache') };
    const bin = join(prefix, 'bin/loopx');
    const read = (path) => (existsSync(join(root, path)) ? readFileSync(join(root, path), 'utf8') : undefined);
    return {
      root,
      env,
      bin,
      read,
      installed: join(prefix, 'lib/node_modules/angry-ralph'),
      loopx: (...args) => angryRalph(root, args, { bin, env }),
      loopxWith: (more, ...args) => angryRalph(root, args, { bin, env: { ...env, ...more } }),
      write: (changes) => writeFiles(root, changes),
      /** The number that a script writes to this file, once it has. */
      pidIn: (path) => until(() => Number(read(path)), path),
    };
  };
}

export const isRunning = (pid) => identify(pid) !== undefined;

/** A shell script that prints this output. */
export const says = (output) => `echo '${JSON.stringify(output)}'`;
