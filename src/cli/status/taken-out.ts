import { spawnSync } from 'node:child_process';
import { pathToFileURL } from 'node:url';
import type * as History from '../../phases/pipeline/opening/taken-out.ts';
import type { PipelineData } from '../../phases/pipeline/state.ts';
import type { RunRecord } from '../../state/record.ts';
import { listRuns } from '../../state/runs.ts';
import { readStatus, type Status } from '../../state/status.ts';
import type { Location } from '../../system/git/locate.ts';
import { packagePath } from '../../system/package.ts';

/** The corrected status of a pipeline whose finished sections were reverted or dropped from the branch. Otherwise undefined. */
export async function statusAfterRemoval(location: Location): Promise<Status | undefined> {
  const run = listRuns(location).find(({ record }) => record.kind === 'pipeline');
  if (!run || run.holder || !location.gitDir) return undefined;
  const record = run.record as RunRecord<PipelineData>;
  const last = record.data.commits.at(-1)?.commit;
  if (!last || tipOf(location.root, record.data.branch ?? 'HEAD') === last) return undefined;
  // Reading the history takes code that would slow every `status`, so it has a bundle of its own.
  const history: typeof History = await import(pathToFileURL(packagePath('dist', 'taken-out.js')).href);
  const out = await history.findTakenOut(location.root, record);
  if (out.length === 0) return undefined;
  const status = readStatus(location, run);
  const lines = out.map(({ id, revertedBy }) =>
    revertedBy ? `${id} was reverted by ${revertedBy.slice(0, 7)}.` : `${id} is no longer on the branch.`,
  );
  const sections = status.sections.map((section) =>
    out.some(({ id }) => id === section.id) ? { ...section, status: 'pending' as const, commit: null } : section,
  );
  if (status.state !== 'complete') return { ...status, sections, message: [...lines, status.message].join('\n') };
  const remedy = '`angry-ralph resume` builds that again. First change the spec or the plan, or take it out of them.';
  return { ...status, sections, state: 'paused', phase: 'execute', message: lines.join('\n'), remedy };
}

function tipOf(root: string, branch: string): string | undefined {
  const args = ['rev-parse', '--verify', '--quiet', '--end-of-options', branch];
  return spawnSync('git', args, { cwd: root, encoding: 'utf8' }).stdout?.trim();
}
