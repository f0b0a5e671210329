import type { CommandResult, SuiteResult, TestRef, TestResult } from '../test-runners/types.ts';
import type { GateFinding } from './finding.ts';
import { pairTests } from './pair-tests.ts';
import {
  bounded,
  commandName,
  couldNotStart,
  counterpartOf,
  excerpt,
  failedToLoadBefore,
  failedUnexplained,
  foundNoTests,
  isUnder,
  lineIn,
  loadFailuresOf,
  wouldReport,
} from './run-evidence.ts';
import type { DeclaredTest } from './source/declared-test.ts';
import { findResults, isSameFile, matching, testLabel, uniqueRefs } from './test-names.ts';

export interface GreenEvidence {
  required: TestRef[];
  before: SuiteResult;
  now: SuiteResult;
  removedByRed: DeclaredTest[];
  filesOfRed: string[];
  mayFindNoTests: boolean;
}

export interface GreenVerdict {
  findings: GateFinding[];
  /** The tests behind the `regression` findings: they newly fail, and are not required. */
  outsiders: TestRef[];
}

const REMEDIES = {
  failing: 'Change the code until the test passes. If the test contradicts the spec, dispute it.',
  regression: 'Mend the code that broke it.',
  'not-run': 'Restore whatever keeps the test command from running it.',
  skipped: 'Remove whatever skips it, and make it pass.',
  gone: 'Put it back, under the same name. Only the red step may remove a test.',
  'load-failure': 'Mend the cause, so that the tests can run.',
  'no-test-command': 'Add what the test command needs in order to start.',
  'no-tests': 'Make the test command find the tests.',
  hang: 'Find what loops, waits or stays open, and make it end.',
  incomplete: 'Let the runner finish: nothing may end the process or throw outside a test.',
  'exit-code': 'Mend what the output points at, so that the command exits with 0.',
};

/** Every required test ran and passed, and nothing that worked before is failing, skipped or gone. */
export function judgeGreen(evidence: GreenEvidence): GreenVerdict {
  const { now, mayFindNoTests } = evidence;
  const required = uniqueRefs(evidence.required);
  const ofRequired = new Set(required.flatMap((test) => findResults(now, test)));
  const { earlier, gone } = compareRuns(evidence);
  const others = now.flatMap(({ tests }) => tests).filter((test) => !ofRequired.has(test));
  const outsiders = others.filter((test) => test.status === 'failed' && !wasUnwell(test, earlier.get(test), evidence));
  const skipped = others.filter((test) => test.status === 'skipped' && earlier.get(test)?.status === 'passed');
  const faults = now.flatMap((result) => commandFinding(result, evidence) ?? []);
  // Where a run broke off, that is the finding, and not each test that it never reached.
  const isWhole =
    !faults.some(({ rule, certain }) => certain && rule !== 'exit-code') && !now.some(stoppedBeforeRunner);

  const findings = [
    ...faults,
    ...loadFindings(evidence),
    ...required.flatMap((test) => requiredFinding(test, now, isWhole) ?? []),
    ...outsiders.map((test) =>
      testFinding('regression', test, earlier.has(test) ? 'passed before and now fails' : 'fails'),
    ),
    ...skipped.map((test) => testFinding('skipped', test, 'passed before and is now skipped')),
    ...(isWhole ? lostTests(gone, evidence) : []).map((test) => testFinding('gone', test, 'passed before and is gone')),
  ];
  const ranNothing = now.every((result) => foundNoTests(result) && !result.partial);
  if (ranNothing && !mayFindNoTests) findings.push(finding('no-tests', 'No test ran.'));
  return { findings: bounded(findings), outsiders: uniqueRefs(outsiders) };
}

/** The first run, in which each outsider that passed the second time counts as passed. */
export function forgiveFlaky(
  first: SuiteResult,
  second: SuiteResult,
  outsiders: TestRef[],
): { result: SuiteResult; flaky: TestRef[] } {
  const suspects = new Set(outsiders.map(testLabel));
  const flaky: TestRef[] = [];
  const result = first.map((command) => {
    const again = counterpartOf(command, second)?.tests ?? [];
    const forgiven = command.tests.filter((test) => {
      if (test.status !== 'failed' || !suspects.has(testLabel(test))) return false;
      const results = again.filter((other) => testLabel(other) === testLabel(test));
      return results.length > 0 && results.every(({ status }) => status === 'passed');
    });
    if (forgiven.length === 0) return command;
    flaky.push(...forgiven);
    const tests = command.tests.map(
      (test): TestResult => (forgiven.includes(test) ? { ...test, status: 'passed', message: undefined } : test),
    );
    const stillFails = command.failedElsewhere || tests.some(({ status }) => status === 'failed');
    // The command's later steps may only now have run, so the second run's failure elsewhere counts.
    const rerun = counterpartOf(command, second);
    const failsLater = rerun !== undefined && !rerun.partial && failedUnexplained(rerun);
    return { ...command, tests, exitCode: stillFails || failsLater ? command.exitCode : 0 };
  });
  return { result, flaky: uniqueRefs(flaky) };
}

