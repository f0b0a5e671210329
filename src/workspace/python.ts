import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { exists, statOf } from '../system/entries.ts';
import { listFolder, writeAtomically } from '../system/files.ts';
import { escapeRegExp } from '../system/text.ts';
import type { Exec } from './sandbox/index.ts';

/** An editable install names the folder that it was made from, so Python would import the checkout's code. */

const PATH_FILES = /\.(pth|egg-link)$|^(__editable__|_editable_impl_).*\.py$/;
const MAX_SCRIPT_BYTES = 256 * 1024;

const PRINT_IMPORT_PATHS = `
import os, sys
finders = [module for name, module in list(sys.modules.items()) if name.startswith("__editable__")]
mapped = [os.path.dirname(path) for finder in finders for path in getattr(finder, "MAPPING", {}).values()]
print("\\n".join(sys.path + mapped))
`;

/** Makes the scripts and the editable installs of a copied virtual environment name `to` in place of `from`. */
export function relocateVirtualEnvironment(folder: string, from: string, to: string): void {
  if (!exists(join(folder, 'pyvenv.cfg'))) return;
  const entries = (path: string) => listFolder(path).map((name) => join(path, name));
  const pathFiles = entries(join(folder, 'lib'))
    .map((version) => join(version, 'site-packages'))
    .flatMap((site) => listFolder(site).flatMap((name) => (PATH_FILES.test(name) ? join(site, name) : [])));
  const wholePath = new RegExp(`${escapeRegExp(from)}(?![\\w.-])`, 'g');
  for (const file of [...entries(join(folder, 'bin')), ...pathFiles]) {
    const stat = statOf(file);
    const text = stat?.isFile() && stat.size <= MAX_SCRIPT_BYTES ? readFileSync(file, 'utf8') : '';
    if (!text.includes(from) || text.includes('\0')) continue;
    writeAtomically(
      file,
      text.replace(wholePath, () => to),
      { mode: stat?.mode, durable: false },
    );
  }
}

/**
 * Lists the import paths of the Python on the PATH, which may be outside the project and have an editable install of
 * it.
 */
export async function findImportPaths(root: string, env: NodeJS.ProcessEnv, exec: Exec): Promise<string[]> {
  const isPython = (folder: string) => ['pyproject.toml', 'setup.py'].some((name) => exists(join(folder, name)));
  if (![root, ...listFolder(root).map((name) => join(root, name))].some(isPython)) return [];
  const { exitCode, output } = await exec({
    command: 'python3',
    args: ['-c', PRINT_IMPORT_PATHS],
    cwd: '/',
    env,
  });
  return exitCode === 0 ? output.split('\n').filter((path) => path.startsWith('/')) : [];
}
