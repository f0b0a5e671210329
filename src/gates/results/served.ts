import { hasFailure } from '../../test-runners/report.ts';
import type { CommandResult, SuiteResult } from '../../test-runners/types.ts';
import { counterpartOf } from './run-evidence.ts';
import { isSameFile } from './test-names.ts';

/** Takes the results of `files` from `served`, a run with the app started, and all other results from `alone`. */
export function mergeServedResults(alone: SuiteResult, served: SuiteResult, files: readonly string[]): SuiteResult {
  const isServed = ({ file }: { file?: string }) => file !== undefined && files.some((path) => isSameFile(path, file));
  return alone.map((result): CommandResult => {
    const other = counterpartOf(result, served);
    if (!other) return result;
    const join = <T extends { file?: string }>(own: T[], others: T[]) => [
      ...own.filter((one) => !isServed(one)),
      ...others.filter(isServed),
    ];
    const tests = join(result.tests, other.tests);
    const loadFailures = join(result.loadFailures, other.loadFailures);
    let { exitCode } = result;
    if (hasFailure({ tests, loadFailures })) exitCode ||= 1;
    else if (hasFailure(result) && !result.failedElsewhere) exitCode = 0;
    return {
      ...result,
      tests,
      loadFailures,
      exitCode,
      output: other.exitCode === 0 ? result.output : `${result.output}\n${other.output}`,
    };
  });
}
