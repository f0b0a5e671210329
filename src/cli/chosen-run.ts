import { readLoop } from '../state/conversation/loop-file.ts';
import { type FoundRun, findCurrentRun, listArchivedRuns, listRuns, wasRefused } from '../state/runs.ts';
import { UsageError } from '../system/errors.ts';
import type { Location } from '../system/git/locate.ts';
import { listed } from '../system/text.ts';
import type { Options } from './input.ts';

/** The run that a command looks at: the one of `--run` or `--kind`, else the current one. */
export function chooseRun(location: Location, { kind, run: id }: Options): FoundRun {
  if (id) return findRun(location, String(id));
  const current = findCurrentRun(location);
  // A run that failed its start-up checks has nothing to show, unless it is the current run.
  const runs = listRuns(location).filter(({ record }) => record.id === current?.record.id || !wasRefused(record));
  const run = kind ? runs.find(({ record }) => record.kind === kind) : (current ?? runs[0]);
  if (run) return run;
  if (runs.length === 0 && readLoop(location.root)) {
    throw new UsageError(
      'The loop here is in a Claude Code conversation, so it has no report, log or notes.',
      'Read it and steer it there. `angry-ralph status` shows where it stands.',
    );
  }
  if (runs.length === 0 && listArchivedRuns(location).length > 0) {
    throw new UsageError(
      "There is no run here but archived ones, such as those of a queue's finished items.",
      `Give --run one of: ${describeRuns(listArchivedRuns(location))}.`,
    );
  }
  if (runs.length === 0) throw new UsageError('There is no run here.', 'Start one with `angry-ralph <spec>`.');
  throw new UsageError(
    `There is no ${kind} run here.`,
    `Give --kind one of: ${listed(runs.map(({ record }) => record.kind))}.`,
  );
}

function findRun(location: Location, id: string): FoundRun {
  const runs = [...listRuns(location), ...listArchivedRuns(location)];
  const found = runs.find(({ record }) => record.id === id);
  if (found) return found;
  throw new UsageError(`There is no run ${id} here.`, `Give --run one of: ${describeRuns(runs) || 'none has run'}.`);
}

function describeRuns(runs: readonly FoundRun[]): string {
  const described = runs.map(({ record: { id, kind, branch } }) =>
    branch ? `${id} (${kind}, on ${branch.replace('refs/heads/', '')})` : `${id} (${kind})`,
  );
  return listed(described, 10);
}
