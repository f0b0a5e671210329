import { delimiter, join, relative } from 'node:path';
import { exists } from '../system/entries.ts';
import { isInside } from '../system/files.ts';
import { dependencyFolderOf } from '../system/paths.ts';
import { findImportPaths } from './python.ts';
import type { Exec } from './sandbox/index.ts';

const PATH_VARIABLES = ['PATH', 'PYTHONPATH', 'NODE_PATH', 'VIRTUAL_ENV'];

/** Returns the path variables with entries in `otherRoots`, such as an activated virtualenv, redirected to `root`. */
export async function redirectPaths(
  root: string,
  otherRoots: readonly string[],
  exec: Exec,
): Promise<NodeJS.ProcessEnv> {
  const counterpartOf = (path: string) => {
    const home = [root, ...otherRoots].find((other) => path.startsWith('/') && isInside(other, path));
    const own = home && join(root, relative(home, path));
    return own && exists(own) ? own : undefined;
  };
  const env: NodeJS.ProcessEnv = {};
  for (const name of PATH_VARIABLES) {
    const paths = process.env[name]?.split(delimiter);
    if (paths) env[name] = paths.map((path) => counterpartOf(path) ?? path).join(delimiter);
  }
  // A Python outside the project may have an editable install of the checkout.
  const imported = await findImportPaths(root, { ...process.env, ...env }, exec);
  const own = imported.flatMap((path) => (dependencyFolderOf(`${path}/`) ? [] : (counterpartOf(path) ?? [])));
  if (own.length > 0)
    env.PYTHONPATH = [...new Set([...own, ...(env.PYTHONPATH?.split(delimiter) ?? [])])].join(delimiter);
  return env;
}
