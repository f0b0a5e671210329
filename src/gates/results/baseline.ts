import { describeExit } from '../../system/process.ts';
import { formatDuration, oneLine, plural } from '../../system/text.ts';
import type { CommandResult, SuiteResult, TestResult } from '../../test-runners/types.ts';
import { commandName, couldNotStart, failedUnexplained } from './run-evidence.ts';

interface Baseline {
  passed: number;
  /** A file that does not load counts as one. */
  failed: number;
  skipped: number;
  /** Some command gave no per-test results, so its exit code is all the evidence. */
  weak: boolean;
  /** Why work that starts from here could not be judged. It does not include the command's output. */
  obstacle?: string;
}

export function judgeBaseline(result: SuiteResult): Baseline {
  return {
    ...tally(result),
    weak: result.some(({ runners }) => runners.length === 0),
    obstacle: result.map(obstacleOf).find(Boolean),
  };
}

function tally(result: SuiteResult) {
  const tests = result.flatMap((command) => command.tests);
  const count = (status: TestResult['status']) => tests.filter((test) => test.status === status).length;
  const unloaded = result.flatMap(({ loadFailures }) => loadFailures).length;
  return { passed: count('passed'), failed: count('failed') + unloaded, skipped: count('skipped') };
}

function obstacleOf(result: CommandResult): string | undefined {
  const name = commandName(result);
  if (result.timedOut) return `${name} did not finish in ${formatDuration(result.durationMs)}.`;
  if (couldNotStart(result)) return `${name} cannot run.`;
  if (result.runners.length === 0 && result.exitCode !== 0) {
    return `${name} ${describeExit(result)} and gives no per-test results, so old failures cannot be told from new ones.`;
  }
  if (result.incomplete) return `${name} gave no complete report${quoted(result.incomplete)}.`;
  const { passed, failed } = tally([result]);
  if (failed > passed) {
    const first = result.loadFailures[0] ?? result.tests.find(({ status }) => status === 'failed');
    return `Under ${name}, ${failed} of ${plural(passed + failed, 'test')} already ${failed === 1 ? 'fails' : 'fail'}${quoted(first?.message)}.`;
  }
  const unreached = result.unreached?.find(({ hasTests }) => hasTests);
  if (unreached && failed > 0)
    return `Under ${name}, a test that already fails keeps \`${unreached.command}\` from running.`;
  return failedUnexplained(result)
    ? `${name} ${describeExit(result)} for a reason other than a failing test.`
    : undefined;
}

function quoted(text = ''): string {
  return text.trim() ? `: ${oneLine(text, 400).replace(/\.$/, '')}` : '';
}
