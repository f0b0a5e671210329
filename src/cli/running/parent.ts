/** How a detached run tells the process that started it whether it got going. */

export const DETACHED_VARIABLE = 'ANGRY_RALPH_DETACHED';

export type StartReport = { warnings: string[] } | { exit_code: number; message: string; remedy: string };

const isDetached = process.env[DETACHED_VARIABLE] !== undefined;
delete process.env[DETACHED_VARIABLE];

export function reportToParent(report: StartReport): void {
  if (isDetached && process.connected) process.send?.(report, () => process.connected && process.disconnect());
}
