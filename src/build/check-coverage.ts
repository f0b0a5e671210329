import type { ChangedFile } from '../gates/change.ts';
import type { GateFinding } from '../gates/finding.ts';
import { judgeCoverage, LONG_GAP_LINES } from '../gates/green/coverage.ts';
import { testFinding } from '../gates/green/findings.ts';
import { isSourceCode } from '../gates/red/scope.ts';
import type { DeclaredTest } from '../gates/source/declared-test.ts';
import { isSamplePath, looksGenerated } from '../gates/source/file-kinds.ts';
import { type Coverage, canMeasure, measureLines } from '../test-runners/lines.ts';
import type { SuiteResult } from '../test-runners/types.ts';
import type { ProjectCommands } from './commands/index.ts';
import { longestMs } from './commands/shell.ts';
import { filesOfTests } from './test-files.ts';

/** Coverage slows the tests down and may hang them, so it has a deadline of its own. */
const MIN_DEADLINE_MS = 60_000;
const SLOWDOWN = 10;

type Variables = Record<string, string>;

/** Finds the added lines that no test runs. `suite` has passed on the change, and `newTests` are the files of its new tests. */
export class CoverageCheck {
  private readonly sources: ChangedFile[];
  private readonly testFiles: string[];

  constructor(
    private readonly commands: ProjectCommands,
    files: ChangedFile[],
    private readonly suite: SuiteResult,
    private readonly newTests: string[],
  ) {
    this.sources = files.filter(isMeasured);
    this.testFiles = [...new Set([...newTests, ...filesOfTests(suite.flatMap(({ tests }) => tests))])];
  }

  run(env: Variables, only?: string[], note = 'for flakiness and coverage'): Promise<SuiteResult> {
    const { settings } = this.commands;
    const timeoutMs = Math.min(settings.timeoutMs, Math.max(MIN_DEADLINE_MS, SLOWDOWN * longestMs(this.suite)));
    return this.commands.with({ timeoutMs, env }).tests(only, note);
  }

  measure(env: Variables, only?: string[]) {
    const files = [...(only ?? this.testFiles), ...this.sources.map(({ path }) => path)];
    const place = { root: this.commands.workspace.root, env: this.commands.env, files };
    return measureLines(place, (variables) => this.run({ ...env, ...variables }, only));
  }

  /** Judges the coverage of the new tests. Runs the whole suite before reporting untested code. */
  async judge({ value, coverage }: { value: SuiteResult; coverage: Coverage }, written: DeclaredTest[]) {
    if (!value.every(isWhole)) return [];
    const isPartial = value.some(({ partial }) => partial) && this.testFiles.length > this.newTests.length;
    const found = judgeCoverage(this.sources, coverage, this.newTests, isPartial ? 'No new test' : 'No test');
    if (isPartial && found.some(({ rule }) => rule === 'untested-code')) return this.judgeWholeSuite();
    return value.every(({ runners }) => runners.length === 0)
      ? [...found, ...this.neverReached(written, coverage)]
      : found;
  }

  /** The whole suite is run only where the change is large enough to hold untested code. */
  async judgeWithoutNewTests(): Promise<GateFinding[]> {
    const isLarge = this.sources.some(({ addedLines }) => addedLines.size >= LONG_GAP_LINES);
    return isLarge && this.testFiles.some(canMeasure) ? this.judgeWholeSuite() : [];
  }

  private async judgeWholeSuite(): Promise<GateFinding[]> {
    const { value, coverage } = await this.measure({});
    return value.every(isWhole) ? judgeCoverage(this.sources, coverage, this.testFiles, 'No test') : [];
  }

  /** An exit code of 0 says nothing where the code ended the process while the tests were loading it. */
  private neverReached(written: DeclaredTest[], coverage: Coverage): GateFinding[] {
    const marks = written.flatMap(({ file, line, endLine }) =>
      [...(coverage.get(file) ?? [])].flatMap(([at, ran]) => (line <= at && at <= endLine ? ran : [])),
    );
    const [first] = written;
    const isCutShort = marks.length > 0 && !marks.includes(true) && this.sources.some(({ path }) => coverage.has(path));
    return first && isCutShort
      ? [testFinding('not-run', first, 'was never reached, though the command exits with 0')]
      : [];
  }
}

function isWhole({ incomplete, runners, exitCode }: SuiteResult[number]): boolean {
  return !incomplete && (runners.length > 0 || exitCode === 0);
}

function isMeasured(file: ChangedFile): boolean {
  const { path, after = '', addedLines } = file;
  return (
    addedLines.size > 0 && canMeasure(path) && isSourceCode(file) && !isSamplePath(path) && !looksGenerated(path, after)
  );
}
