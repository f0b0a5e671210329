import { spawn } from 'node:child_process';
import type { Socket } from 'node:net';
import { packagePath } from './package.ts';

/** Nothing of ours runs after SIGKILL, so a second process waits to end our children when our end of its pipe closes. */
export function startReaper(quietFile: string): (line: string) => void {
  const reaper = spawn('/bin/sh', [packagePath('runtime', 'reaper.sh'), quietFile], {
    cwd: '/',
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  // Without it, the next run still ends what this one leaves.
  for (const emitter of [reaper, reaper.stdin]) emitter.on('error', () => undefined);
  reaper.unref();
  (reaper.stdin as Socket).unref();
  return (line) => reaper.stdin.write(`${line}\n`);
}
