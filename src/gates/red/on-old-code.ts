import type { SuiteResult, TestRef } from '../../test-runners/types.ts';
import type { GateFinding } from '../finding.ts';
import { compareRuns } from '../green/compare-runs.ts';
import { findResults, matching, uniqueRefs } from '../results/test-names.ts';
import type { DeclaredTest } from '../source/declared-test.ts';
import { testFindings } from './findings.ts';
import { passesOnParent } from './replayed.ts';

/** The rules for a change whose tests were written together with its code. */

interface Written {
  added: DeclaredTest[];
  edited: DeclaredTest[];
  before: SuiteResult;
  suite: SuiteResult;
}

interface Evidence extends Pick<Written, 'added' | 'suite'> {
  tests: TestRef[];
  onOldCode: SuiteResult;
  hasNewCode: boolean;
  keepsBehaviour: boolean;
}

/**
 * The new and edited tests that pass on the change. The report also shows what the source does not, such as a
 * table's new row, or an older test that has stopped failing.
 */
export function findNewTests({ added, edited, before, suite }: Written): TestRef[] {
  const declared = [...added, ...edited].filter((test) => passes(test, suite));
  const known = new Set(declared.flatMap((test) => findResults(suite, test)));
  const { earlier } = compareRuns(before, suite);
  const reported = suite
    .flatMap(({ tests }) => tests)
    .filter((test) => test.status === 'passed' && earlier.get(test)?.status !== 'passed' && !known.has(test));
  return uniqueRefs([...declared, ...reported]);
}

/** A test that passes on the old code too is a guard. If behaviour changes, at least one new test must fail there. */
export function judgeOldCode({ tests, added, suite, onOldCode, hasNewCode, keepsBehaviour }: Evidence) {
  const passing = tests.filter((test) => passesOnParent(test, onOldCode, suite));
  const red = tests.filter((test) => !passing.includes(test));
  const idle = added.filter((test) => !passes(test, suite));
  const mustRun = tests.length === 0 && suite.length > 0 && !keepsBehaviour;
  const findings: GateFinding[] = idle.flatMap((test) =>
    testFindings(test, { kind: findResults(suite, test).length > 0 ? 'skipped' : 'not-run' }, mustRun),
  );
  const guards = passing.filter((test) => matching(added, test).length > 0);
  if (red.length === 0 && guards.length > 0 && !keepsBehaviour) {
    findings.push({
      gate: 'red',
      rule: 'nothing-red',
      file: guards[0]?.file,
      message: 'Every new test passes on the old code too, so none shows the change.',
      remedy:
        'Write one that fails without it. If behaviour is meant to stay the same, say so with the type in `subject`.',
      certain: true,
    });
  } else if (red.length === 0 && hasNewCode) {
    findings.push({
      gate: 'red',
      rule: 'nothing-red',
      message: 'Code has changed, and no test fails without the change.',
      remedy: 'Check that behaviour is as it was, or that no test could show the difference.',
      certain: false,
    });
  }
  return { red, guards, findings };
}

/** If a command reports no per-test results, its exit code is the result of every test. */
export function passes(test: TestRef, suite: SuiteResult): boolean {
  const results = findResults(suite, test);
  if (results.length > 0) return results.every(({ status }) => status === 'passed');
  return suite.some(({ runners, exitCode }) => runners.length === 0 && exitCode === 0);
}
