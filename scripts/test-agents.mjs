// Runs the tests that use the real agent CLIs. Arguments go to vitest.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

const PINNED = {
  '@anthropic-ai/claude-code': '2.1.358',
  '@google/gemini-cli': '0.72.0',
  '@openai/codex': '0.177.3',
};
const PINNED_ACP = { '@github/copilot': '1.0.102', '@qwen-code/qwen-code': '0.24.4', 'opencode-ai': '1.19.5' };

process.chdir(fileURLToPath(new URL('..', import.meta.url)));
install('.tools/agent-clis', PINNED, 'claude, codex and gemini (about 850 MB)');
// opencode's install script would start it, outside the tests' isolation. They use the platform's binary directly.
install('.tools/acp-clis', PINNED_ACP, 'opencode, copilot and qwen (about 800 MB)', '--ignore-scripts');
const vitest = [process.execPath, 'node_modules/vitest/vitest.mjs', 'run', '--project', 'agents'];
process.exit(run([...loopbackOnly(), ...vitest, ...process.argv.slice(2)]));

function install(folder, dependencies, what, ...flags) {
  const manifest = JSON.stringify({ private: true, dependencies });
  // Written last, so that an install that was cut short is made again.
  const receipt = `${folder}/installed.json`;
  if (existsSync(receipt) && readFileSync(receipt, 'utf8') === manifest) return;
  console.error(`Installing ${what} into ${folder}.`);
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  writeFileSync(`${folder}/package.json`, manifest);
  const status = run(['npm', 'install', '--prefix', folder, '--no-audit', '--no-fund', '--no-package-lock', ...flags]);
  if (status !== 0) process.exit(status);
  writeFileSync(receipt, manifest);
}

/** The words that put a command in a network namespace with nothing but loopback, where the system allows one. */
function loopbackOnly() {
  const prefix = ['unshare', process.getuid() === 0 ? '-n' : '-rn', 'sh', '-c', 'ip link set lo up && exec "$@"', 'sh'];
  if (run([...prefix, 'true'], 'ignore') === 0) return prefix;
  console.error('No network namespace (it takes unshare and ip). The CLIs get only dummy keys and a loopback server.');
  return [];
}

function run([command, ...args], stdio = 'inherit') {
  return spawnSync(command, args, { stdio }).status ?? 1;
}
