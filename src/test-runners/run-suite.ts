import { existsSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join, resolve } from 'node:path';
import { type ProcessResult, runShell } from '../system/process.ts';
import { printable, trimMiddle } from '../system/text.ts';
import type { Exec } from '../workspace/sandbox/index.ts';
import { gateEnvironment, keepingHooks, withHooks } from './environment.ts';
import { isFlooded, readHookReports } from './events.ts';
import { watchJvmReports, withGradleNames } from './jvm.ts';
import { runLaterRunners } from './later-runners.ts';
import { hasFailure, type Report } from './report.ts';
import { watchReports } from './report-files.ts';
import { endsWithRunners, stepsOf, unreadIn } from './steps.ts';
import type { CommandResult, SuiteResult, TestCommand } from './types.ts';

const MAX_OUTPUT_LENGTH = 12_000;
const LACKS_DESTINATION = /must match the number of specified '--test-reporter-destination'/;
/** Make prints this when a folder has the name of a target that is not `.PHONY`. */
const MAKE_DID_NOTHING = /^g?make: (.* is up to date|Nothing to be done for .*)\.\s*$/;
/** How nextest and pytest-xdist report a test whose process was killed. */
const KILLED = /^SIG(TERM|KILL)\b|^worker '\w+' crashed/;

interface SuiteRequest {
  root: string;
  exec?: Exec;
  commands: TestCommand[];
  env: NodeJS.ProcessEnv;
  /** The timeout per command. */
  timeoutMs: number;
  signal?: AbortSignal;
  /** Test files, relative to `root`. A runner that cannot select them runs everything. */
  only?: string[];
}

interface Run {
  ran: ProcessResult;
  reports: Report[];
}

/** Runs the project's own test commands, one after another, and gathers a result for each test. */
export async function runSuite(request: SuiteRequest): Promise<SuiteResult> {
  const results: SuiteResult = [];
  for (const command of request.commands) {
    const scratch = mkdtempSync(join(request.env.TMPDIR ?? tmpdir(), 'angry-ralph-tests-'));
    try {
      results.push(await runCommand(command, { ...request, root: realpathSync(request.root) }, scratch));
    } finally {
      rmSync(scratch, { recursive: true, force: true, maxRetries: 3 });
    }
  }
  return results;
}

async function runCommand(command: TestCommand, request: SuiteRequest, scratch: string): Promise<CommandResult> {
  const { root, timeoutMs: deadlineMs, signal, exec } = request;
  const cwd = resolve(root, command.cwd ?? '.');
  if (!existsSync(cwd)) {
    const output = `The folder ${command.cwd} does not exist.`;
    const ran = { ending: 'not-started', exitCode: null, output, stderr: output, durationMs: 0 } as const;
    return combine(command, [{ ran, reports: [] }]);
  }
  const env = gateEnvironment(request.env, scratch);
  if (command.report) {
    const watched = watchReports(command.report, root, cwd);
    const ran = await runShell(command.run, { cwd, env, deadlineMs, signal, onStdout: watched.onStdout }, exec);
    const reports = watched.read(ran.output);
    const result = combine(command, [{ ran, reports }]);
    return reports.length > 0 ? result : { ...result, incomplete: `nothing new was written to ${command.report}` };
  }

  const steps = stepsOf(command.run, realpathSync(cwd));
  const only = request.only?.length && endsWithRunners(steps) ? request.only : undefined;
  const jvm = watchJvmReports(steps, env, root, scratch);
  const first = await runHooked(withGradleNames(command.run), cwd, { ...request, env: jvm.env, only }, scratch);
  first.reports.push(...jvm.read(first.ran.output));
  const runs = [first];
  const unread = unreadIn(steps);
  const result = () => ({ ...combine(command, runs), ...(unread.length > 0 && { unread }) });
  if (first.ran.ending !== 'exited' || first.ran.exitCode === 0) return result();
  const unreached = await runLaterRunners(steps, first.reports, async (step) => {
    const timeoutMs = deadlineMs - runs.reduce((sum, { ran }) => sum + ran.durationMs, 0);
    const PATH = [...step.bins, env.PATH].join(delimiter);
    const line = [...step.exports, step.text].join('\n');
    const later = await runHooked(line, step.cwd, { ...request, env: { ...env, PATH }, only, timeoutMs }, scratch);
    runs.push(later);
    return later.reports;
  });
  return { ...result(), ...(unreached.length > 0 && { unreached }) };
}

async function runHooked(line: string, cwd: string, request: SuiteRequest, parent: string): Promise<Run> {
  const { root, timeoutMs: deadlineMs, signal, exec } = request;
  const only = request.only?.map((file) => resolve(root, file));
  const attempt = async (nodeOptions = '') => {
    const scratch = mkdtempSync(join(parent, 'run-'));
    const env = withHooks(request.env, { scratch, cwd, only });
    env.NODE_OPTIONS += nodeOptions;
    const linger = { after: () => isFlooded(scratch), graceMs: 0 };
    const ran = await runShell(keepingHooks(line), { cwd, env, deadlineMs, signal, linger }, exec);
    return { ran, reports: readHookReports(scratch, root) };
  };
  const run = await attempt();
  // If a tool such as tsx starts Node.js without our shim, the project's own reporter lacks a destination.
  const lacksDestination = run.ran.exitCode !== 0 && LACKS_DESTINATION.test(run.ran.output);
  return lacksDestination ? attempt(' --test-reporter-destination=stdout') : run;
}

/** The first run is that of the command itself. */
function combine(command: TestCommand, runs: Run[]): CommandResult {
  const reports = runs.flatMap((run) => run.reports);
  const output = runs.map(({ ran }) => ran.output).join('\n');
  const timedOut = runs.some(({ ran }) => ran.ending === 'deadline');
  const problems = reports.flatMap((report) => report.problems);
  if (timedOut) problems.push('the command did not end by its deadline');
  if (MAKE_DID_NOTHING.test(output)) problems.push('make ran nothing: declare the target .PHONY');
  const exitCode = runs[0]?.ran.exitCode ?? null;
  return {
    command,
    runners: [...new Set(reports.map(({ runner }) => runner))],
    // A pipe or a `;` hides a runner's exit code from the shell.
    exitCode: exitCode === 0 ? (reports.find((report) => report.exitCode)?.exitCode ?? 0) : exitCode,
    timedOut,
    failedElsewhere: runs.some(failedElsewhere),
    incomplete: problems[0],
    partial: reports.some(({ partial }) => partial),
    // The deadline's signal may reach a test's process before its runner, which then blames the test or its file.
    tests: reports.flatMap(({ tests }) => tests).filter(({ message = '' }) => !(timedOut && KILLED.test(message))),
    loadFailures: timedOut ? [] : reports.flatMap(({ loadFailures }) => loadFailures),
    output: trimMiddle(printable(output).trim(), MAX_OUTPUT_LENGTH),
    durationMs: runs.reduce((sum, { ran }) => sum + ran.durationMs, 0),
  };
}

function failedElsewhere({ ran, reports }: Run): boolean {
  const isEmpty = ({ tests, problems }: Report) => tests.length + problems.length === 0;
  if (reports.some((report) => report.exitCode && !hasFailure(report) && !isEmpty(report))) return true;
  const mayHaveFailed = reports.filter(({ exitCode }) => exitCode !== 0);
  const isExplained =
    mayHaveFailed.some((report) => report.exitCode || hasFailure(report)) ||
    (mayHaveFailed.length > 0 && reports.every(isEmpty));
  return ran.exitCode !== 0 && !isExplained;
}
