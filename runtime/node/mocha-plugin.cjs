// Listens to Mocha's runner beside the project's own reporter.
const { realpathSync } = require('node:fs');
const { run, restoreEnvironment, emit, start, endOnMessage, isSelected, describeError } = require('../report.cjs');

// Workers of a parallel run load this file too, once the environment is restored.
if (run) {
  start('mocha');
  restoreEnvironment();
  const exported = require(realpathSync(process.argv[1]).replace(/\/(bin|lib)\/(cli\/)?[^/]+$/, ''));
  hook((exported.default ?? exported).prototype);
}

function hook(prototype) {
  const { loadFilesAsync, run: runTests } = prototype;
  const stopListening = endOnMessage(/Error: No test files found/);

  // One file that does not load would otherwise take the whole run with it.
  prototype.loadFilesAsync = async function (...args) {
    const { files } = this;
    this.bail(false);
    for (const file of files) {
      this.files = [file];
      await loadFilesAsync.apply(this, args).catch((error) => {
        console.error(error);
        emit({ type: 'load-failure', file, message: describeError(error) });
        this.failedToLoad = true;
      });
    }
    this.files = files;
    if (run.only) narrow(this.suite);
    if (process.env.ANGRY_RALPH_REORDER) reverse(this.suite);
  };

  prototype.run = function (done) {
    stopListening();
    const runner = runTests.call(this, (failures) => done?.(failures || Number(this.failedToLoad ?? 0)));
    listen(runner);
    return runner;
  };
}

/** Every file is loaded, since any of them may hold the hooks that all tests need. */
function narrow(root) {
  root.suites = root.suites.filter(({ file }) => !file || isSelected(file));
  root.tests = root.tests.filter(({ file }) => !file || isSelected(file));
  emit({ type: 'partial' });
}

function reverse({ tests, suites }) {
  tests.reverse();
  for (const suite of suites.reverse()) reverse(suite);
}

function listen(runner) {
  const reported = new Set();
  const record = (test, status, error) => {
    reported.add(test);
    const message = error && describeError(error);
    emit({ type: 'test', name: test.title, suites: test.titlePath().slice(0, -1), file: test.file, status, message });
  };
  runner.on('pass', (test) => record(test, 'passed'));
  runner.on('pending', (test) => record(test, 'skipped'));
  runner.on('fail', (failed, error) => {
    // The tests behind a failed hook never run, and Mocha says nothing of them.
    const stopped = [];
    if (failed.type === 'hook') {
      failed.parent?.eachTest?.((test) => {
        if (!reported.has(test)) stopped.push(test);
      });
    }
    if (stopped.length === 0) record(failed, 'failed', error);
    for (const test of stopped) record(test, test.isPending() ? 'skipped' : 'failed', error);
  });
  runner.on('end', () => emit({ type: 'end' }));
}
