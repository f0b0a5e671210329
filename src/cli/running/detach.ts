import { spawn } from 'node:child_process';
import { EXIT, Stop } from '../../system/errors.ts';
import { packagePath } from '../../system/package.ts';
import { DETACHED_VARIABLE, type StartReport } from './parent.ts';

/** Starts a command of ours in the background. Returns its pid once its run has begun, or throws what stopped it. */
export function startDetached(args: readonly string[], onWarning = (_text: string) => {}): Promise<number> {
  const child = spawn(process.execPath, [packagePath('dist', 'angry-ralph.js'), ...args], {
    detached: true,
    env: { ...process.env, [DETACHED_VARIABLE]: '1' },
    // A lone `-` stands for stdin, which the run reads before it begins.
    stdio: [args.includes('-') ? 'inherit' : 'ignore', 'ignore', 'ignore', 'ipc'],
  });
  return new Promise((resolve, reject) => {
    child.once('error', reject);
    child.once('message', (report: StartReport) => {
      child.unref();
      if (!('warnings' in report)) return reject(new Stop(report.exit_code, report.message, report.remedy));
      for (const text of report.warnings) onWarning(text);
      resolve(child.pid as number);
    });
    child.once('disconnect', () =>
      reject(new Stop(EXIT.usage, 'The background run ended before it began.', 'Run it without --detach to see why.')),
    );
  });
}
