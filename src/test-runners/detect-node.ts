import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { isObject, readJson } from '../system/files.ts';
import type { Toolchain } from './types.ts';

type Manifest = Record<string, unknown>;

const PLACEHOLDER = /^\s*$|^\s*echo\s[^&|;]*((&&|;)\s*exit \d)?\s*$|^\s*(exit \d|true)\s*$/;

const MANAGERS = {
  pnpm: { locks: ['pnpm-lock.yaml'], test: 'pnpm test', everywhere: 'pnpm --recursive test' },
  yarn: { locks: ['yarn.lock'], test: 'yarn test', everywhere: undefined },
  // `bun test` is Bun's own runner, whatever the script says.
  bun: { locks: ['bun.lock', 'bun.lockb'], test: 'bun run test', everywhere: "bun run --filter '*' test" },
  npm: {
    locks: ['package-lock.json', 'npm-shrinkwrap.json'],
    test: 'npm test',
    everywhere: 'npm test --workspaces --if-present',
  },
};
type Manager = keyof typeof MANAGERS;

export function detectNode(folder: string): Toolchain {
  const manifest = readJson(join(folder, 'package.json'));
  if (!isObject(manifest)) return {};
  const has = (name: string) => existsSync(join(folder, name));
  const manager = managerOf(manifest, has);
  const isWorkspace = isNodeWorkspace(folder);
  const run = testCommand(manifest, manager, isWorkspace);
  const hasDependencies = ['dependencies', 'devDependencies', 'optionalDependencies'].some(
    (key) => Object.keys(manifest[key] ?? {}).length > 0,
  );
  // Not `npm ci` or a frozen lock file: a section may have added a dependency to the manifest alone.
  const install = manager === 'pnpm' ? 'pnpm install --no-frozen-lockfile' : `${manager} install`;
  return { test: run ? { run } : undefined, setup: hasDependencies || isWorkspace ? install : undefined };
}

export function isNodeWorkspace(folder: string): boolean {
  const manifest = readJson(join(folder, 'package.json'));
  return (isObject(manifest) && 'workspaces' in manifest) || existsSync(join(folder, 'pnpm-workspace.yaml'));
}

function managerOf({ packageManager }: Manifest, has: (name: string) => boolean): Manager {
  const names = Object.keys(MANAGERS) as Manager[];
  const declared = names.find((name) => String(packageManager).startsWith(`${name}@`));
  const locked = names.find((name) => MANAGERS[name].locks.some(has));
  return declared ?? locked ?? (has('pnpm-workspace.yaml') ? 'pnpm' : 'npm');
}

function testCommand({ scripts }: Manifest, manager: Manager, isWorkspace: boolean): string | undefined {
  const script = isObject(scripts) ? scripts.test : undefined;
  if (typeof script === 'string' && !PLACEHOLDER.test(script)) return MANAGERS[manager].test;
  if (isWorkspace) return MANAGERS[manager].everywhere ?? MANAGERS.npm.everywhere;
  return manager === 'bun' ? 'bun test' : undefined;
}
