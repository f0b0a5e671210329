import type { GateFinding } from '../../gates/finding.ts';
import { judgeBaseline } from '../../gates/results/baseline.ts';
import { couldNotStart } from '../../gates/results/run-evidence.ts';
import { UsageError } from '../../system/errors.ts';
import { describeExit, type ProcessResult } from '../../system/process.ts';
import { listed, oneLine, shellQuote, trimMiddle } from '../../system/text.ts';
import type { SuiteResult, TestCommand } from '../../test-runners/types.ts';

/** Messages about the project's setup, test and check commands, shared by runs, `gate` and `verify`. */

export function describeCommands(commands: readonly TestCommand[]): string {
  return commands.map(({ run, cwd }) => (cwd ? `(cd ${shellQuote(cwd)} && ${run})` : run)).join('; ');
}

export function setupFailure(command: string, result: ProcessResult): GateFinding {
  const remedy = 'Fix the manifest, so that it installs.';
  return { gate: 'green', rule: 'setup-failed', message: describeFailure(command, result), remedy, certain: true };
}

export function checkFailure(command: string, result: ProcessResult): GateFinding {
  const remedy = 'Fix what it reports.';
  return { gate: 'checks', rule: 'check-failed', message: describeFailure(command, result), remedy, certain: true };
}

function describeFailure(command: string, result: ProcessResult): string {
  return `\`${command}\` ${describeExit(result)}:\n${trimMiddle(result.output.trim(), 4000)}\n`;
}

export function describeSuite(suite: SuiteResult): string {
  return suite
    .map(({ timedOut, tests, loadFailures, exitCode }) => {
      const count = (status: string) => tests.filter((test) => test.status === status).length;
      const counts = ['passed', 'failed', 'skipped'].filter(count).map((status) => `${count(status)} ${status}`);
      if (loadFailures.length > 0) counts.push(`${loadFailures.length} not loaded`);
      return timedOut ? 'timed out' : counts.join(', ') || describeExit({ exitCode });
    })
    .join('; ');
}

export const NO_TESTS_LEFT = 'The change leaves the project without tests, so none ran.';
export const NO_RESULTS_PER_TEST = 'gave no per-test results';

export function weakEvidenceNotes(suite: SuiteResult): string[] {
  return suite.flatMap((result) => {
    const { command, runners, unreached = [], unread = [] } = result;
    if (couldNotStart(result)) return `\`${command.run}\` cannot start, so no test ran.`;
    const steps = unreached.map((step) => `\`${step.command}\``);
    if (steps.length > 0)
      return `A runner in \`${command.run}\` fails, so what follows it is not judged: ${listed(steps)}.`;
    const silent = runners.length > 0 ? unread[0] : command.run;
    if (!silent) return [];
    return (
      `\`${silent}\` ${NO_RESULTS_PER_TEST}, so the evidence is weaker: only its exit code and the source are judged. ` +
      'If it can write JUnit XML or TAP, name that under `report` in the configuration, as `angry-ralph doctor` shows.'
    );
  });
}

export function appFailureNotes(suite: SuiteResult): string[] {
  const failure = suite.find(({ appFailure }) => appFailure)?.appFailure;
  return failure ? [`Before any change, the tests that need the app ran without it. ${oneLine(failure, 400)}`] : [];
}

export function flakyNotes(flaky: readonly string[]): string[] {
  return flaky.length > 0 ? [`Flaky, having failed once and then passed: ${listed(flaky)}.`] : [];
}

/** `install` is a detected setup command that has not been tried. */
export function unusableBaseline(obstacle: string, suite: SuiteResult, install?: string): UsageError {
  const atFault = suite.filter((result) => judgeBaseline([result]).obstacle);
  const output = trimMiddle(
    (atFault.length > 0 ? atFault : suite).map((result) => result.output.trim()).join('\n'),
    1500,
  );
  return new UsageError(
    `The tests are in no state to build on, before any change. ${obstacle}\n${output}`,
    `Fix them${install ? ` (if dependencies are missing: --setup ${shellQuote(install)})` : ''}, ` +
      'name another command with --test, or go on regardless with --allow-failing-baseline.',
  );
}
