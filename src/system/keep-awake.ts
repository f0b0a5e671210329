import { spawn } from 'node:child_process';

/** Keeps an idle Mac from going to sleep for as long as this process lives. */
export function keepAwake(): void {
  if (process.platform !== 'darwin') return;
  spawn('caffeinate', ['-i', '-w', String(process.pid)], { stdio: 'ignore' })
    .on('error', () => undefined)
    .unref();
}
