const { emit } = require('../report.cjs');

module.exports = class Reporter {
  onTestResult(_test, { testFilePath: file, testResults, testExecError, failureMessage }) {
    if (testExecError) emit({ type: 'load-failure', file, message: failureMessage || testExecError.message });
    for (const { title, ancestorTitles, status, failing, failureMessages, invocations } of testResults) {
      const ran = status === 'failed' || (status === 'passed' && !failing);
      const message = failureMessages.join('\n') || undefined;
      const flaky = (status === 'passed' && invocations > 1) || undefined;
      emit({
        type: 'test',
        name: title,
        suites: ancestorTitles,
        file,
        status: ran ? status : 'skipped',
        message,
        flaky,
      });
    }
  }

  onRunComplete(_contexts, { wasInterrupted, runExecError }) {
    if (runExecError) emit({ type: 'problem', message: runExecError.message });
    if (!wasInterrupted) emit({ type: 'end' });
  }
};
