import { causeOf, isSyntaxError } from '../../test-runners/failure-cause.ts';
import type { CommandResult, SuiteResult, TestRef, TestResult } from '../../test-runners/types.ts';
import { type FailureReason, reasonOf } from '../results/failure-reason.ts';
import {
  commandsAbove,
  couldNotStart,
  counterpartOf,
  failedUnexplained,
  loadFailuresOf,
  wasCutShort,
  wouldReport,
} from '../results/run-evidence.ts';
import { findResults } from '../results/test-names.ts';
import type { DeclaredTest } from '../source/declared-test.ts';

const FATAL_SYNTAX_ERROR = /^(Syntax|Indentation|Tab)Error|\d: [Ss]yntax error|\.java:\[?\d/m;

export interface RedRun {
  before: SuiteResult;
  now: SuiteResult;
  /** Touched files in which the parser found a syntax error. This is only a hint: the runner decides. */
  unparsable: { file: string; line: number }[];
}

/** `unjudged`: the run as a whole, or the test's file, is at fault, and has a finding of its own. */
export type RedOutcome =
  | { kind: 'red'; reason?: FailureReason; message?: string }
  | { kind: 'wrong-reason'; reason: 'hang' | 'exit' | 'broken'; message?: string }
  | { kind: 'passing' | 'skipped' | 'inverted' | 'not-run' | 'unjudged' };

/** How one test fared after the red step. */
export function outcomeOf(test: TestRef & Pick<DeclaredTest, 'marker'>, run: RedRun): RedOutcome {
  const results = findResults(run.now, test);
  // Rust's `should_panic` and JUnit's `expected` assert an error, so such a test is red until it passes.
  const awaitsError = /\.(rs|java)$/.test(test.file ?? '') && !results.some(({ status }) => status === 'passed');
  if (test.marker === 'inverted' && !awaitsError) return { kind: 'inverted' };
  if (results.length > 0) return fromResults(results);
  if (test.marker === 'skip') return { kind: 'skipped' };
  const unloaded = loadFailuresOf(run.now, test.file);
  if (unloaded.length > 0)
    return { kind: unloaded.every(({ cause }) => cause === 'missing-code') ? 'red' : 'unjudged' };
  // A subtest does not start once its parent has failed, or is skipped.
  const parent = test.suites.at(-1);
  const parents = parent ? findResults(run.now, { ...test, name: parent, suites: test.suites.slice(0, -1) }) : [];
  const stopped = parents.filter(({ name, status }) => name === parent && status !== 'passed');
  return stopped.length > 0 ? fromResults(stopped) : fromExitCodes(test, run);
}

function fromResults(results: TestResult[]): RedOutcome {
  const failures = results.flatMap(({ status, message }) =>
    status === 'failed' ? { reason: reasonOf(message), message } : [],
  );
  for (const { reason, message } of failures) {
    if (reason === 'hang' || reason === 'exit' || reason === 'broken') return { kind: 'wrong-reason', reason, message };
  }
  if (failures[0]) return { kind: 'red', ...failures[0] };
  return { kind: results.some(({ status }) => status === 'skipped') ? 'skipped' : 'passing' };
}

function fromExitCodes({ file }: TestRef, run: RedRun): RedOutcome {
  if (run.now.length === 0 || run.now.some((result) => faultOf(result, run))) return { kind: 'unjudged' };
  const near = commandsAbove(run.now, file);
  // A step between two runners of a chain has failed, such as a compiler.
  const awaitsCode = (result: CommandResult) => result.failedElsewhere && causeOf(result.output) === 'missing-code';
  if (near.some(awaitsCode)) return { kind: 'red' };
  // As with an unknown runner, tests that a failing command never reached count as failed.
  const isReported = run.now.some(({ tests }) => tests.some((test) => test.file === file));
  if (!isReported && near.some((result) => wasCutShort(result, run.before))) return { kind: 'red' };
  if (near.some((result) => wouldReport(result, file))) return { kind: 'not-run' };
  const silent = near.filter((result) => result.runners.length === 0 || result.failedElsewhere || result.unread);
  if (silent.some(failedUnexplained)) return { kind: 'red' };
  return { kind: silent.length > 0 ? 'passing' : 'not-run' };
}

type RunFault = 'no-test-command' | 'hang' | 'incomplete' | 'broken-test';

/** What makes a whole run worthless as evidence of red. */
export function faultOf(result: CommandResult, { before, unparsable }: RedRun): RunFault | undefined {
  if (couldNotStart(result)) return 'no-test-command';
  if (result.timedOut) return 'hang';
  if (result.runners.length > 0) return result.incomplete ? 'incomplete' : undefined;
  const reportedBefore = (counterpartOf(result, before)?.runners.length ?? 0) > 0;
  if (result.exitCode === 0) return reportedBefore || result.incomplete ? 'incomplete' : undefined;
  // A step ahead of the runner has failed, such as a compiler.
  if (reportedBefore && !result.unread) return causeOf(result.output) === 'missing-code' ? undefined : 'broken-test';
  // A test may print a syntax error that the product raised, so our parser or the error's format must confirm it.
  const isBroken = isSyntaxError(result.output) && (unparsable.length > 0 || FATAL_SYNTAX_ERROR.test(result.output));
  return isBroken ? 'broken-test' : undefined;
}
