import { spawn } from 'node:child_process';
import type { Socket } from 'node:net';
import { packagePath } from './package.ts';

/** We cannot clean up after SIGKILL, so a second process ends our children when our end of its pipe closes. */
export function startReaper(stampFile: string): (line: string) => void {
  const reaper = spawn('/bin/sh', [packagePath('runtime', 'reaper.sh'), stampFile], {
    cwd: '/',
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  // A reaper that fails is not fatal: the next run ends the processes that this one leaves.
  for (const emitter of [reaper, reaper.stdin]) emitter.on('error', () => undefined);
  reaper.unref();
  (reaper.stdin as Socket).unref();
  return (line) => reaper.stdin.write(`${line}\n`);
}
