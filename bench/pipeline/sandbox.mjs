import { join } from 'node:path';
import { verdict } from '../support/report.mjs';
import { summarize } from '../support/timing.mjs';
import { project, runPipeline, write } from './project.mjs';

const CHECKS = Array.from({ length: 30 }, (_, index) => `: ${index}`);

/** A check that does nothing, with and without the sandbox. Each entry of the home folder costs bubblewrap a mount. */
export function sandbox() {
  return [10, 50, 100].map((entries) => {
    const [off, on] = ['off', 'required'].map((mode) => {
      const made = project([{}]);
      for (let index = 0; index < entries; index++) write(join(made.home, `folder-${index}/file`), '');
      write(join(made.root, 'angry-ralph.yaml'), JSON.stringify({ sandbox: mode, checks: CHECKS }));
      const { suiteRuns } = runPipeline(made);
      return summarize(suiteRuns.filter(({ purpose }) => purpose === 'check').map(({ duration_ms }) => duration_ms));
    });
    const cost = on.median - off.median;
    return {
      'entries in HOME': String(entries),
      'unconfined (ms)': off.median,
      'confined (ms)': on.median,
      'cost (ms)': cost,
      'least cost (ms)': on.best - off.best,
      target: verdict('under 50 ms', cost < 50),
    };
  });
}
