import { spawnSync } from 'node:child_process';
import { cpSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { folder } from '../support/repository.ts';

/** Runs npm with the machine's registry settings, but none of the settings of an npm that started the tests. */
export function npm(cwd, args, { prefix = folder({}, 'prefix-'), program = 'npm' } = {}) {
  const inherited = Object.entries(globalThis.machineEnvironment).filter(([name]) => !INHERITED_FROM_NPM.test(name));
  const { PATH, TMPDIR } = process.env;
  // The checkout's own tools must not stand in for those that an install has to fetch.
  const path = PATH.split(':').filter((entry) => !entry.endsWith('node_modules/.bin'));
  const env = {
    ...Object.fromEntries(inherited),
    PATH: path.join(':'),
    TMPDIR,
    NO_COLOR: '1',
    npm_config_prefix: prefix,
  };
  const { status, stdout, stderr } = spawnSync(program, args, { cwd, env, encoding: 'utf8' });
  return { code: status, stdout, output: stderr + stdout };
}

const INHERITED_FROM_NPM =
  /^(VITEST|npm_(package|lifecycle|command)|npm_config_(local_prefix|global_prefix|globalconfig))/;

export function mustNpm(...call) {
  const { code, stdout, output } = npm(...call);
  if (code !== 0) throw new Error(`npm ${call[1].join(' ')} exited ${code}:\n${output}`);
  return stdout.trim();
}

/** Gives the tarball, whose name npm prints last. */
export const pack = (cwd, ...args) =>
  join(
    cwd,
    mustNpm(cwd, ['pack', ...args])
      .split('\n')
      .at(-1),
  );

/** Packs the build as it stands and installs the tarball, offline. Gives the prefix. */
export function installPacked() {
  // From a copy without scripts, since `prepare` would rebuild dist under the other tests.
  const { scripts: _, ...manifest } = JSON.parse(readFileSync('package.json', 'utf8'));
  const copy = folder({}, 'package-');
  for (const path of manifest.files.filter(existsSync)) cpSync(path, join(copy, path), { recursive: true });
  writeFileSync(join(copy, 'package.json'), JSON.stringify(manifest));
  const prefix = folder({}, 'a prefix-');
  mustNpm(copy, ['install', '--global', '--offline', pack(copy)], { prefix });
  return prefix;
}
