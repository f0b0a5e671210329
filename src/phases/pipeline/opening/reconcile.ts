import { join } from 'node:path';
import { traceRunCommits } from '../../../land/history.ts';
import type { Session } from '../../../state/session.ts';
import { PIPELINE_FILE } from '../../../state/store.ts';
import { exists } from '../../../system/entries.ts';
import { UsageError } from '../../../system/errors.ts';
import { shortName } from '../../../system/git/repository.ts';
import { listed } from '../../../system/text.ts';
import { update } from '../../../system/update.ts';
import { MARKERS } from '../documents/view.ts';
import { hasLanded } from '../section-states.ts';
import { isPast, type Pipeline, type PipelineData, planOf, reopenPhase } from '../state.ts';
import { findTakenOut } from './taken-out.ts';

/** Updates the record for what changed while the run was stopped: deleted markers, and the git history. */

/** Deleting a marker reopens its phase. If `pipeline.json` is gone too, that is taken for a cleanup, and ignored. */
export function honourDeletedMarkers({ location, documents, record, data }: Session<PipelineData>): void {
  if (!exists(join(location.root, PIPELINE_FILE))) return;
  const deleted = MARKERS.find(({ path }) => documents.paths.includes(path) && !exists(join(location.root, path)));
  if (!deleted) return;
  reopenPhase(data, deleted.first);
  record.epoch += 1;
  if (data.final.reviewedTree) data.final.reviewedTree = '';
}

/** A section has landed when a commit says so. Commits that were amended or rebased are found by their trailers. */
export async function reconcileHistory({ session, branch, data }: Pipeline): Promise<void> {
  if (!isPast(data, 'plan')) return;
  if (data.phase === 'complete' && (await findTakenOut(branch.git.root, session.record)).length === 0) return;
  const traced = await traceRunCommits(branch.git, session.record.id, await branch.tip());
  const commits = traced.filter(({ revertedBy }) => !revertedBy);
  const commitOf = (id: string) => commits.find(({ section }) => section === id)?.commit;
  const lost = data.sections.filter((section) => hasLanded(section) && section.delivery && !commitOf(section.id));
  const isElsewhere = lost.some(({ id }) => !traced.some(({ section }) => section === id));
  if (isElsewhere && data.branch && data.branch !== branch.name) {
    const name = shortName(data.branch);
    throw new UsageError(
      `This run's commits are on the branch ${name}, and HEAD does not have them.`,
      `Go back with \`git switch ${name}\`, or start again here with --fresh.`,
    );
  }
  if (lost.length > 0) {
    session.notice('warning', `No longer in the history, and so built again: ${listed(lost.map(({ id }) => id))}.`);
    for (const section of lost) {
      if (section.isRebuild) section.build = undefined;
      update(section, {
        status: 'pending',
        commit: null,
        delivery: undefined,
        isRebuild: undefined,
        builtAs: undefined,
        wasTakenOut: true,
      });
    }
    const planned = new Set(planOf({ session }).sections.map(({ name }) => name));
    data.sections = data.sections.filter((section) => planned.has(section.name) || !lost.includes(section));
    session.record.epoch += 1;
    reopenPhase(data, 'execute');
  }
  for (const section of data.sections.filter(({ id, build, isRebuild }) => commitOf(id) && !build && !isRebuild)) {
    update(section, { status: 'done', commit: commitOf(section.id) ?? null });
  }
  // The run was killed just after committing. If an amendment reopens the section, it builds on that commit.
  for (const section of data.sections.filter(({ id, build }) => build?.isCommitting && commitOf(id))) {
    if (section.commit !== commitOf(section.id)) update(section, { isRebuild: true, builtAs: undefined });
  }
  const underWay = new Set([
    ...data.sections.filter(({ build }) => build?.isCommitting).map(({ id }) => id),
    ...(data.final.build?.isCommitting ? [undefined] : []),
  ]);
  const settled = traced.filter(({ section }, index) => index > 0 || !underWay.has(section));
  data.commits = [...new Map(settled.reverse().map(({ commit, subject }) => [commit, { commit, subject }])).values()];
}
