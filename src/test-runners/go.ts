import { join, resolve } from 'node:path';
import { z } from 'zod';
import { groupBy } from '../system/collections.ts';
import { listFolder, parseJson, readIfPresent } from '../system/files.ts';
import { causeOf } from './failure-cause.ts';
import { noOutcomes, type Outcomes } from './report.ts';
import type { TestResult } from './types.ts';

const STATUSES: Record<string, TestResult['status']> = { pass: 'passed', fail: 'failed', skip: 'skipped' };
const FRAMING = /^\s*(=== (RUN|PAUSE|CONT|NAME)|--- (PASS|FAIL|SKIP):).*\n/gm;
const RUNTIME_FRAMES = /^goroutine \d+.*\n|^(testing|runtime|panic\(|created by).*\n\t.*\n/gm;
const NOTHING_TO_TEST =
  /matched no packages|no packages to test|no Go files in|go\.mod file not found|does not contain main module/;

/** A line of `go test -json`. The hook adds one `module` event for each module, with its folder as the output. */
const Event = z.object({
  Action: z.string(),
  Package: z.string().optional(),
  ImportPath: z.string().optional(),
  FailedBuild: z.string().optional(),
  Test: z.string().optional(),
  Output: z.string().default(''),
});
type Event = z.infer<typeof Event>;

export function readGo(output: string, cwd: string): Outcomes {
  const outcomes = noOutcomes();
  const modules: Event[] = [];
  const packageEvents: Event[] = [];
  const builds = new Map<string, string>();
  let loose = '';
  for (const line of output.split('\n')) {
    const event = Event.safeParse(parseJson(line)).data ?? olderBuildFailure(line);
    if (!event) loose += `${line}\n`;
    else if (event.Action === 'module') modules.push(event);
    else if (event.ImportPath) builds.set(event.ImportPath, `${builds.get(event.ImportPath) ?? ''}${event.Output}`);
    else if (event.Package) packageEvents.push(event);
  }

  for (const [name, events] of groupBy(packageEvents, ({ Package = '' }) => Package)) {
    const folder = folderOf(name, modules) ?? cwd;
    const { tests, unfinished } = readTests(name, events, folder);
    outcomes.tests.push(...tests);
    const verdicts = events.filter(({ Test, Action }) => !Test && Action in STATUSES);
    const ownOutput = events.flatMap(({ Test, Output }) => (Test ? [] : Output)).join('');
    const build = verdicts[0]?.FailedBuild;
    if (unfinished) outcomes.problems.push(`the run of ${name} ended before "${unfinished}" had a result`);
    else if (verdicts.length === 0) outcomes.problems.push(`the run of ${name} ended without a verdict`);
    else if (events.some(({ Output }) => Output.startsWith('panic: test timed out')))
      outcomes.problems.push(`${name} timed out`);
    else if (verdicts[0]?.Action === 'fail' && !tests.some(({ status }) => status === 'failed')) {
      const message = (build && builds.get(build)) || `${loose}${ownOutput}`;
      if (!NOTHING_TO_TEST.test(message)) outcomes.loadFailures.push(loadFailure(message, cwd, folder));
    }
  }
  if (packageEvents.length === 0 && loose.trim() && !NOTHING_TO_TEST.test(loose))
    outcomes.loadFailures.push(loadFailure(loose, cwd));
  return outcomes;
}

/** Before Go 1.24 a failed build is plain text. */
function olderBuildFailure(line: string): Event | undefined {
  const name = /^FAIL\s+(\S+) \[(build|setup) failed\]/.exec(line)?.[1];
  return name ? { Action: 'fail', Package: name, Output: '' } : undefined;
}

function loadFailure(message: string, cwd: string, folder?: string) {
  const culprit = /^(\S+\.go):\d+/m.exec(message)?.[1];
  return { file: folder && culprit && resolve(cwd, culprit), folder, cause: causeOf(message), message };
}

function folderOf(name: string, modules: Event[]): string | undefined {
  const owners = modules.filter(({ Package }) => name === Package || name.startsWith(`${Package}/`));
  const [owner] = owners.sort((a, b) => (b.Package?.length ?? 0) - (a.Package?.length ?? 0));
  return owner && join(owner.Output, name.slice(owner.Package?.length));
}

function readTests(packageName: string, events: Event[], folder: string) {
  const seen = new Map<string, { status?: TestResult['status']; output: string }>();
  for (const { Test, Action, Output } of events) {
    if (!Test) continue;
    const test = seen.get(Test) ?? { output: '' };
    seen.set(Test, test);
    test.output += Output;
    // With `-count`, a test has several results, and one failure is enough.
    if (test.status !== 'failed') test.status = STATUSES[Action] ?? test.status;
    if (Output.startsWith('panic: ')) test.status ??= 'failed';
  }

  const places = declarationsIn(folder);
  const tests: TestResult[] = [];
  let unfinished: string | undefined;
  for (const [path, { status, output }] of seen) {
    const titles = titlesOf(path, seen);
    const [top = path] = titles;
    if (status) {
      const message = status === 'failed' ? output.replace(FRAMING, '').replace(RUNTIME_FRAMES, '') : undefined;
      tests.push({
        name: titles.at(-1) ?? path,
        suites: [packageName, ...titles.slice(0, -1)],
        ...(places.get(`.${titles[1]}`) ?? places.get(top)),
        status,
        message,
      });
    } else if (![...seen].some(([other, test]) => other.split('/')[0] === top && test.status === 'failed'))
      unfinished ??= path;
  }
  return { tests, unfinished };
}

/** Splits `Parent/child` at a slash only if that parent exists, since a title may contain a slash too. */
function titlesOf(path: string, known: Map<string, unknown>): string[] {
  for (let cut = path.lastIndexOf('/'); cut > 0; cut = path.lastIndexOf('/', cut - 1)) {
    if (known.has(path.slice(0, cut))) return [...titlesOf(path.slice(0, cut), known), path.slice(cut + 1)];
  }
  return [path];
}

/** Go's report names no files, so they are looked up. A name declared twice, behind build tags, gets none. */
function declarationsIn(folder: string): Map<string, { file?: string; line?: number }> {
  const places = new Map<string, { file?: string; line?: number }>();
  for (const name of listFolder(folder).filter((entry) => entry.endsWith('_test.go'))) {
    const file = join(folder, name);
    for (const [index, text] of (readIfPresent(file) ?? '').split('\n').entries()) {
      const [, receiver, func] = /^func (\(.*?\) )?((?:Test|Example|Fuzz)[^\s(]*)\(/.exec(text) ?? [];
      // A suite's methods run as subtests.
      const declared = func && (receiver ? `.${func}` : func);
      if (declared) places.set(declared, places.has(declared) ? {} : { file, line: index + 1 });
    }
  }
  return places;
}
