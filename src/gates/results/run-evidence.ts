import { posix } from 'node:path';
import { oneLine, trimMiddle } from '../../system/text.ts';
import { hasFailure } from '../../test-runners/report.ts';
import type { CommandResult, LoadFailure, SuiteResult } from '../../test-runners/types.ts';
import { isSameFile } from './test-names.ts';

const MAX_EXCERPT_LENGTH = 1200;

export const NO_SUCH_COMMAND =
  /Missing script:|ERR_PNPM_NO_SCRIPT|Command "[^"]+" not found|Script not found|No rule to make target|no makefile found|Error: no test specified|Could not read package\.json|No module named pytest|\] Error 12[67]$/m;

const JAVASCRIPT = /\.[cm]?[jt]sx?$/;
const JVM = /\.(java|kt|groovy|scala)$/;
const FILES_OF_RUNNER: Record<string, RegExp> = {
  'node:test': JAVASCRIPT,
  vitest: JAVASCRIPT,
  jest: JAVASCRIPT,
  mocha: JAVASCRIPT,
  bun: JAVASCRIPT,
  playwright: JAVASCRIPT,
  pytest: /\.py$/,
  unittest: /\.py$/,
  go: /\.go$/,
  cargo: /\.rs$/,
  nextest: /\.rs$/,
  maven: JVM,
  gradle: JVM,
};

export function commandName({ command }: CommandResult): string {
  return `\`${oneLine(command.run, 120)}\`${command.cwd && command.cwd !== '.' ? ` in ${command.cwd}` : ''}`;
}

export function excerpt(text = ''): string {
  return text.trim() ? `\n${trimMiddle(text.trim(), MAX_EXCERPT_LENGTH)}\n` : '';
}

/** The program, the script or the folder that the command needs is not there. */
export function couldNotStart({ runners, exitCode, timedOut, output }: CommandResult): boolean {
  if (runners.length > 0 || timedOut || exitCode === 0) return false;
  return exitCode === null || exitCode === 126 || exitCode === 127 || NO_SUCH_COMMAND.test(output);
}

export function foundNoTests({ runners, tests, loadFailures, incomplete, failedElsewhere }: CommandResult): boolean {
  return runners.length > 0 && tests.length + loadFailures.length === 0 && !incomplete && !failedElsewhere;
}

/** The command failed, and no failing test or file in its report is the reason. */
export function failedUnexplained(result: CommandResult): boolean {
  if (result.exitCode === 0 || foundNoTests(result)) return false;
  return result.failedElsewhere === true || !hasFailure(result);
}

/** A failure kept a later runner from starting: one that the command shows, or one that reported in an earlier run. */
export function wasCutShort(result: CommandResult, before: SuiteResult): boolean {
  const isAbsent = (runner: string) => !result.runners.includes(runner);
  const lostRunner =
    result.exitCode !== 0 && hasFailure(result) && counterpartOf(result, before)?.runners.some(isAbsent);
  return Boolean(lostRunner || result.unreached?.some(({ hasTests }) => hasTests));
}

/** The same command in an earlier run, or else the only one that ran in its folder. */
export function counterpartOf({ command }: CommandResult, earlier: SuiteResult): CommandResult | undefined {
  const inFolder = earlier.filter(
    (other) => posix.join(other.command.cwd ?? '.', '.') === posix.join(command.cwd ?? '.', '.'),
  );
  return (
    inFolder.find((other) => other.command.run === command.run) ?? (inFolder.length === 1 ? inFolder[0] : undefined)
  );
}

/** Whether a runner that reported would have named this file's tests, had it run them. */
export function wouldReport({ runners, tests, unread }: CommandResult, file: string | undefined): boolean {
  // The file may be the other runner's.
  if (unread && file && !tests.some((test) => test.file && isSameFile(file, test.file))) return false;
  return runners.some((runner) => file === undefined || (FILES_OF_RUNNER[runner]?.test(file) ?? true));
}

/** The commands whose folder holds this file. */
export function commandsAbove(result: SuiteResult, file: string | undefined): SuiteResult {
  return result.filter(({ command }) => file === undefined || isUnder(command.cwd ?? '.', file));
}

function isUnder(folder: string, file: string): boolean {
  return !posix.relative(folder, file).startsWith('../');
}

/** The failures that kept this file's tests from running: its own, or else those of its package. */
export function loadFailuresOf(result: SuiteResult, file: string | undefined): LoadFailure[] {
  const all = result.flatMap(({ loadFailures }) => loadFailures);
  if (file === undefined) return all.filter((failure) => failure.folder !== undefined || failure.file === undefined);
  const own = all.filter((failure) => failure.file !== undefined && isSameFile(file, failure.file));
  if (own.length > 0) return own;
  return all.filter(({ folder, file: culprit }) => {
    if (folder === undefined) return culprit === undefined;
    // A Go package does not include its subfolders.
    return file.endsWith('.go') ? posix.dirname(file) === folder : isUnder(folder, file);
  });
}

export function failedToLoadBefore(failure: LoadFailure, before: SuiteResult): boolean {
  const earlier = before.flatMap(({ loadFailures }) => loadFailures);
  return earlier.some(({ file, folder }) => file === failure.file && folder === failure.folder);
}

/** The line of `file` that a stack trace or a compiler points at. */
export function lineIn(message: string | undefined, file: string | undefined): number | undefined {
  if (!message || !file) return undefined;
  const after = message.split(posix.basename(file)).slice(1);
  const line = after.map((text) => /^(?::|", line |\()(\d+)/.exec(text)?.[1]).find(Boolean);
  return line ? Number(line) : undefined;
}
