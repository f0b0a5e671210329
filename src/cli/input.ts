import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { UsageError } from '../system/errors.ts';
import { type Location, locate } from '../system/git/locate.ts';

/** Options as commander parses them: in camelCase, and only those that were typed. */
export interface Options {
  cwd?: string;
  config?: string;
  json?: boolean;
  [name: string]: unknown;
}

export interface CommandInput {
  name: string;
  args: string[];
  options: Options;
}

/** Where a command works: `cwd` for the paths that the user typed, and the repository around it. */
export function resolveLocation(options: Options): { cwd: string; location: Location } {
  const cwd = resolve(options.cwd ?? '.');
  if (!statSync(cwd, { throwIfNoEntry: false })?.isDirectory())
    throw new UsageError(`--cwd ${cwd} is not a folder.`, 'Check the path.');
  return { cwd, location: locate(cwd) };
}
