import { type ChangedFile, readChange } from '../gates/change.ts';
import { judgeSnapshots } from '../gates/frozen/snapshots.ts';
import { compareTests } from '../gates/frozen/test-changes.ts';
import { judgeDeletions, judgeDelivery } from '../gates/green/delivery.ts';
import { judgeIgnoredValues } from '../gates/hygiene/ignored-values.ts';
import { judgeSource } from '../gates/judge-source.ts';
import { testsNamed } from '../gates/red/contract-tests.ts';
import type { DeclaredTest } from '../gates/source/declared-test.ts';
import type { Findings } from './findings.ts';
import { enforceFrozen } from './frozen.ts';
import { permittedRemovals, sentencesAboutRemoval } from './removals.ts';
import type { BuildState } from './state.ts';
import type { Context, Job } from './types.ts';

/** Runs the static gates on finished work. Returns the parsed change, for the gates that run tests. */
export async function checkSource(context: Context, state: BuildState, findings: Findings) {
  const { workspace, job } = context;
  const { git } = workspace;
  const writtenByRed = await readChange(git, state.base, state.frozen);
  const frozen = job.frozenSince ? await readChange(git, job.frozenSince, state.frozen) : writtenByRed;
  const released = await releasedTests(job, state, frozen);
  const stillFrozen = frozen.filter(({ path }) => !released.some(({ file }) => file === path));
  findings.add(await enforceFrozen(context, state.frozen, stillFrozen, state.isChore));

  const files = await readChange(git, state.base, workspace.tree);
  const permitted = await permittedRemovals(job, state, files);
  const byRed = (await compareTests(writtenByRed)).removed;
  const allowed = [...byRed, ...released, ...permitted];
  const sinceFrozen = await readChange(git, state.frozen, workspace.tree);
  const own = job.isReplay ? sinceFrozen : files;
  findings.add(await judgeSource(own, { mayHaveStubs: false, mayRemove: (test) => isAmong(test, allowed) }));
  findings.add(judgeIgnoredValues(files, context.secrets));
  if (!job.isRebuild && job.kind !== 'repair') findings.add(judgeDelivery(files, job.files));
  findings.add(judgeDeletions(own, job.files, sentencesAboutRemoval(job)));
  // A `change` freezes its own snapshots with its tests, so they must be checked here too.
  findings.add(judgeSnapshots(job.kind === 'change' ? own : sinceFrozen, writtenByRed));

  // Tests whose removal is waived must not be reported as missing when the suite runs.
  const waivers = findings.sorted.waived.filter(({ rule }) => rule === 'test-removed');
  const waived = (await compareTests(files)).removed.filter((test) => waivers.some(({ file }) => file === test.file));
  return {
    files,
    writtenByRed,
    editedSinceFrozen: sinceFrozen.filter(({ path }) => stillFrozen.some((file) => file.path === path)),
    removed: {
      all: [...allowed, ...waived],
      sinceRed: permitted.filter((test) => job.kind === 'change' || !isAmong(test, byRed)),
    },
  };
}

function isAmong(test: DeclaredTest, tests: DeclaredTest[]): boolean {
  return tests.some(({ name, file }) => name === test.name && file === test.file);
}

/** If there is no red step to rewrite a test that a judge found wrong, the repair itself may. */
async function releasedTests(job: Job, state: BuildState, frozen: ChangedFile[]): Promise<DeclaredTest[]> {
  const wrong = job.kind === 'feature' ? [] : state.disputes.filter(({ upheld }) => upheld);
  if (wrong.length === 0) return [];
  const { added, edited } = await compareTests(frozen);
  return wrong.flatMap(({ test }) => testsNamed(test, [...added, ...edited]));
}
