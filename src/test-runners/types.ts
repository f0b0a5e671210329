/** One of the project's test commands. Each is run and judged separately. */
export interface TestCommand {
  /** A shell command line. */
  run: string;
  /** Its folder, relative to the repository's root. */
  cwd?: string;
  /** A glob, relative to `cwd`, for the JUnit XML or TAP files that it writes; `stdout` if it prints them. */
  report?: string;
}

/** Identifies a test across runs and checkouts. */
export interface TestRef {
  /** The test's own title or function name. */
  name: string;
  /** What encloses it, outermost first: `describe` titles, a class, a module, a parent test, a Go package. */
  suites: string[];
  /** Relative to the repository's root. Absent if the runner does not report it. */
  file?: string;
}

export interface TestResult extends TestRef {
  /** Todo, expected-to-fail and ignored tests are `skipped`. */
  status: 'passed' | 'failed' | 'skipped';
  /** Why it failed, trimmed. */
  message?: string;
  line?: number;
  /** It passed only when the runner tried it again. */
  flaky?: boolean;
}

/** A test file, package or crate that did not load or compile, so that its tests have no results. */
export interface LoadFailure {
  file?: string;
  /** Set if the failure stops all tests in a folder, as in a Go package or a crate. `.` is the root. */
  folder?: string;
  /** `missing-code`: it only refers to a module or a symbol that does not exist. */
  cause: 'missing-code' | 'broken';
  message: string;
}

/** A step of a test command that did not run, or whose outcome is unknown, since a runner before it failed. */
export interface Unreached {
  command: string;
  hasTests: boolean;
}

export interface CommandResult {
  command: TestCommand;
  /** The runners that reported. With none, the exit code is all the evidence there is. */
  runners: string[];
  exitCode: number | null;
  timedOut: boolean;
  /** Something other than a reported failure made the command fail: a compiler, a linter, a coverage threshold. */
  failedElsewhere?: boolean;
  /** Why the report is incomplete, if it is. */
  incomplete?: string;
  /** Why the app did not start, for the tests that need it. */
  appFailure?: string;
  unreached?: Unreached[];
  /** The steps that run tests but report no per-test results. */
  unread?: string[];
  /** Only some of the tests were asked for. */
  partial: boolean;
  tests: TestResult[];
  loadFailures: LoadFailure[];
  /** What the command printed, trimmed. */
  output: string;
  durationMs: number;
}

/** Plain JSON, one entry per command. */
export type SuiteResult = CommandResult[];

/** The test and setup commands detected for one language in one folder. */
export interface Toolchain {
  test?: TestCommand;
  setup?: string;
  /** The folder above, if any, in which `setup` installs for several projects. */
  workspace?: string;
}
