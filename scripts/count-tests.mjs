// Adds up vitest's JSON reports. A report that is missing, or a test file that did not load, counts as one failure.
import { existsSync, readFileSync } from 'node:fs';

const statuses = process.argv.slice(2).flatMap((path) => {
  if (!existsSync(path)) return ['failed'];
  return JSON.parse(readFileSync(path, 'utf8')).testResults.flatMap((file) => {
    const own = file.assertionResults.map(({ status }) => status);
    return file.status === 'failed' && !own.includes('failed') ? [...own, 'failed'] : own;
  });
});

const [passed, failed] = ['passed', 'failed'].map((wanted) => statuses.filter((status) => status === wanted).length);
const skipped = statuses.length - passed - failed;
if (skipped > 0) console.log(`${skipped} skipped`);
console.log(`${passed} passed, ${failed} failed`);
process.exitCode = failed > 0 || passed === 0 ? 1 : 0;
