import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { type ProcessResult, runShell } from '../system/process.ts';
import { printable, trimMiddle } from '../system/text.ts';
import { gateEnvironment, withHooks } from './environment.ts';
import { readHookReports } from './events.ts';
import type { Report } from './report.ts';
import type { CommandResult, SuiteResult, TestCommand } from './types.ts';

const MAX_OUTPUT_LENGTH = 12_000;

export interface SuiteRequest {
  root: string;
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
    const scratch = mkdtempSync(join(tmpdir(), 'angry-ralph-tests-'));
    try {
      results.push(await runCommand(command, { ...request, root: realpathSync(request.root) }, scratch));
    } finally {
      rmSync(scratch, { recursive: true, force: true, maxRetries: 3 });
    }
  }
  return results;
}

async function runCommand(command: TestCommand, request: SuiteRequest, scratch: string): Promise<CommandResult> {
  const { root, timeoutMs, signal } = request;
  const only = request.only?.length ? request.only.map((file) => resolve(root, file)) : undefined;
  const env = withHooks(gateEnvironment(request.env), { reports: scratch, only });
  const ran = await runShell(command.run, {
    cwd: resolve(root, command.cwd ?? '.'),
    env,
    deadlineMs: timeoutMs,
    signal,
  });
  return combine(command, ran, readHookReports(scratch, root));
}

function combine(command: TestCommand, ran: ProcessResult, reports: Report[]): CommandResult {
  const timedOut = ran.ending === 'deadline';
  const failed = reports.filter(({ exitCode }) => exitCode);
  const problems = reports.flatMap((report) => report.problems);
  const isUnexplained = ({ tests, loadFailures }: Report) =>
    tests.length > 0 && loadFailures.length === 0 && tests.every(({ status }) => status !== 'failed');
  return {
    command,
    runners: [...new Set(reports.map(({ runner }) => runner))],
    exitCode: ran.exitCode === 0 ? (failed[0]?.exitCode ?? 0) : ran.exitCode,
    timedOut,
    failedElsewhere: ran.exitCode !== 0 || failed.some(isUnexplained),
    incomplete: problems[0] ?? (timedOut ? 'the command did not end by its deadline' : undefined),
    partial: reports.some(({ partial }) => partial),
    tests: reports.flatMap(({ tests }) => tests),
    loadFailures: reports.flatMap(({ loadFailures }) => loadFailures),
    output: trimMiddle(printable(ran.output).trim(), MAX_OUTPUT_LENGTH),
    durationMs: ran.durationMs,
  };
}
