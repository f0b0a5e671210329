// Installs the checkout's dependencies where one is missing or of another version. Otherwise it does nothing.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('..', import.meta.url));

// An npm that calls this script hands its own flags down through the environment, so each is overruled here.
const FLAGS = [
  ...['--global=false', '--location=project', '--dry-run=false', '--package-lock-only=false', '--bin-links'],
  ...['--include=dev', '--include=optional', '--ignore-scripts', '--no-save', '--no-audit', '--no-fund'],
];

function manifestOf(...folder) {
  const path = join(root, ...folder, 'package.json');
  return existsSync(path) ? JSON.parse(readFileSync(path, 'utf8')) : {};
}

const wanted = Object.entries(manifestOf().devDependencies);
if (wanted.some(([name, version]) => manifestOf('node_modules', name).version !== version)) {
  console.error('Installing the dependencies.');
  // All goes to stderr: stdout belongs to the caller, such as `npm pack`, which prints the tarball's name there.
  const { status } = spawnSync('npm', ['install', ...FLAGS], { cwd: root, stdio: ['ignore', 2, 2] });
  if (status !== 0) {
    console.error('The dependencies could not be installed. Fix what npm reports above, then run the command again.');
    process.exit(1);
  }
}