/** Pairs each command's tests with its own past, and then what is left over, which may have changed commands. */
function compareRuns({ before, now }: GreenEvidence) {
  const earlier = new Map<TestResult, TestResult>();
  const pair = (old: TestResult[], current: TestResult[]) => {
    const taken = new Set(earlier.values());
    const paired = pairTests(
      old.filter((test) => !taken.has(test)),
      current.filter((test) => !earlier.has(test)),
    );
    for (const [test, match] of paired.earlier) earlier.set(test, match);
    return paired.gone;
  };
  // After a partial run, a test that did not run must not be taken for the former self of a new namesake.
  const files = new Set(now.flatMap(({ tests }) => tests).map(({ file }) => file));
  const isPartial = now.some(({ partial }) => partial);
  const comparable = (tests: TestResult[] = []) => tests.filter(({ file }) => !isPartial || files.has(file));
  for (const result of now) pair(comparable(counterpartOf(result, before)?.tests), result.tests);
  const gone = pair(
    comparable(before.flatMap(({ tests }) => tests)),
    now.flatMap(({ tests }) => tests),
  );
  return { earlier, gone: isPartial ? [] : gone };
}

function wasUnwell(test: TestResult, earlier: TestResult | undefined, { before }: GreenEvidence): boolean {
  return earlier ? earlier.status !== 'passed' : loadFailuresOf(before, test.file).length > 0;
}

function stoppedBeforeRunner(result: CommandResult): boolean {
  return result.runners.length === 0 && result.exitCode !== 0;
}

function lostTests(gone: TestResult[], { now, removedByRed, filesOfRed }: GreenEvidence): TestResult[] {
  const removed = new Set(removedByRed.flatMap((test) => matching(gone, test)));
  const isOfRed = ({ file }: TestResult) => file !== undefined && filesOfRed.some((path) => isSameFile(path, file));
  return gone.filter(
    (test) => test.status === 'passed' && !removed.has(test) && !isOfRed(test) && !didNotLoad(test, now),
  );
}

function didNotLoad({ file }: TestRef, now: SuiteResult): boolean {
  return loadFailuresOf(now, file).length > 0;
}

function commandFinding(result: CommandResult, { before, mayFindNoTests }: GreenEvidence): GateFinding | undefined {
  const say = (rule: keyof typeof REMEDIES, what: string) =>
    finding(rule, `${commandName(result)} ${what}.${excerpt(result.output)}`);
  const earlier = counterpartOf(result, before);
  if (result.timedOut)
    return say('hang', `did not end by its deadline${result.incomplete ? ` (${result.incomplete})` : ''}`);
  if (couldNotStart(result)) {
    const neverCould = mayFindNoTests && (!earlier || couldNotStart(earlier));
    return { ...say('no-test-command', 'cannot start'), certain: !neverCould };
  }
  if (result.incomplete && !stoppedBeforeRunner(result))
    return say('incomplete', `gave no complete report: ${result.incomplete}`);
  if (result.exitCode === 0 && result.runners.length === 0 && earlier?.runners.length) {
    return say('incomplete', `gave no per-test results, though ${earlier.runners.join(' and ')} reported before`);
  }
  // A threshold on coverage fails any partial run. The whole suite has the last word.
  if (!failedUnexplained(result) || (result.partial && result.tests.length > 0)) return undefined;
  const failedBefore = result.runners.length > 0 && earlier?.exitCode === result.exitCode && failedUnexplained(earlier);
  const what = `exits with ${result.exitCode}${result.runners.length > 0 ? ' for a reason other than a failing test' : ''}`;
  return { ...say('exit-code', failedBefore ? `${what}, as it did before` : what), certain: !failedBefore };
}

function loadFindings({ before, now, required }: GreenEvidence): GateFinding[] {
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

function requiredFinding(test: TestRef, now: SuiteResult, isWhole: boolean): GateFinding | undefined {
  const results = findResults(now, test);
  const failed = results.find(({ status }) => status === 'failed');
  if (failed) return testFinding('failing', failed, 'fails');
  const skipped = results.find(({ status }) => status === 'skipped');
  if (skipped) return testFinding('skipped', skipped, 'must pass, and is skipped');
  if (results.length > 0 || !isWhole || didNotLoad(test, now)) return undefined;
  const near = now.filter(({ command }) => test.file === undefined || isUnder(command.cwd ?? '.', test.file));
  // Under an unknown runner the exit code speaks for the test.
  if (near.length > 0 && !near.some((result) => wouldReport(result, test.file))) return undefined;
  return testFinding('not-run', test, 'must pass, and did not run');
}

function testFinding(rule: keyof typeof REMEDIES, test: TestRef & Partial<TestResult>, what: string): GateFinding {
  const title = [...test.suites, test.name].join(' > ');
  const message = `The test "${title}" ${what}${test.message ? `:${excerpt(test.message)}` : '.'}`;
  return { ...finding(rule, message), file: test.file, line: lineIn(test.message, test.file) ?? test.line };
}

function finding(rule: keyof typeof REMEDIES, message: string): GateFinding {
  return { gate: 'green', rule, message, remedy: REMEDIES[rule], certain: true };
}
