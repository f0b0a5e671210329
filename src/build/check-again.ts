import type { ChangedFile } from '../gates/change.ts';
import type { GateFinding } from '../gates/finding.ts';
import { judgeCoverage } from '../gates/green/coverage.ts';
import { testFinding } from '../gates/green/findings.ts';
import { findResults, testLabel } from '../gates/results/test-names.ts';
import type { DeclaredTest } from '../gates/source/declared-test.ts';
import { isForeign, isSamplePath, isTestSupportPath, looksGenerated } from '../gates/source/file-kinds.ts';
import { type Coverage, canMeasure, measureLines, REORDERED } from '../test-runners/lines.ts';
import type { SuiteResult, TestResult } from '../test-runners/types.ts';
import { ProjectCommands } from './commands/index.ts';
import { longestMs } from './commands/shell.ts';

const DRAWS_LOTS = /\b[rR]andom\b(?![ -])|\brand(int|range|omInt)?[(.:]|\bfaker\b/;
const REPEATS = 5;
/** Measuring slows a run down, and must not hold the work up where it hangs one. */
const [MIN_DEADLINE_MS, SLOWDOWN] = [60_000, 10];

interface Passed {
  files: ChangedFile[];
  /** As the source declares them. */
  written: DeclaredTest[];
  /** The results of those that must be steady, from `suite`. */
  fresh: TestResult[];
  suite: SuiteResult;
  /** A test of this work has been unsteady before. */
  isSuspect: boolean;
}

/** Runs the new tests' files once more, apart from the suite and in another order, and sees which lines they reach. */
export async function runAgain(commands: ProjectCommands, passed: Passed) {
  const { files, written, fresh, suite } = passed;
  const only = [...new Set([...written, ...fresh].flatMap(({ file }) => file ?? []))];
  if (only.length === 0) return { findings: [], failed: [] };
  const sources = files.filter(isProductCode);
  const { workspace, settings, ports, section } = commands;
  const timeoutMs = Math.min(settings.timeoutMs, Math.max(MIN_DEADLINE_MS, SLOWDOWN * longestMs(suite)));
  const run = (env: Record<string, string>, selection?: string[]) =>
    new ProjectCommands(workspace, { ...settings, timeoutMs, env }, ports, section).tests(selection);
  const measure = (env: Record<string, string>, selection?: string[]) =>
    measureLines(
      { root: workspace.root, env: commands.env, files: [...only, ...sources.map(({ path }) => path)] },
      (variables) => run({ ...env, ...variables }, selection),
    );
  const failuresIn = (again: SuiteResult) => fresh.flatMap((test) => findResults(again, test)).filter(hasFailed);

  const first = await measure(REORDERED, only);
  const mayBeChance =
    passed.isSuspect || files.some(({ path, after = '' }) => only.includes(path) && DRAWS_LOTS.test(after));
  const hasStumbled = failuresIn(first.value).length > 0;
  let failing: SuiteResult | undefined;
  for (let left = fresh.length > 0 && mayBeChance ? REPEATS : hasStumbled ? 2 : 0; left > 0 && !failing; left--) {
    const again = await run(REORDERED, only);
    if (failuresIn(again).length > 0) failing = again;
  }
  // A test that fails whenever it is measured, and only then, is one of speed.
  if (hasStumbled && !failing && failuresIn((await measure(REORDERED, only)).value).length === 0) failing = first.value;
  if (failing) return judgeUnsteady(failuresIn(failing), failing, suite);
  if (first.value.some(({ exitCode }) => exitCode !== 0)) return { findings: [], failed: [] };

  let unrun = judgeCoverage(
    sources,
    first.coverage,
    only,
    first.value.some(({ partial }) => partial) ? 'No new test' : 'No test',
  );
  const hasOtherTests = suite.some(({ tests }) => tests.some(({ file }) => file && !only.includes(file)));
  // Before the user hears of it, the older tests get their turn.
  if (hasOtherTests && unrun.some(({ rule }) => rule === 'untested-code'))
    unrun = judgeCoverage(sources, (await measure({})).coverage, only, 'No test');
  const isSilent = suite.every(({ runners }) => runners.length === 0);
  return { findings: [...unrun, ...(isSilent ? neverReached(written, sources, first.coverage) : [])], failed: [] };
}

export function unsteady(test: TestResult): GateFinding {
  return testFinding('flaky', test, 'both fails and passes on the same code');
}

/** Where older tests fail in another order too, the project may mean its tests to build on each other. */
function judgeUnsteady(failed: TestResult[], again: SuiteResult, suite: SuiteResult) {
  const others = again.flatMap(({ tests }) => tests).filter((test) => hasFailed(test) && !failed.includes(test));
  const certain = others.every((test) => findResults(suite, test).some(hasFailed));
  const what = 'passes with the suite, and fails when it is run again, alone and in another order';
  return {
    findings: failed.map((test) => ({ ...testFinding('flaky', test, what), certain })),
    failed: failed.map(testLabel),
  };
}

/** An exit code of 0 says nothing where the code ended the process while the tests were loading it. */
function neverReached(written: DeclaredTest[], sources: ChangedFile[], coverage: Coverage): GateFinding[] {
  const marks = written.flatMap(({ file, line, endLine }) =>
    [...(coverage.get(file) ?? [])].flatMap(([at, ran]) => (line <= at && at <= endLine ? ran : [])),
  );
  const [first] = written;
  const isCutShort = marks.length > 0 && !marks.includes(true) && sources.some(({ path }) => coverage.has(path));
  return first && isCutShort
    ? [testFinding('not-run', first, 'was never reached, though the command exits with 0')]
    : [];
}

function isProductCode({ path, after = '', addedLines }: ChangedFile): boolean {
  const isOther = isTestSupportPath(path) || isSamplePath(path) || isForeign(path) || /\.config\./.test(path);
  return addedLines.size > 0 && canMeasure(path) && !isOther && !looksGenerated(path, after);
}

function hasFailed({ status }: TestResult): boolean {
  return status === 'failed';
}
