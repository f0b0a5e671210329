import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';

/** Installing the worker's package also builds it. */
export default function buildWorker() {
  const command = existsSync('packages/worker/node_modules') ? ['run', '--silent', 'build'] : ['ci', '--no-audit'];
  execFileSync('npm', command, { cwd: 'packages/worker', stdio: 'inherit' });
}
