import { spawn } from 'node:child_process';

/** An idle Mac goes to sleep, and a night's work with it. This lasts as long as our process. */
export function keepAwake(): void {
  if (process.platform !== 'darwin') return;
  spawn('caffeinate', ['-i', '-w', String(process.pid)], { stdio: 'ignore' })
    .on('error', () => undefined)
    .unref();
}
