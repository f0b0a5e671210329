import { causeOf } from './failure-cause.ts';
import { readJunit } from './junit.ts';
import { noOutcomes, type Outcomes } from './report.ts';

const NO_TESTS = /No tests found!|did not match any test files|error: 0 test files matching/;
const UNHANDLED = /^(?:::group::)?(\S.*):\n+# Unhandled error between tests\n-+\n([\s\S]*?)\n-+$/gm;

export function readBun(output: string, xml: string | undefined): Outcomes {
  const outcomes = xml === undefined ? noOutcomes() : readJunit(xml);
  outcomes.problems = outcomes.problems.map((problem) => `the report of bun ${problem}`);
  // Older versions leave a file that does not load out of the report.
  if (outcomes.loadFailures.length === 0) {
    for (const [, file, message = ''] of output.matchAll(UNHANDLED)) {
      outcomes.loadFailures.push({ file, cause: causeOf(message), message });
    }
  }
  const isExplained = NO_TESTS.test(output) || /^Ran 0 tests/m.test(output);
  if (xml === undefined && !isExplained) outcomes.problems.push('bun stopped before it had written its report');
  return outcomes;
}
