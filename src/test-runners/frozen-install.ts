import { existsSync } from 'node:fs';
import { join } from 'node:path';

/** Each install command in two forms: one may change the lock file, and the other obeys it. */
const FORMS: [plain: string, frozen: string, ...lockFiles: string[]][] = [
  ['npm install', 'npm ci', 'package-lock.json', 'npm-shrinkwrap.json'],
  ['pnpm install --no-frozen-lockfile', 'pnpm install --frozen-lockfile', 'pnpm-lock.yaml'],
  ['yarn install', 'yarn install --frozen-lockfile', 'yarn.lock'],
  ['bun install', 'bun install --frozen-lockfile', 'bun.lock', 'bun.lockb'],
  ['uv sync', 'uv sync --frozen', 'uv.lock'],
  ['uv sync --all-packages', 'uv sync --all-packages --frozen', 'uv.lock'],
  ['pipenv install --dev', 'pipenv sync --dev', 'Pipfile.lock'],
];
const ALIASES: Record<string, string> = {
  'npm i': 'npm install',
  'pnpm i': 'pnpm install --no-frozen-lockfile',
  'pnpm install': 'pnpm install --no-frozen-lockfile',
  yarn: 'yarn install',
};
/** A step of `a && (cd folder && b)`. */
const STEP = /(?<=^|&& )(\(cd ('[^']*'|\S+) && )?([\w -]+?)(?=\)?( &&|$))/g;

/** Rewrites each install in the command to obey its lock file, if it has one. */
export function frozenInstall(command: string, root: string, { keepInstalled = false } = {}): string {
  return mapSteps(command, (step, folder) => {
    const has = (name: string) => existsSync(join(root, folder, name));
    const install = ALIASES[step] ?? step;
    const form = FORMS.find(([plain, , ...lockFiles]) => plain === install && lockFiles.some(has));
    if (!form) return step;
    const [, frozen] = form;
    // `npm ci` would first delete everything that is installed.
    return keepInstalled && frozen === 'npm ci' && has('node_modules') ? 'npm install --no-save' : frozen;
  });
}

/** The reverse, for work that has changed a manifest and so needs a new lock file. */
export function plainInstall(command: string): string {
  return mapSteps(command, (step) => FORMS.find(([, frozen]) => frozen === step)?.[0] ?? step);
}

function mapSteps(command: string, change: (step: string, folder: string) => string): string {
  // After a bare `cd`, the folder of a step is not known.
  if (/(^|[^(])\bcd /.test(command)) return command;
  return command.replace(
    STEP,
    (_, cd = '', folder = '.', step: string) => `${cd}${change(step, folder.replaceAll("'", ''))}`,
  );
}
