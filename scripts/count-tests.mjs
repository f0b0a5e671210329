// Adds up vitest's JSON reports. A report that is missing, or a test file that did not load, counts as one failure.
import { existsSync, readFileSync } from 'node:fs';
import { relative } from 'node:path';

const MESSAGE_LINES = 12;

function readResults(report) {
  if (!existsSync(report)) return [{ status: 'failed', name: report, message: 'The suite wrote no report.' }];
  return JSON.parse(readFileSync(report, 'utf8')).testResults.flatMap((file) => {
    const path = relative('.', file.name);
    const tests = file.assertionResults.map(({ status, fullName, failureMessages }) => ({
      status,
      name: `${path} > ${fullName}`,
      message: failureMessages.join('\n'),
    }));
    const failedOutsideTests = file.status === 'failed' && tests.every(({ status }) => status !== 'failed');
    return failedOutsideTests ? [...tests, { status: 'failed', name: path, message: file.message }] : tests;
  });
}

const results = process.argv.slice(2).flatMap(readResults);
const passed = results.filter(({ status }) => status === 'passed');
const failed = results.filter(({ status }) => status === 'failed');
const skipped = results.length - passed.length - failed.length;

// Repeated here, since a CI service may show only the end of the log.
for (const { name, message } of failed) {
  console.log(`FAILED ${name}\n${message.split('\n').slice(0, MESSAGE_LINES).join('\n')}\n`);
}
if (skipped > 0) console.log(`${skipped} skipped`);
console.log(`${passed.length} passed, ${failed.length} failed`);
process.exitCode = failed.length > 0 || passed.length === 0 ? 1 : 0;
