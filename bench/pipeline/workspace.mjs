import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { project, runPipeline, write } from './project.mjs';

const PACKAGES = 1000;
const FILES_A_PACKAGE = 64;
const FILE_BYTES = 16 * 1024;

/** A run of one section with 1 GB of dependencies, twice, beside the same run with none. */
export function workspace() {
  const timeRuns = (packages) => {
    const made = project([{}]);
    write(join(made.root, '.git/info/exclude'), 'node_modules\n');
    for (let index = 0; index < packages * FILES_A_PACKAGE; index++) {
      write(join(made.root, `node_modules/p${index % packages}/lib/${index}.js`), randomBytes(FILE_BYTES));
    }
    const first = runPipeline(made).wallMs;
    made.git('reset', '-q', '--hard', 'HEAD^');
    return [first, runPipeline(made, '--fresh').wallMs];
  };
  const [without, withDependencies] = [timeRuns(0), timeRuns(PACKAGES)];
  return ['first', 'second'].map((run, index) => ({
    run,
    'no dependencies (s)': without[index] / 1000,
    '1 GB in 64,000 files (s)': withDependencies[index] / 1000,
    'cost (s)': (withDependencies[index] - without[index]) / 1000,
  }));
}
