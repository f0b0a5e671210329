import { existsSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { z } from 'zod';
import { parseJson, readIfPresent } from '../system/files.ts';
import { causeOf } from './failure-cause.ts';
import { readLibtest } from './libtest.ts';
import { noOutcomes, type Outcomes } from './report.ts';
import type { TestRef } from './types.ts';

/** A line of `--message-format=json`: a target that was built, or what the compiler said about one. */
const Message = z.object({
  target: z.object({ name: z.string(), src_path: z.string() }),
  executable: z.string().nullish(),
  profile: z.object({ test: z.boolean() }).optional(),
  message: z
    .object({
      level: z.string(),
      rendered: z.string(),
      spans: z.array(z.object({ file_name: z.string(), is_primary: z.boolean() })),
    })
    .optional(),
});
type Message = z.infer<typeof Message>;

interface Target {
  /** Its root source file. Doctests name their own files. */
  root?: string;
  title: string;
  lines: string[];
}

export function readCargo(output: string, cwd: string): Outcomes {
  const messages: Message[] = [];
  const unstarted = new Map<string, Message>();
  const targets: Target[] = [];
  const preamble: string[] = [];
  for (const line of output.split('\n')) {
    if (targets.length === 0 && line.startsWith('{"reason":')) {
      const message = Message.safeParse(parseJson(line)).data;
      if (message) messages.push(message);
      if (message?.executable && message.profile?.test) unstarted.set(basename(message.executable), message);
      continue;
    }
    const target = targetStartedBy(line, unstarted, targets.at(-1));
    if (target) targets.push(target);
    else (targets.at(-1)?.lines ?? preamble).push(line);
  }

  const outcomes = noOutcomes();
  outcomes.loadFailures = compileFailures(messages, cwd);
  const refusal = preamble.findIndex((line) => line.startsWith('error'));
  if (targets.length === 0 && outcomes.loadFailures.length === 0 && refusal !== -1) {
    const message = preamble.slice(refusal).join('\n');
    if (!/could not find `Cargo\.toml`/.test(message)) outcomes.loadFailures.push({ cause: 'broken', message });
  }
  for (const { root, title, lines } of targets) {
    const { results, problem } = readLibtest(lines);
    if (problem) outcomes.problems.push(`${title} ${problem}`);
    outcomes.tests.push(
      ...results.map(({ path, ...result }) => ({ ...(root ? unitTest(path, root) : doctest(path, title)), ...result })),
    );
  }
  return outcomes;
}

/**
 * A test may run Cargo itself. To ignore that output, each program counts once, and doctests only after a finished run.
 */
function targetStartedBy(line: string, unstarted: Map<string, Message>, current?: Target): Target | undefined {
  const [, path, verbosePath] = /^\s+Running (?:.*\((.+)\)$|`.*\/deps\/([^\s`']+))/.exec(line) ?? [];
  const program = basename(path ?? verbosePath ?? '');
  const built = unstarted.get(program)?.target;
  unstarted.delete(program);
  if (built) return { root: built.src_path, title: built.name, lines: [] };
  const crate = /^\s+Doc-tests (\S+)$/.exec(line)?.[1];
  return crate && !readLibtest(current?.lines ?? []).problem ? { title: crate, lines: [] } : undefined;
}

/** One target that does not compile keeps every test of the command from running. */
function compileFailures(messages: Message[], cwd: string): Outcomes['loadFailures'] {
  const errors = new Map<string, Set<string>>();
  for (const { target, message } of messages) {
    if (message?.level !== 'error' || message.rendered.startsWith('error: aborting')) continue;
    const span = message.spans.find(({ is_primary }) => is_primary)?.file_name;
    const file = (span && findUpwards(dirname(target.src_path), span)) ?? target.src_path;
    errors.set(file, (errors.get(file) ?? new Set<string>()).add(message.rendered));
  }
  return [...errors].map(([file, texts]) => {
    const message = [...texts].join('');
    return { file, folder: cwd, cause: causeOf(message), message };
  });
}

/** The compiler's paths start at the workspace, whose root the messages do not name. */
function findUpwards(folder: string, path: string): string | undefined {
  if (existsSync(join(folder, 'Cargo.toml')) && existsSync(resolve(folder, path))) return resolve(folder, path);
  return folder === dirname(folder) ? undefined : findUpwards(dirname(folder), path);
}

export function unitTest(path: string, root: string): TestRef {
  const suites = path.split('::');
  const name = suites.pop() ?? path;
  let file = root;
  let folder = dirname(root);
  for (const module of suites) {
    folder = join(folder, module.replace(/^r#/, ''));
    const source = readIfPresent(file) ?? '';
    if (source.includes(`mod ${module} {`)) continue;
    const own = [`${folder}.rs`, join(folder, 'mod.rs')].find(existsSync);
    // With `#[path]`, the module's file could be anywhere.
    if (!own && source.includes(`mod ${module};`)) return { name, suites };
    file = own ?? file;
  }
  return { name, suites, file };
}

/** The line number is dropped: it changes whenever code above it does. */
function doctest(path: string, crate: string): TestRef {
  return { name: path.replace(/ ?\(line \d+\)/, ''), suites: [crate, 'doctests'] };
}
