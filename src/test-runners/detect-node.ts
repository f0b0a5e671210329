import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { parseDocument } from 'yaml';
import { isObject, listFolder, readIfPresent, readJson } from '../system/files.ts';
import { isListed } from './projects.ts';
import type { Toolchain } from './types.ts';

type Manifest = Record<string, unknown>;

const PLACEHOLDER = /^\s*$|^\s*echo\s[^&|;]*((&&|;)\s*exit \d)?\s*$|^\s*(exit \d|true)\s*$/;

const MANAGERS = {
  pnpm: { locks: ['pnpm-lock.yaml'], test: 'pnpm test', exec: 'pnpm exec', everywhere: 'pnpm --recursive test' },
  yarn: { locks: ['yarn.lock'], test: 'yarn test', exec: 'yarn', everywhere: undefined },
  // `bun test` is Bun's own runner, whatever the script says.
  bun: {
    locks: ['bun.lock', 'bun.lockb'],
    test: 'bun run test',
    exec: 'bunx',
    everywhere: "bun run --filter '*' test",
  },
  npm: {
    locks: ['package-lock.json', 'npm-shrinkwrap.json'],
    test: 'npm test',
    exec: 'npx',
    everywhere: 'npm test --workspaces --if-present',
  },
};
type Manager = keyof typeof MANAGERS;

export function detectNode(folder: string, above: string[]): Toolchain {
  const manifest = manifestIn(folder);
  if (!manifest) return {};
  const hasOwnLock = Object.values(MANAGERS).some(({ locks }) => locks.some((name) => existsSync(join(folder, name))));
  const enclosing = hasOwnLock ? undefined : [folder, ...above].find((place) => isMember(folder, place));
  const workspace = enclosing ?? folder;
  const manager = managerOf(workspace);
  const hasDependencies = ['dependencies', 'devDependencies', 'optionalDependencies'].some(
    (key) => Object.keys(manifest[key] ?? {}).length > 0,
  );
  const run = testCommand(folder, workspace, manager);
  // Not `npm ci` or a frozen lock file: a section may have added a dependency to the manifest alone.
  const install = manager === 'pnpm' ? 'pnpm install --no-frozen-lockfile' : `${manager} install`;
  const setup = hasDependencies || isNodeWorkspace(workspace) ? install : undefined;
  return { test: run ? { run } : undefined, setup, workspace };
}

export function isNodeWorkspace(folder: string): boolean {
  return 'workspaces' in (manifestIn(folder) ?? {}) || existsSync(join(folder, 'pnpm-workspace.yaml'));
}

function manifestIn(folder: string): Manifest | undefined {
  const manifest = readJson(join(folder, 'package.json'));
  return isObject(manifest) ? manifest : undefined;
}

function isMember(folder: string, workspace: string): boolean {
  if (folder === workspace) return isNodeWorkspace(folder);
  const pnpm = readIfPresent(join(workspace, 'pnpm-workspace.yaml'));
  const declared: unknown = pnpm ? readYaml(pnpm) : manifestIn(workspace)?.workspaces;
  const globs = isObject(declared) ? declared.packages : declared;
  return Array.isArray(globs) && isListed(workspace, folder, globs.map(String));
}

function readYaml(text: string): unknown {
  const document = parseDocument(text);
  return document.errors.length === 0 ? document.toJS() : undefined;
}

function managerOf(folder: string): Manager {
  const has = (name: string) => existsSync(join(folder, name));
  const names = Object.keys(MANAGERS) as Manager[];
  const declared = names.find((name) => String(manifestIn(folder)?.packageManager).startsWith(`${name}@`));
  const locked = names.find((name) => MANAGERS[name].locks.some(has));
  return declared ?? locked ?? (has('pnpm-workspace.yaml') ? 'pnpm' : 'npm');
}

function testCommand(folder: string, workspace: string, manager: Manager): string | undefined {
  const { scripts } = manifestIn(folder) ?? {};
  const script = isObject(scripts) ? scripts.test : undefined;
  const { test, everywhere = MANAGERS.npm.everywhere, exec } = MANAGERS[manager];
  // Turbo first builds what the tests depend on, and runs only the package in which it is started.
  const usesTurbo = /"test"\s*:/.test(readIfPresent(join(workspace, 'turbo.json')) ?? '');
  const turbo = `${exec} turbo run test`;
  if (typeof script === 'string' && !PLACEHOLDER.test(script)) {
    // Under Yarn, a package cannot run programs that only the root installs.
    return usesTurbo && folder !== workspace && manager !== 'yarn' ? turbo : test;
  }
  if (isNodeWorkspace(folder)) return usesTurbo ? turbo : everywhere;
  if (listFolder(folder).some((name) => name.startsWith('playwright.config.'))) return `${exec} playwright test`;
  return manager === 'bun' ? 'bun test' : undefined;
}
