import { delimiter, dirname, resolve } from 'node:path';
import { packagePath } from '../../system/package.ts';
import { readEnvFile, variablesOf } from './file.ts';
import { readStore } from './store.ts';

/** What a loop's scripts get. Later sources beat earlier ones. */
export function environmentFor(root: string, envFiles: readonly string[]): NodeJS.ProcessEnv {
  const entries = [...readStore(), ...envFiles.flatMap((file) => readEnvFile(resolve(root, file)))];
  const env = { ...process.env, ...variablesOf(entries) };
  // This loopx comes first. Node comes last, for loopx to start with where the PATH has none.
  const path = [packagePath('runtime', 'loopx'), env.PATH || '/usr/bin:/bin', dirname(process.execPath)];
  return { ...env, PATH: path.join(delimiter), LOOPX_BIN: packagePath('dist', 'loopx.js'), LOOPX_PROJECT_ROOT: root };
}
