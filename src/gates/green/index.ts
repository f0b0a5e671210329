import { plural } from '../../system/text.ts';
import type { SuiteResult, TestRef, TestResult } from '../../test-runners/types.ts';
import { type GateFinding, limitPerRule } from '../finding.ts';
import {
  counterpartOf,
  failedToLoadBefore,
  failedUnexplained,
  foundNoTests,
  loadFailuresOf,
  wasCutShort,
} from '../results/run-evidence.ts';
import { findResults, isSameFile, matching, testLabel, uniqueRefs } from '../results/test-names.ts';
import type { DeclaredTest } from '../source/declared-test.ts';
import { compareRuns } from './compare-runs.ts';
import {
  commandFinding,
  finding,
  loadFindings,
  requiredFinding,
  stoppedBeforeRunner,
  testFinding,
} from './findings.ts';

export interface GreenEvidence {
  required: TestRef[];
  before: SuiteResult;
  now: SuiteResult;
  removedByRed: DeclaredTest[];
  filesOfRed: string[];
  /** Files with older tests that the change edited. A title there may have changed with its row. */
  adaptedFiles?: string[];
  /** Supplies the line number of a required test that has no result. */
  declared?: DeclaredTest[];
  mayFindNoTests: boolean;
}

interface GreenVerdict {
  findings: GateFinding[];
  /** The tests behind the `regression` findings: they newly fail, and are not required. */
  regressions: TestRef[];
}

/** Every required test ran and passed, and nothing that worked before is failing, skipped or gone. */
export function judgeGreen(evidence: GreenEvidence): GreenVerdict {
  const { now, mayFindNoTests } = evidence;
  const required = uniqueRefs(evidence.required).map((test) => ({
    ...test,
    line: matching(evidence.declared ?? [], test)[0]?.line,
  }));
  const requiredResults = new Set(required.flatMap((test) => findResults(now, test)));
  const { earlier, gone } = compareRuns(evidence.before, now);
  const others = now.flatMap(({ tests }) => tests).filter((test) => !requiredResults.has(test));
  const regressions = others.filter(
    (test) => test.status === 'failed' && !wasAlreadyFailing(test, earlier.get(test), evidence),
  );
  const skipped = others.filter((test) => test.status === 'skipped' && earlier.get(test)?.status === 'passed');
  const faults = now.flatMap((result) => commandFinding(result, evidence.before, mayFindNoTests) ?? []);
  // If a run stopped early, report that once, instead of every test that it never reached.
  const failsAnew = regressions.length > 0 || [...requiredResults].some(({ status }) => status === 'failed');
  const isWhole =
    !faults.some(({ rule, certain }) => certain && rule !== 'exit-code') &&
    !now.some((result) => stoppedBeforeRunner(result) || (failsAnew && wasCutShort(result, evidence.before)));

  const newlyPassing = others.filter((test) => test.status === 'passed' && !earlier.has(test));
  // JUnit XML and TAP may hold a display name that the source readers cannot know.
  const mayBeRenamed = now.some(
    ({ command, runners, tests }) =>
      (command.report || runners.includes('maven') || runners.includes('gradle')) &&
      tests.some((test) => newlyPassing.includes(test)),
  );

  const findings = [
    ...faults,
    ...loadFindings(evidence.before, now, required),
    ...required.flatMap((test) => requiredFinding(test, now, { isWhole, mayBeRenamed }) ?? []),
    ...regressions.map((test) =>
      testFinding('regression', test, earlier.get(test)?.status === 'passed' ? 'passed before and now fails' : 'fails'),
    ),
    ...skippedFindings(skipped, now),
    ...goneFindings(isWhole ? lostTests(gone, evidence) : [], newlyPassing, evidence),
  ];
  const ranNothing = now.every((result) => foundNoTests(result) && !result.partial);
  if (ranNothing && !mayFindNoTests) findings.push(finding('no-tests', 'No test ran.'));
  return { findings: limitPerRule(findings), regressions: uniqueRefs(regressions) };
}

/** Scenarios skip themselves where the app does not start, and then that is the fault to name. */
function skippedFindings(skipped: TestResult[], now: SuiteResult): GateFinding[] {
  const appFailure = now.find((result) => result.appFailure)?.appFailure;
  if (!appFailure || skipped.length === 0)
    return skipped.map((test) => testFinding('skipped', test, 'passed before and is now skipped'));
  const message = `${plural(skipped.length, 'test')} that passed before did not run. ${appFailure}`;
  return [{ ...finding('skipped', message), remedy: 'Make the app start again.' }];
}

