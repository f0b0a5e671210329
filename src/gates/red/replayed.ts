/** The rules by which a commit's evidence is judged when it is replayed. */
import type { SuiteResult, TestRef } from '../../test-runners/types.ts';
import { type ChangedFile, changedFile } from '../change.ts';
import type { GateFinding } from '../finding.ts';
import { findResults, fullTitle, isSameFile } from '../results/test-names.ts';
import type { RuleOf } from '../rules.ts';
import { mentionOf } from './contract-tests.ts';

const REMEDY = 'The commit does not hold what its message claims. Find out who changed it, and review it as unproven.';

/** A test inside a source file cannot be copied to the parent commit without the code around it. */
export function splitByLocation(tests: TestRef[], sources: ChangedFile[]) {
  const inSource = tests.filter(({ file }) => file && sources.some(({ path }) => isSameFile(path, file)));
  return { inSource, inTestFiles: tests.filter((test) => !inSource.includes(test)) };
}

/** `onParent` ran on the parent plus the commit's test files. An unreported test is judged by the exit code. */
export function judgeParentRun(tests: TestRef[], onParent: SuiteResult, onCommit: SuiteResult): GateFinding[] {
  return tests
    .filter((test) => passesOnParent(test, onParent, onCommit))
    .map((test) => finding('not-red', test, "passes without the commit's code, so it was never red"));
}

export function passesOnParent(test: TestRef, onParent: SuiteResult, onCommit: SuiteResult): boolean {
  const results = findResults(onParent, test);
  const expected = findResults(onCommit, test);
  if (expected.length === 0) return onParent.every(({ exitCode }) => exitCode === 0);
  return results.length >= expected.length && results.every(({ status }) => status === 'passed');
}

/** A test that no runner reports must at least be mentioned in the commit's source. */
export async function judgeUnreportedTests(
  tests: TestRef[],
  onCommit: SuiteResult,
  read: (file: string) => Promise<string | undefined>,
): Promise<GateFinding[]> {
  if (onCommit.length === 0)
    return tests.map((test) => finding('no-test-command', test, 'is named without a command that runs it'));
  const findings: GateFinding[] = [];
  const isWeak = onCommit.some(({ runners }) => runners.length === 0);
  for (const test of tests.filter((named) => isWeak && findResults(onCommit, named).length === 0)) {
    const file = changedFile(test.file ?? '', undefined, test.file && (await read(test.file)));
    if (!mentionOf(test.name, file)) findings.push(finding('missing-test', test, 'is not in the commit'));
  }
  return findings;
}

function finding(rule: RuleOf<'red'>, test: TestRef, what: string): GateFinding {
  const message = `The test "${fullTitle(test)}" ${what}.`;
  return { gate: 'red', rule, file: test.file, message, remedy: REMEDY, certain: true };
}
