import type { CommandResult, SuiteResult } from '../../test-runners/types.ts';
import { counterpartOf } from './run-evidence.ts';
import { isSameFile } from './test-names.ts';

/** `alone`, in which the `files` that try the running app have the results of `served`, a run beside the app. */
export function mergeServedResults(alone: SuiteResult, served: SuiteResult, files: readonly string[]): SuiteResult {
  const isServed = ({ file }: { file?: string }) => file !== undefined && files.some((path) => isSameFile(path, file));
  return alone.map((result): CommandResult => {
    const other = counterpartOf(result, served);
    if (!other) return result;
    const join = <T extends { file?: string }>(own: T[], others: T[]) => [
      ...own.filter((one) => !isServed(one)),
      ...others.filter(isServed),
    ];
    const [tests, loadFailures] = [join(result.tests, other.tests), join(result.loadFailures, other.loadFailures)];
    const failed = ({ tests, loadFailures }: Pick<CommandResult, 'tests' | 'loadFailures'>) =>
      loadFailures.length > 0 || tests.some(({ status }) => status === 'failed');
    const isExplained = failed(result) && !result.failedElsewhere;
    const exitCode = failed({ tests, loadFailures }) ? result.exitCode || 1 : isExplained ? 0 : result.exitCode;
    return {
      ...result,
      tests,
      loadFailures,
      exitCode,
      output: other.exitCode === 0 ? result.output : `${result.output}\n${other.output}`,
    };
  });
}
