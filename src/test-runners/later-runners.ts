import { hasFailure, type Report } from './report.ts';
import { containsRunner, type RunnerStep, type Step } from './steps.ts';
import type { Unreached } from './types.ts';

/**
 * In `a && b`, a failing runner `a` keeps `b` from starting. This runs the runners that directly follow it, one by one.
 * A runner that comes after any other command may depend on that command, so both are returned as unreached.
 */
export async function runLaterRunners(
  steps: Step[],
  reports: Report[],
  runAlone: (step: RunnerStep) => Promise<Report[]>,
): Promise<Unreached[]> {
  const unclaimed = [...reports];
  const unreached: Unreached[] = [];
  const claim = (step: RunnerStep) => {
    const index = unclaimed.findIndex(({ runner, cwd }) => runner === step.runner && cwd === step.cwd);
    return index === -1 ? [] : unclaimed.splice(index, 1);
  };

  const follow = async (chain: Step[]): Promise<Report[]> => {
    const seen: Report[] = [];
    let isBlocked = false;
    for (const step of chain) {
      const hasFailed = seen.some((report) => report.exitCode || hasFailure(report));
      const own = step.kind === 'runner' ? claim(step) : [];
      if (step.kind === 'packages') for (const each of step.each) own.push(...(await follow(each)));
      if (own.length === 0 && hasFailed) {
        if (step.kind === 'runner' && !isBlocked && !step.isUnknown) own.push(...(await runAlone(step)));
        if (own.length === 0) unreached.push({ command: step.text, hasTests: containsRunner(step) });
      }
      isBlocked = own.length === 0;
      seen.push(...own);
    }
    return seen;
  };
  await follow(steps);
  return unreached;
}
