import { readLog, traceRunCommits } from '../../land/history.ts';
import { readTrailers } from '../../land/trailers.ts';
import type { PipelineData } from '../../phases/pipeline/state.ts';
import type { FoundRun } from '../../state/runs.ts';
import type { Git } from '../../system/git/git.ts';
import type { Item, Work } from './model.ts';

/** A run's work, with the sections that a later commit has reverted as not built. Only an `undo` has been through the gates. */
export async function withoutReverted(
  git: Git,
  found: FoundRun,
  workOf: (run: FoundRun) => Work,
  branch?: string | null,
): Promise<Work> {
  const { record } = found;
  if (record.kind !== 'pipeline') return workOf(found);
  const data = record.data as PipelineData;
  const ref = branch === undefined ? (data.branch ?? record.branch) : branch;
  const commits = await traceRunCommits(git, record.id, (ref && (await git.resolve(ref))) || 'HEAD');
  const concerns: Record<'lost' | 'takenOut', Item[]> = { lost: [], takenOut: [] };
  const sections = [];
  for (const section of data.sections) {
    const own = commits.filter((commit) => commit.section === section.id);
    const isReverted = section.status === 'done' && own.every(({ revertedBy }) => revertedBy);
    const revert = isReverted ? own[0]?.revertedBy : undefined;
    sections.push(revert ? { ...section, status: 'pending', commit: null, delivery: undefined } : section);
    if (!revert) continue;
    const [logged] = await readLog(git, ['--max-count=1', revert]);
    const item = { text: section.id, detail: `Reverted by ${revert.slice(0, 7)}.` };
    concerns[readTrailers(logged?.message ?? '').has('Ralph-Undoes') ? 'takenOut' : 'lost'].push(item);
  }
  // The screenshots and the scenarios are of a product that had those sections.
  const isWhole = concerns.lost.length + concerns.takenOut.length === 0;
  const left = isWhole ? data : { ...data, sections, app: undefined, examination: undefined };
  const work = workOf({ ...found, record: { ...record, data: left } });
  const isGone = !isWhole && sections.every(({ status }) => status !== 'done');
  const overview = isGone ? `Everything that was built for ${data.specFile} has been reverted.` : work.overview;
  return { ...work, overview, concerns: { ...work.concerns, ...concerns } };
}
