import type { TestResult } from './types.ts';

const STATUSES: Record<string, TestResult['status']> = { ok: 'passed', FAILED: 'failed', ignored: 'skipped' };
const RESULT = /test (.+?)(?: - (?:should panic|compile(?: fail)?))? \.\.\. (?:(ok|FAILED)$|(ignored)\b)?/;

interface LibtestResult extends Pick<TestResult, 'status' | 'message'> {
  path: string;
}

/** Reads what one Rust test program printed. Nested runs, which a test starts itself, are ignored. */
export function readLibtest(lines: string[]): { results: LibtestResult[]; problem?: string } {
  const results: LibtestResult[] = [];
  let run: string[] = [];
  let depth = 0;
  let problem: string | undefined;
  for (const line of lines) {
    if (/^running \d+ tests?$/.test(line)) depth += 1;
    if (depth === 1) run.push(line);
    if (depth === 0 || !line.startsWith('test result: ')) continue;
    depth -= 1;
    if (depth > 0) continue;
    const finished = readRun(run, true);
    const announced = Number(/\d+/.exec(run[0] ?? '')?.[0]);
    if (finished.length !== announced) problem ??= `announced ${announced} tests and reported ${finished.length}`;
    results.push(...finished);
    run = [];
  }
  if (depth === 0) return { results, problem };
  return { results: [...results, ...readRun(run, false)], problem: 'ended before all of its tests had a result' };
}

function readRun(lines: string[], isFinished: boolean): LibtestResult[] {
  const end = lines.findIndex((line) => line === 'failures:' || line === 'successes:');
  const details = end === -1 ? [] : lines.slice(end);
  const failed = new Set(
    details.includes('failures:') ? details.slice(details.lastIndexOf('failures:')).map((line) => line.trim()) : [],
  );
  const messages = new Map<string, string>();
  const [, ...blocks] = details.join('\n').split(/^---- /m);
  for (const block of blocks) {
    const [, path = '', message = ''] = /^(.+) stdout ----\n([\s\S]*?)(?:^failures:$|$(?![\s\S]))/m.exec(block) ?? [];
    messages.set(path, message.replace(/^note: run with `RUST_BACKTRACE.*/m, ''));
  }
  return lines.slice(0, end === -1 ? undefined : end).flatMap((line) => {
    const [, path, verdict, ignored] = RESULT.exec(line) ?? [];
    if (!path) return [];
    // A child process's output can push the verdict off its line. The final list of failures still has it.
    const listed = failed.has(path) ? 'failed' : 'passed';
    const status = STATUSES[verdict ?? ignored ?? ''] ?? (isFinished ? listed : undefined);
    return status ? { path, status, message: status === 'failed' ? messages.get(path) : undefined } : [];
  });
}
