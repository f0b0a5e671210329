import { resolve } from 'node:path';
import { z } from 'zod';
import { parseJson } from '../system/files.ts';
import { unitTest } from './cargo.ts';
import { causeOf } from './failure-cause.ts';
import { noOutcomes, type Outcomes } from './report.ts';
import type { TestResult } from './types.ts';

/** Such as `  TRY 2 PASS [   0.029s] (1/5) calc::api tests::adds`. The first column is twelve wide. */
const STATUS = /^(?=.{12} \[) *(TRY \d+ |FLAKY )?([A-Z\d][A-Z\d /+-]*) \[[ \d.s]*\] (?:\([^)]*\) +)?(\S+) +(\S.*)$/;
const PANIC = /^thread '.*?(?=^(note: run with|failures:|test \S+ \.{3}))/ms;
const SUMMARY = /^ +Summary \[.*\] (\d+)(\/\d+)? tests? run/;

const Metadata = z.object({
  workspace_root: z.string(),
  packages: z.array(
    z.object({
      name: z.string(),
      targets: z.array(z.object({ name: z.string(), kind: z.array(z.string()), src_path: z.string() })),
    }),
  ),
});
type Metadata = z.infer<typeof Metadata>;

/** Reads what `cargo nextest run` printed, with the output of `cargo metadata`. */
export function readNextest(output: string, metadataText: string, cwd: string): Outcomes {
  const metadata = Metadata.safeParse(parseJson(metadataText)).data ?? { workspace_root: cwd, packages: [] };
  const lines = output.split('\n');
  if (!lines.some((line) => /^ +Starting \d+ tests? across/.test(line)))
    return { ...noOutcomes(), loadFailures: compileFailures(output, metadata.workspace_root, cwd) };

  const end = lines.findIndex((line) => SUMMARY.test(line));
  const printed = outputsOf(end === -1 ? [] : lines.slice(end));
  const roots = rootsOf(metadata);
  const results = new Map<string, TestResult>();
  const problems: string[] = [];
  for (const line of lines.slice(0, end === -1 ? undefined : end)) {
    // Tests that our timeout killed have not failed.
    if (/^ +Cancell?ing due to (signal|interrupt)/.test(line)) break;
    const [, retry, word = '', program = '', path] = STATUS.exec(line) ?? [];
    if (!path || /^(START|RETRY|DELAY|SETUP|SLOW)/.test(word)) continue;
    const key = `${program} ${path}`;
    const status = statusOf(word);
    const text = printed.get(key) ?? '';
    if (status === 'passed' && text.includes('running 1 test') && !text.includes('test result: ')) {
      problems.push(`the process ended before "${path}" had a result`);
      continue;
    }
    const root = roots.get(program);
    results.set(key, {
      ...(root ? unitTest(path, root) : { name: path, suites: [program] }),
      status,
      message: status === 'failed' ? (PANIC.exec(text)?.[0] ?? `${word}\n${text}`) : undefined,
      flaky: (status === 'passed' && Boolean(retry)) || undefined,
    });
  }
  const [, count, total] = SUMMARY.exec(lines[end] ?? '') ?? [];
  const ran = [...results.values()].filter(({ status }) => status !== 'skipped').length;
  if (total || Number(count) !== ran) problems.push('nextest ended before all of its tests had a result');
  return { tests: [...results.values()], loadFailures: [], problems };
}

function statusOf(word: string): TestResult['status'] {
  if (word === 'SKIP') return 'skipped';
  return word === 'PASS' || word === 'LEAK' ? 'passed' : 'failed';
}

/** The output of each test's last attempt, keyed by test program and path. */
function outputsOf(lines: string[]): Map<string, string> {
  const outputs = new Map<string, string>();
  let key = '';
  for (const line of lines) {
    const [, , , program, path] = STATUS.exec(line) ?? [];
    if (path) key = `${program} ${path}`;
    outputs.set(key, path ? '' : `${outputs.get(key) ?? ''}${line.replace(/^ {4}/, '')}\n`);
  }
  return outputs;
}

/** The root source file of each test program, by nextest's name for it. */
function rootsOf({ packages }: Metadata): Map<string, string> {
  const suffixOf = (kind: string, name: string) => {
    if (kind === 'test') return `::${name}`;
    return /lib$|^proc-macro$/.test(kind) ? '' : `::${kind}/${name}`;
  };
  return new Map(
    packages.flatMap(({ name: crate, targets }) =>
      targets.map(({ name, kind: [kind = ''], src_path }) => [crate + suffixOf(kind, name), src_path] as const),
    ),
  );
}

/** One target that does not compile keeps every test of the command from running. */
function compileFailures(output: string, workspace: string, folder: string): Outcomes['loadFailures'] {
  const errors = new Map<string, string>();
  for (const block of output.split(/^(?=error|warning)/m)) {
    const file = /^error.*\n *--> (.+?):\d+/.exec(block)?.[1];
    if (file) errors.set(file, (errors.get(file) ?? '') + block);
  }
  if (errors.size === 0) return [{ cause: 'broken', message: output }];
  return [...errors].map(([file, message]) => ({
    file: resolve(workspace, file),
    folder,
    cause: causeOf(message),
    message,
  }));
}
