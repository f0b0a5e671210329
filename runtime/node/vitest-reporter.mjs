import { createRequire } from 'node:module';

const { emit, describeError } = createRequire(import.meta.url)('../report.cjs');

export default class Reporter {
  onInit(vitest) {
    // The project's configuration may ask for snapshots to be written.
    for (const { config } of [vitest, ...(vitest.projects ?? [])]) {
      if (config.snapshotOptions) config.snapshotOptions.updateSnapshot = 'none';
    }
  }

  onTestRunEnd(modules, errors) {
    this.onFinished(
      modules.map(({ task }) => task),
      errors,
    );
  }

  /** Vitest 2 and older call only this. Vitest 3 calls both. */
  onFinished(files = [], errors = []) {
    if (this.finished) return;
    this.finished = true;
    for (const file of files) {
      const failure = failureOf(file);
      if (failure) emit({ type: 'load-failure', file: file.filepath, message: failure });
      for (const task of file.tasks) record(task, file.filepath, [], failure);
    }
    for (const error of errors)
      emit({ type: 'problem', message: `an error was thrown outside any test: ${describeError(error)}` });
    emit({ type: 'end' });
  }
}

function failureOf({ result }) {
  return result?.state === 'fail' ? result.errors?.map(describeError).join('\n') : undefined;
}

function record(task, file, suites, hookFailure) {
  const { name, mode, result } = task;
  const failure = failureOf(task);
  if (task.type === 'suite') {
    for (const child of task.tasks) record(child, file, [...suites, name], failure ?? hookFailure);
    if (failure && task.tasks.every((child) => child.result?.state === 'pass')) {
      emit({ type: 'test', name, suites, file, status: 'failed', message: failure });
    }
  } else if (result?.state === 'fail') emit({ type: 'test', name, suites, file, status: 'failed', message: failure });
  else if (result?.state === 'pass')
    emit({
      type: 'test',
      name,
      suites,
      file,
      status: task.fails ? 'skipped' : 'passed',
      flaky: result.retryCount > 0 || undefined,
    });
  // Vitest marks the tests behind a failed hook as skipped.
  else if (hookFailure && mode !== 'todo')
    emit({ type: 'test', name, suites, file, status: 'failed', message: hookFailure });
  else if ([mode, result?.state].some((state) => state === 'skip' || state === 'todo')) {
    emit({ type: 'test', name, suites, file, status: 'skipped' });
  } else emit({ type: 'problem', message: `the process ended before "${name}" had a result` });
}
