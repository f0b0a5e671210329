import { resolve } from 'node:path';
import { Readable } from 'node:stream';
import { spec, tap } from 'node:test/reporters';
import { fileURLToPath } from 'node:url';
import report from '../report.cjs';

const { run, restoreEnvironment, emit, start, describeError } = report;
const MAX_STDERR = 8000;

const spawnsFiles = process.execArgv.includes('--test');
const flags = [...(process.env.NODE_OPTIONS ?? '').split(' '), ...process.execArgv];
const isOnlyReporter = flags.filter((flag) => /^--test-reporter(=|$)/.test(flag)).length === 1;
if (run) start('node:test');
if (run && !spawnsFiles) restoreEnvironment();

/** Naming a reporter turns Node's default one off, so this one prints what that would have. */
export default async function* reporter(source) {
  const events = run ? recorded(source) : source;
  if (!isOnlyReporter) for await (const _ of events);
  else if (Number.parseInt(process.versions.node, 10) < 23) yield* tap(events);
  else yield* Readable.from(events).pipe(new spec());
}

async function* recorded(source) {
  const tracker = new Tracker();
  for await (const event of source) {
    tracker.receive(event.type, event.data);
    yield event;
  }
  tracker.finish();
}

class Tracker {
  titles = [];
  stderr = new Map();
  /** Tests that were announced and have no result yet. */
  awaited = new Map();
  failures = 0;
  failuresAtStart = [];

  receive(type, data) {
    const file = data?.file?.startsWith('file:') ? fileURLToPath(data.file) : data?.file && resolve(data.file);
    if (type === 'test:stderr')
      this.stderr.set(file, `${this.stderr.get(file) ?? ''}${data.message}`.slice(-MAX_STDERR));
    if (type === 'test:diagnostic' && /^Error: .* asynchronous activity/.test(data.message))
      this.lateError = data.message;
    if (!['test:enqueue', 'test:start', 'test:pass', 'test:fail'].includes(type)) return;
    if (data.nesting === 0 && resolve(data.name) === file) {
      if (type === 'test:fail') this.fileFailed(file, data.details.error);
    } else if (type === 'test:enqueue') this.expect(file, data, 1);
    else if (type === 'test:start') {
      this.titles[data.nesting] = data.name;
      this.failuresAtStart[data.nesting] = this.failures;
    } else {
      this.expect(file, data, -1);
      this.record(file, data, type === 'test:pass');
    }
  }

  expect(file, { name, line, column }, change) {
    const key = JSON.stringify([file, line, column, name]);
    this.awaited.set(key, { file, name, count: (this.awaited.get(key)?.count ?? 0) + change });
  }

  record(file, { name, nesting, line, skip, todo, expectFailure, details }, passed) {
    const isSkipped = [skip, todo, expectFailure].some((flag) => flag !== undefined && flag !== false);
    const result = passed ? 'passed' : 'failed';
    const status = isSkipped ? 'skipped' : result;
    const explainedByChildren =
      this.failures > this.failuresAtStart[nesting] && details.error?.failureType === 'subtestsFailed';
    if (details.type === 'suite' && (status === 'passed' || explainedByChildren)) return;
    if (status === 'failed') this.failures += 1;
    const message = status === 'failed' ? describeError(details.error?.cause ?? details.error) : undefined;
    emit({ type: 'test', name, suites: this.titles.slice(0, nesting), file, line, status, message });
  }

  /** The cause of a file's failure shows only on its stderr. */
  fileFailed(file, error) {
    if (error?.failureType === 'subtestsFailed') return;
    emit({ type: 'load-failure', file, message: this.stderr.get(file) || this.lateError || describeError(error) });
    for (const entry of this.awaited.values()) if (entry.file === file) entry.count = 0;
  }

  finish() {
    const lost = [...this.awaited.values()].find(({ count }) => count > 0);
    if (lost) emit({ type: 'problem', message: `the process ended before "${lost.name}" had a result` });
    if (run.only && spawnsFiles) emit({ type: 'partial' });
    emit({ type: 'end' });
  }
}
