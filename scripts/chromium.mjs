// Finds and starts the system's Chromium. Run as a program, it installs Debian's where there is none.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';

const NAMES = ['chromium', 'google-chrome', 'chromium-browser'];
const QUIET = ['--disable-gpu', '--disable-quic', '--disable-background-networking', '--disable-component-update'];

export function findChromium() {
  const folders = (process.env.PATH ?? '').split(delimiter);
  return NAMES.flatMap((name) => folders.map((folder) => join(folder, name))).find((path) => existsSync(path));
}

export async function launchChromium() {
  const executablePath = findChromium();
  if (!executablePath) throw new Error('Chromium is not on the PATH. Install it with: node scripts/chromium.mjs');
  const { chromium } = await import('playwright-core');
  return chromium.launch({ executablePath, args: QUIET });
}

function install() {
  const [program, ...prefix] = process.getuid() === 0 ? ['apt-get'] : ['sudo', '-n', 'apt-get'];
  const env = { ...process.env, DEBIAN_FRONTEND: 'noninteractive' };
  const apt = (...args) => spawnSync(program, [...prefix, '-qq', ...args], { env, stdio: 'inherit' }).status === 0;
  if (apt('update') && apt('install', '--yes', '--no-install-recommends', 'chromium', 'fonts-dejavu-core')) return;
  console.error("Chromium could not be installed, so the report's browser tests will be skipped.");
}

if (process.argv[1] === fileURLToPath(import.meta.url) && !findChromium()) install();
