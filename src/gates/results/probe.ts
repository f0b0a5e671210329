import { oneLine, trimMiddle } from '../../system/text.ts';
import type { SuiteResult, TestRef, TestResult } from '../../test-runners/types.ts';
import type { DeclaredTest } from '../source/declared-test.ts';
import { type FailureReason, reasonOf } from './failure-reason.ts';
import { loadFailuresOf } from './run-evidence.ts';
import { findResults, isSameFile, testLabel, uniqueRefs } from './test-names.ts';

const MAX_MESSAGE_LENGTH = 4000;

interface ProbeEvidence {
  file: string;
  declared: DeclaredTest[];
  now: SuiteResult;
}

export type ProbeVerdict =
  | { verdict: 'failed'; tests: TestRef[]; message: string }
  | { verdict: 'passed' }
  | { verdict: 'inconclusive'; reason: string };

const PROVES_NOTHING: Record<Exclude<FailureReason, 'behaviour'>, string> = {
  'missing-code': 'It needs code that does not exist',
  'unknown-name': 'It uses a name that is not defined',
  broken: 'It is broken',
  hang: 'It timed out',
  exit: 'It ends the process',
};

/** Reads a reviewer's test file in a run: only a failure on behaviour confirms, and only a full pass refutes. */
export function judgeProbe({ file, declared, now }: ProbeEvidence): ProbeVerdict {
  const inFile = now.flatMap(({ tests }) => tests).filter((test) => test.file && isSameFile(file, test.file));
  const results = [...new Set([...inFile, ...declared.flatMap((test) => findResults(now, test))])];
  const failures = results.filter((test) => test.status === 'failed' && !failsThroughChild(test, results));
  const confirming = failures.filter(({ message }) => reasonOf(message) === 'behaviour');
  // A kept probe must pass entirely after the fix, so any failure that is not about behaviour disqualifies it.
  for (const { message } of failures) {
    const reason = reasonOf(message);
    if (reason !== 'behaviour') return inconclusive(PROVES_NOTHING[reason], message);
  }
  if (declared.some(({ marker }) => marker === 'inverted')) return inconclusive('It is marked as expected to fail');
  if (confirming.length > 0) {
    const message = confirming.map((test) => `${testLabel(test)}\n${test.message ?? ''}`.trim()).join('\n\n');
    return { verdict: 'failed', tests: uniqueRefs(confirming), message: trimMiddle(message, MAX_MESSAGE_LENGTH) };
  }

  const [unloaded] = loadFailuresOf(now, file).filter((failure) => results.length === 0 || failure.file === file);
  if (unloaded) {
    const why = unloaded.cause === 'missing-code' ? PROVES_NOTHING['missing-code'] : 'It does not load';
    return inconclusive(why, unloaded.message);
  }
  const cutShort = now.find(({ incomplete, timedOut }) => incomplete || timedOut);
  if (cutShort) return inconclusive('The run did not finish', cutShort.incomplete);
  if (results.length === 0) return inconclusive('It is not in the report by name');
  const unseen = declared.find((test) => findResults(now, test).length === 0);
  if (unseen) return inconclusive('One of its tests is not in the report by name', unseen.name);
  const skipped = results.find(({ status }) => status === 'skipped');
  return skipped ? inconclusive('One of its tests was skipped', skipped.name) : { verdict: 'passed' };
}

function failsThroughChild({ name, suites }: TestResult, results: TestResult[]): boolean {
  return results.some((other) => other.status === 'failed' && other.suites[suites.length] === name);
}

function inconclusive(why: string, detail?: string): ProbeVerdict {
  return { verdict: 'inconclusive', reason: detail ? `${why}: ${oneLine(detail, 300)}` : `${why}.` };
}
