import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, realpathSync, symlinkSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { describe } from 'vitest';

export const TOOLS = fileURLToPath(new URL('../../.tools/runners', import.meta.url));
const OWN_MODULES = fileURLToPath(new URL('../../node_modules', import.meta.url));

const PROBES = {
  'node:test': ['node', '--version'],
  unittest: ['python3', '--version'],
  pytest: ['python3', '-c', 'import pytest'],
  go: ['go', 'version'],
  cargo: ['cargo', '--version'],
  bun: ['bun', '--version'],
  pnpm: ['pnpm', '--version'],
  uv: ['uv', '--version'],
  nextest: ['cargo-nextest', '--version'],
  maven: ['sh', '-c', 'command -v mvn'],
  gradle: ['sh', '-c', 'command -v gradle'],
  make: ['make', '--version'],
};

/** `base` with the runners of `scripts/install-test-runners.mjs` on its PATH, offline and without telemetry. */
export function runnerEnvironment(base = process.env) {
  const PATH = [join(TOOLS, 'bin'), base.PATH, join(TOOLS, 'node_modules/.bin')].join(delimiter);
  // With a fresh HOME, each test file would compile Go's standard library again.
  const goCache = existsSync(TOOLS) ? { GOCACHE: join(realpathSync(TOOLS), 'go-cache') } : {};
  const quiet = { DO_NOT_TRACK: '1', TURBO_TELEMETRY_DISABLED: '1', TURBO_NO_UPDATE_NOTIFIER: '1' };
  // Debug information and incremental state are a third of the cost of building a tiny crate.
  const cargo = { CARGO_NET_OFFLINE: 'true', CARGO_PROFILE_DEV_DEBUG: '0', CARGO_INCREMENTAL: '0' };
  return { ...base, PATH, ...goCache, ...quiet, ...cargo, GOPROXY: 'off', GOTOOLCHAIN: 'local' };
}

const present = new Map();

/** One of `PROBES`, or an npm package. */
function hasRunner(name) {
  if (!present.has(name)) {
    const [command, ...args] = PROBES[name] ?? [];
    present.set(
      name,
      command ? spawnSync(command, args, { env: runnerEnvironment() }).status === 0 : !!packageOf(packageName(name)),
    );
  }
  return present.get(name);
}

/** A `describe` that is skipped, and says why, unless all of these runners are installed. */
export function describeWith(runners, title, body) {
  const absent = [runners].flat().filter((name) => !hasRunner(name));
  if (absent.length === 0) describe(title, body);
  else describe.skip(`${title} (needs ${absent.join(', ')}: run scripts/install-test-runners.mjs)`, body);
}

/** Links these runners into `root`'s node_modules, as if installed there. Those that are no npm package are ignored. */
export function linkRunners(root, ...names) {
  for (const name of names.filter((runner) => !PROBES[runner]).map(packageName)) {
    const source = packageOf(name);
    const { bin } = JSON.parse(readFileSync(join(source, 'package.json'), 'utf8'));
    const [program, path] =
      typeof bin === 'string' ? [name, bin] : name in bin ? [name, bin[name]] : Object.entries(bin)[0];
    for (const made of ['.bin', dirname(name)]) mkdirSync(join(root, 'node_modules', made), { recursive: true });
    symlinkSync(source, join(root, 'node_modules', name));
    symlinkSync(join(source, path), join(root, 'node_modules/.bin', program));
  }
  return root;
}

function packageName(runner) {
  return runner === 'playwright' ? '@playwright/test' : runner;
}

function packageOf(name) {
  return [join(TOOLS, 'node_modules', name), join(OWN_MODULES, name)].find(existsSync);
}
