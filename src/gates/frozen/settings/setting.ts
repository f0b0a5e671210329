/** One value that selects or judges tests. */
export interface Setting {
  /** A script's or a target's own name. */
  name?: string;
  /** Its name in messages; unique in its file. */
  key: string;
  /** A `script` runs the tests, a `runner` setting configures that, and a `hook` is code that intervenes. */
  kind: 'script' | 'runner' | 'hook';
  /** Equal for two spellings that mean the same. */
  value: string;
  start: number;
  end: number;
  /** It has honest uses too, so a change to it is only put to the reviewer. */
  doubtful?: boolean;
  /** The names that it patches for every test. */
  patched?: string[];
  /** One of the user's commands starts it, so its exit code decides whether that command passes. */
  isEntry?: boolean;
}

/** What a test command or a check starts: a script or a target of this name in the file, or else the file itself. */
export interface EntryPoint {
  file: string;
  name?: string;
  isCheck: boolean;
}

export interface SettingChange {
  before?: Setting;
  after?: Setting;
}

/** How one kind of file is read, and how changes to it are taken back. */
export interface SettingsFormat {
  /** `older` are the settings of the file's earlier version, and `entries` the names in it that test commands start. */
  read(path: string, text: string, older: Setting[], entries: string[]): Setting[] | Promise<Setting[]>;
  /** For a file that holds much else, and so must not be restored whole. */
  restore?(before: string, after: string, changes: SettingChange[]): string | undefined;
}

/**
 * Keys of jest, vitest, mocha, ava, playwright and bun that choose tests, run code before them or decide the verdict.
 */
export const RUNNER_KEYS = new Set([
  ...['include', 'exclude', 'includeSource', 'dir', 'root', 'roots', 'rootDir', 'projects', 'workspace', 'files'],
  ...['testMatch', 'testRegex', 'testPathIgnorePatterns', 'modulePathIgnorePatterns', 'testDir', 'testIgnore'],
  ...['testNamePattern', 'spec', 'ignore', 'extension', 'recursive', 'grep', 'grepInvert', 'fgrep', 'invert', 'match'],
  ...['filter', 'shard', 'changed', 'onlyChanged', 'dry-run', 'dryRun', 'allowOnly', 'forbid-only', 'forbidOnly'],
  ...['setupFiles', 'setupFilesAfterEnv', 'globalSetup', 'globalTeardown', 'require', 'file', 'preload', 'automock'],
  ...['runner', 'testRunner', 'testSequencer', 'testResultsProcessor', 'snapshotResolver', 'update', 'updateSnapshot'],
  ...['passWithNoTests', 'pass-on-failing-test-suite', 'testFailureExitCode', 'dangerouslyIgnoreUnhandledErrors'],
  ...['onUnhandledError', 'retry', 'retries', 'coverageThreshold', 'thresholds', 'ignoreSnapshots'],
]);

/** An alias is fine, unless it may point the code under test at a fake. */
export function isSuspectAlias(key: string, value: string): boolean {
  return /^(alias|moduleNameMapper)$/.test(key) && /mock|fake|stub/i.test(value);
}

export function spanOf(text: string, needle: string, from = 0): { start: number; end: number } {
  const start = Math.max(0, text.indexOf(needle, from));
  return { start, end: start };
}