function wasAlreadyFailing(test: TestResult, earlier: TestResult | undefined, { before }: GreenEvidence): boolean {
  return earlier ? earlier.status === 'failed' : loadFailuresOf(before, test.file).length > 0;
}

function lostTests(gone: TestResult[], { before, now, removedByRed, filesOfRed }: GreenEvidence): TestResult[] {
  // A test's subtests go with it.
  const parents = gone.map((test) =>
    test.suites.map((name, depth) => ({ name, suites: test.suites.slice(0, depth), file: test.file })),
  );
  const removed = new Set<TestRef>(
    removedByRed.flatMap((test) => [...matching(gone, test), ...matching(parents.flat(), test)]),
  );
  const wasRemoved = (test: TestResult, index: number) =>
    [test, ...(parents[index] ?? [])].some((ref) => removed.has(ref));
  const isInRedFile = ({ file }: TestResult) => file !== undefined && filesOfRed.some((path) => isSameFile(path, file));
  const hasOwnFinding = ({ file }: TestResult) =>
    loadFailuresOf(now, file).some((failure) => !failedToLoadBefore(failure, before));
  return gone.filter(
    (test, index) => test.status === 'passed' && !wasRemoved(test, index) && !isInRedFile(test) && !hasOwnFinding(test),
  );
}

/** A new test in an edited file may be a lost test under a new name, so the reviewer decides. */
function goneFindings(
  lost: TestResult[],
  newlyPassing: TestResult[],
  { adaptedFiles = [] }: GreenEvidence,
): GateFinding[] {
  const spare = new Set(newlyPassing.filter(({ file }) => file && adaptedFiles.some((path) => isSameFile(path, file))));
  return lost.map((test) => {
    const successor = [...spare].find(({ file }) => file === test.file);
    if (!successor) return testFinding('gone', test, 'passed before and is gone');
    spare.delete(successor);
    return {
      ...testFinding('gone', test, `is gone, and "${successor.name}" may have taken its place`),
      certain: false,
    };
  });
}

/** A failure outside the required tests is run once more before it counts. `first` is the finished first run. */
export async function judgeGreenTwice(
  expected: Omit<GreenEvidence, 'now'>,
  first: SuiteResult,
  runAgain: () => Promise<SuiteResult>,
): Promise<{ suite: SuiteResult; findings: GateFinding[]; flaky: string[] }> {
  const { findings, regressions } = judgeGreen({ ...expected, now: first });
  const retried = first.flatMap(({ tests }) => tests.filter(({ flaky }) => flaky).map(testLabel));
  if (regressions.length === 0 || findings.some(({ rule, certain }) => certain && rule !== 'regression')) {
    return { suite: first, findings, flaky: retried };
  }
  const { result, flaky } = forgiveFlaky(first, await runAgain(), regressions);
  return {
    suite: result,
    findings: judgeGreen({ ...expected, now: result }).findings,
    flaky: [...retried, ...flaky.map(testLabel)],
  };
}

/** Returns the first run, with each regression that passed in the second run counted as passed. */
export function forgiveFlaky(
  first: SuiteResult,
  second: SuiteResult,
  regressions: TestRef[],
): { result: SuiteResult; flaky: TestRef[] } {
  const suspects = new Set(regressions.map(testLabel));
  const flaky: TestRef[] = [];
  const result = first.map((command) => {
    const rerun = counterpartOf(command, second);
    const again = rerun?.tests ?? [];
    const forgiven = command.tests.filter((test) => {
      if (test.status !== 'failed' || !suspects.has(testLabel(test))) return false;
      const results = again.filter((other) => testLabel(other) === testLabel(test));
      return results.length > 0 && results.every(({ status }) => status === 'passed');
    });
    if (forgiven.length === 0) return command;
    flaky.push(...forgiven);
    // Only the second run may have reached the command's later runners.
    if (rerun && !rerun.partial && (wasCutShort(command, second) || rerun.tests.length > command.tests.length))
      return rerun;
    const tests = command.tests.map(
      (test): TestResult => (forgiven.includes(test) ? { ...test, status: 'passed', message: undefined } : test),
    );
    const stillFails = command.failedElsewhere || tests.some(({ status }) => status === 'failed');
    // The command's later steps may only now have run, so the second run's failure elsewhere counts.
    const failsLater = rerun !== undefined && !rerun.partial && failedUnexplained(rerun);
    return { ...command, tests, exitCode: stillFails || failsLater ? command.exitCode : 0 };
  });
  return { result, flaky: uniqueRefs(flaky) };
}
