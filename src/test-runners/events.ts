import { statSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { listFolder, parseJson, readIfPresent } from '../system/files.ts';
import { readBun } from './bun.ts';
import { readCargo } from './cargo.ts';
import { causeOf } from './failure-cause.ts';
import { readGo } from './go.ts';
import { readNextest } from './nextest.ts';
import { noOutcomes, type Outcomes, type Report, tidyOutcomes } from './report.ts';

const MAX_CAPTURED_BYTES = 128 * 1024 * 1024;

const optionalText = z
  .string()
  .nullish()
  .transform((text) => text ?? undefined);

/** What the hooks in `runtime/` write, one event per line and one file per run of a runner. */
const Event = z.discriminatedUnion('type', [
  z.object({ type: z.literal('start'), runner: z.string(), cwd: z.string() }),
  z.object({
    type: z.literal('test'),
    name: z.string(),
    suites: z.array(z.string()),
    file: optionalText,
    line: z.number().optional().catch(undefined),
    status: z.enum(['passed', 'failed', 'skipped']),
    message: optionalText,
    flaky: z.boolean().optional(),
  }),
  z.object({ type: z.literal('load-failure'), file: optionalText, folder: optionalText, message: z.string() }),
  z.object({ type: z.literal('problem'), message: z.string() }),
  z.object({ type: z.literal('partial') }),
  z.object({ type: z.literal('end') }),
  z.object({ type: z.literal('exit'), code: z.number() }),
]);

export function readHookReports(folder: string, root: string): Report[] {
  return reportsIn(folder).flatMap((path) => readReport(path, root) ?? []);
}

/** A test that prints in a loop would otherwise fill the disk before the deadline. */
export function isFlooded(folder: string): boolean {
  return reportsIn(folder).some(isTooLarge);
}

function isTooLarge(report: string): boolean {
  return (statSync(`${report}.out`, { throwIfNoEntry: false })?.size ?? 0) > MAX_CAPTURED_BYTES;
}

function reportsIn(folder: string): string[] {
  const names = listFolder(folder).filter((name) => name.endsWith('.jsonl'));
  return names.sort().map((name) => join(folder, name));
}

function readReport(path: string, root: string): Report | undefined {
  const lines = (readIfPresent(path) ?? '').split('\n').filter(Boolean);
  const [first, ...events] = lines.map((line) => Event.safeParse(parseJson(line)).data);
  if (first?.type !== 'start') return undefined;
  const report: Report = { runner: first.runner, cwd: first.cwd, ...readCaptured(first.runner, path, first.cwd) };
  for (const event of events) {
    if (!event) report.problems.push(`the report of ${first.runner} is damaged`);
    else if (event.type === 'test') {
      const { type, ...test } = event;
      report.tests.push(test);
    } else if (event.type === 'load-failure') {
      const { type, ...failure } = event;
      report.loadFailures.push({ ...failure, cause: causeOf(failure.message) });
    } else if (event.type === 'problem') report.problems.push(event.message);
    else if (event.type === 'partial') report.partial = true;
    else if (event.type === 'exit') report.exitCode = event.code;
  }
  if (!events.some((event) => event?.type === 'end')) {
    report.problems.push(`${first.runner} stopped before it had finished its report`);
  }
  return { ...report, ...tidyOutcomes(report, root, first.cwd) };
}

/** Runners that cannot load a hook of ours leave their own output beside the report. */
function readCaptured(runner: string, path: string, cwd: string): Outcomes {
  if (isTooLarge(path)) return { ...noOutcomes(), problems: [`${runner} was stopped, since it printed without end`] };
  const output = readIfPresent(`${path}.out`) ?? '';
  if (runner === 'go') return readGo(output, cwd);
  if (runner === 'cargo') return readCargo(output, cwd);
  if (runner === 'nextest') return readNextest(output, readIfPresent(`${path}.json`) ?? '', cwd);
  return runner === 'bun' ? readBun(output, readIfPresent(`${path}.xml`)) : noOutcomes();
}
