import { existsSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { type ProcessResult, runShell } from '../system/process.ts';
import { printable, trimMiddle } from '../system/text.ts';
import type { Exec } from '../workspace/sandbox/index.ts';
import { gateEnvironment, keepingHooks, withHooks } from './environment.ts';
import { discardHookReports, isFlooded, readHookReports } from './events.ts';
import { hasFailure, type Report } from './report.ts';
import { watchReports } from './report-files.ts';
import type { CommandResult, SuiteResult, TestCommand } from './types.ts';

const MAX_OUTPUT_LENGTH = 12_000;
const LACKS_DESTINATION = /must match the number of specified '--test-reporter-destination'/;
/** As when a folder has the name of a target that is not `.PHONY`. */
const MAKE_DID_NOTHING = /^g?make: (.* is up to date|Nothing to be done for .*)\.\s*$/;

interface SuiteRequest {
  root: string;
  exec?: Exec;
  commands: TestCommand[];
  env: NodeJS.ProcessEnv;
  /** For each command. */
  timeoutMs: number;
  signal?: AbortSignal;
  /** Test files, relative to `root`. A runner that cannot select them runs everything. */
  only?: string[];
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
    return combine(command, { ending: 'not-started', exitCode: null, output, stderr: output, durationMs: 0 }, []);
  }
  const env = gateEnvironment(request.env, scratch);
  if (command.report) {
    const reports = watchReports(command.report, root, cwd);
    const ran = await runShell(command.run, { cwd, env, deadlineMs, signal, onStdout: reports.onStdout }, exec);
    const found = reports.read(ran.output);
    const result = combine(command, ran, found);
    return found.length > 0 ? result : { ...result, incomplete: `nothing new was written to ${command.report}` };
  }
  const only = request.only?.length ? request.only.map((file) => resolve(root, file)) : undefined;
  const hooked = withHooks(env, { scratch, cwd, only });
  const linger = { after: () => isFlooded(scratch), graceMs: 0 };
  const attempt = (hooks: NodeJS.ProcessEnv) =>
    runShell(keepingHooks(command.run), { cwd, env: hooks, deadlineMs, signal, linger }, exec);
  let ran = await attempt(hooked);
  if (ran.exitCode !== 0 && LACKS_DESTINATION.test(ran.output)) {
    // Node.js was started past our shim, as by tsx, with a reporter of the project's own.
    discardHookReports(scratch);
    ran = await attempt({ ...hooked, NODE_OPTIONS: `${hooked.NODE_OPTIONS} --test-reporter-destination=stdout` });
  }
  return combine(command, ran, readHookReports(scratch, root));
}

function combine(command: TestCommand, ran: ProcessResult, reports: Report[]): CommandResult {
  const timedOut = ran.ending === 'deadline';
  const heldBack = reports.find(({ exitCode }) => exitCode)?.exitCode;
  const problems = reports.flatMap((report) => report.problems);
  if (timedOut) problems.push('the command did not end by its deadline');
  if (MAKE_DID_NOTHING.test(ran.output)) problems.push('make ran nothing: declare the target .PHONY');
  return {
    command,
    runners: [...new Set(reports.map(({ runner }) => runner))],
    exitCode: ran.exitCode === 0 ? (heldBack ?? 0) : ran.exitCode,
    timedOut,
    failedElsewhere: failedElsewhere(ran, reports),
    incomplete: problems[0],
    partial: reports.some(({ partial }) => partial),
    tests: reports.flatMap(({ tests }) => tests),
    loadFailures: reports.flatMap(({ loadFailures }) => loadFailures),
    output: trimMiddle(printable(ran.output).trim(), MAX_OUTPUT_LENGTH),
    durationMs: ran.durationMs,
  };
}

function failedElsewhere(ran: ProcessResult, reports: Report[]): boolean {
  const isEmpty = ({ tests, problems }: Report) => tests.length + problems.length === 0;
  const explainsFailure = (report: Report) => hasFailure(report) || isEmpty(report);
  if (reports.some((report) => report.exitCode && !explainsFailure(report))) return true;
  // Only a runner whose exit code was not held back can be what failed the shell.
  const unheld = reports.filter(({ exitCode }) => exitCode === undefined);
  return ran.exitCode !== 0 && !unheld.some(hasFailure) && !(unheld.length > 0 && reports.every(isEmpty));
}
