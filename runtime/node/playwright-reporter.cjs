const { emit, describeError } = require('../report.cjs');

module.exports = class Reporter {
  constructor() {
    // The workers would hand it on to a Playwright that a test starts.
    delete process.env.PW_TEST_REPORTER;
  }

  printsToStdio() {
    return false;
  }

  onBegin(_config, suite) {
    this.suite = suite;
  }

  onError(error) {
    const message = describeError(error);
    const file =
      error.location?.file ?? /SyntaxError: (\/.+?): /.exec(message)?.[1] ?? /imported from (\/.+)/.exec(message)?.[1];
    if (/^(Error: )?No tests found/.test(error.message)) return;
    // One file that does not load keeps every test from running.
    if ((file || message.startsWith('SyntaxError')) && !this.suite?.allTests().length)
      emit({ type: 'load-failure', file, folder: process.cwd(), message });
    else emit({ type: 'problem', message: `an error was thrown outside any test: ${message}` });
  }

  onEnd({ status }) {
    for (const test of this.suite?.allTests() ?? []) {
      const [, project, , ...titles] = test.titlePath();
      const suites = [project, ...titles.slice(0, -1)].filter(Boolean);
      emit({ type: 'test', name: test.title, suites, ...placeOf(test), ...resultOf(test) });
    }
    if (status === 'passed' || status === 'failed') emit({ type: 'end' });
  }
};

/** A test that a helper declares belongs to the file that called the helper. */
function placeOf(test) {
  let suite = test.parent;
  while (suite.parent?.location) suite = suite.parent;
  const { file } = suite.location ?? test.location;
  return { file, line: file === test.location.file ? test.location.line : undefined };
}

function resultOf(test) {
  const outcome = test.outcome();
  if (outcome === 'unexpected') {
    const message = test.results.at(-1).errors.map(describeError).join('\n');
    // Playwright gives no code of its own for this, and the gates must not take it for a failed assertion.
    return { status: 'failed', message: message.replace(/^.*exited unexpectedly \(code=0.*/, 'process.exit called') };
  }
  if (test.expectedStatus !== 'passed') return { status: 'skipped' };
  if (outcome === 'skipped') return { status: 'failed', message: 'It did not run, since a test that it needs failed.' };
  return { status: 'passed', flaky: outcome === 'flaky' || undefined };
}
