import { existsSync } from 'node:fs';
import { join } from 'node:path';

const FROZEN: [plain: RegExp, lockFile: string, frozen: string][] = [
  [/^npm (i|install)$/, 'package-lock.json', 'npm ci'],
  [/^npm (i|install)$/, 'npm-shrinkwrap.json', 'npm ci'],
  [/^pnpm (i|install)( --no-frozen-lockfile)?$/, 'pnpm-lock.yaml', 'pnpm install --frozen-lockfile'],
  [/^yarn( install)?$/, 'yarn.lock', 'yarn install --frozen-lockfile'],
  [/^bun install$/, 'bun.lock', 'bun install --frozen-lockfile'],
  [/^bun install$/, 'bun.lockb', 'bun install --frozen-lockfile'],
  [/^uv sync$/, 'uv.lock', 'uv sync --frozen'],
];

/** The form of a plain install command that follows the project's lock file and leaves it as it is. */
export function frozenInstall(command: string, root: string): string | undefined {
  const has = (name: string) => existsSync(join(root, name));
  const frozen = FROZEN.find(([plain, lockFile]) => plain.test(command.trim()) && has(lockFile))?.[2];
  // `npm ci` would first delete all that is installed.
  return frozen === 'npm ci' && has('node_modules') ? 'npm install --no-save' : frozen;
}
