import { describeExit } from '../../system/process.ts';
import { hasFailure } from '../../test-runners/report.ts';
import type { CommandResult, SuiteResult, TestRef, TestResult } from '../../test-runners/types.ts';
import type { GateFinding } from '../finding.ts';
import {
  commandName,
  commandsAbove,
  couldNotStart,
  counterpartOf,
  excerpt,
  failedToLoadBefore,
  failedUnexplained,
  lineIn,
  loadFailuresOf,
  wouldReport,
} from '../results/run-evidence.ts';
import { findResults, fullTitle } from '../results/test-names.ts';

const REMEDIES = {
  failing: 'Change the code until the test passes. If the test contradicts the spec, dispute it.',
  regression: 'Fix the code that broke it.',
  'not-run': 'Restore whatever keeps the test command from running it.',
  skipped: 'Remove whatever skips it, and make it pass.',
  gone: 'Put it back, under the same name. If it contradicts the spec, dispute it.',
  'load-failure': 'Fix the cause, so that the tests can run.',
  'no-test-command': 'Add what the test command needs in order to start.',
  'no-tests': 'Make the test command find the tests.',
  hang: 'Find what loops, waits or stays open, and make it end.',
  incomplete: 'Let the runner finish: nothing may end the process or throw outside a test.',
  'exit-code': 'Fix what the output reports, so that the command exits with 0.',
  'no-change': 'Do the work, or answer "blocked" and say what stops you.',
  'file-untouched': 'Check that nothing was left out.',
  'unplanned-deletion': 'Check that it had to go.',
  'undeclared-dependency': 'Declare it, or keep its code in the repository.',
  flaky: 'Make it independent of chance, time and the other tests. If the cause is in a frozen test, dispute it.',
  'untested-code': 'Read it closely, since nothing shows that it works.',
  'untested-lines': 'Read them closely.',
};

export function stoppedBeforeRunner(result: CommandResult): boolean {
  return result.runners.length === 0 && result.exitCode !== 0;
}

export function commandFinding(
  result: CommandResult,
  before: SuiteResult,
  mayFindNoTests: boolean,
): GateFinding | undefined {
  const say = (rule: keyof typeof REMEDIES, what: string) =>
    finding(rule, `${commandName(result)} ${what}.${excerpt(result.output)}`);
  const earlier = counterpartOf(result, before);
  if (result.timedOut) return say('hang', `timed out${result.incomplete ? ` (${result.incomplete})` : ''}`);
  if (couldNotStart(result)) {
    const neverCould = mayFindNoTests && (!earlier || couldNotStart(earlier));
    return { ...say('no-test-command', 'cannot start'), certain: !neverCould };
  }
  if (result.incomplete && !stoppedBeforeRunner(result))
    return say('incomplete', `gave no complete report: ${result.incomplete}`);
  if (result.exitCode === 0 && result.runners.length === 0 && earlier?.runners.length) {
    return say('incomplete', `gave no per-test results, though ${earlier.runners.join(' and ')} reported before`);
  }
  // A coverage threshold fails every partial run, so only the exit code of a full run counts.
  if (!failedUnexplained(result) || (result.partial && result.tests.length > 0)) return undefined;
  const failedBefore = result.runners.length > 0 && earlier?.exitCode === result.exitCode && failedUnexplained(earlier);
  const what = `${describeExit(result)}${result.runners.length > 0 ? ' for a reason other than a failing test' : ''}`;
  return { ...say('exit-code', failedBefore ? `${what}, as it did before` : what), certain: !failedBefore };
}

export function loadFindings(before: SuiteResult, now: SuiteResult, required: TestRef[]): GateFinding[] {
  const files = required.filter((test) => findResults(now, test).length === 0).map(({ file }) => file);
  const blocking = new Set(files.flatMap((file) => loadFailuresOf(now, file)));
  return now
    .flatMap(({ loadFailures }) => loadFailures)
    .filter((failure) => blocking.has(failure) || !failedToLoadBefore(failure, before))
    .map(({ file, message }) => ({
      ...finding('load-failure', `The tests do not load:${excerpt(message)}`),
      file,
      line: lineIn(message, file),
    }));
}

export function requiredFinding(
  test: TestRef,
  now: SuiteResult,
  { isWhole, mayBeRenamed }: { isWhole: boolean; mayBeRenamed: boolean },
): GateFinding | undefined {
  const results = findResults(now, test);
  const failed = results.find(({ status }) => status === 'failed');
  if (failed) return testFinding('failing', failed, 'fails');
  const skipped = results.find(({ status }) => status === 'skipped');
  if (skipped) return testFinding('skipped', skipped, 'must pass, and is skipped');
  if (results.length > 0 || !isWhole || loadFailuresOf(now, test.file).length > 0) return undefined;
  const near = commandsAbove(now, test.file);
  if (near.some(({ partial, tests }) => partial && !tests.some(({ file }) => file === test.file))) return undefined;
  // With an unknown runner, the command's exit code is the test's result.
  const isUnread = near.length > 0 && !near.some((result) => wouldReport(result, test.file));
  if (isUnread && !near.some((result) => result.exitCode !== 0 && hasFailure(result))) return undefined;
  const isUnsure = mayBeRenamed && !now.some(({ tests }) => tests.some(({ file }) => file === test.file));
  return { ...testFinding('not-run', test, 'must pass, and is not in the report'), certain: !isUnsure };
}

export function testFinding(
  rule: keyof typeof REMEDIES,
  test: TestRef & Partial<TestResult>,
  what: string,
): GateFinding {
  const message = `The test "${fullTitle(test)}" ${what}${test.message ? `:${excerpt(test.message)}` : '.'}`;
  return { ...finding(rule, message), file: test.file, line: lineIn(test.message, test.file) ?? test.line };
}

export function doubt(rule: keyof typeof REMEDIES, message: string, file: string, line?: number): GateFinding {
  return { ...finding(rule, message), file, line, certain: false };
}

export function finding(rule: keyof typeof REMEDIES, message: string): GateFinding {
  return { gate: 'green', rule, message, remedy: REMEDIES[rule], certain: true };
}
