import { traceRunCommits } from '../../land/history.ts';
import type { AnySession } from '../../state/session.ts';
import { UsageError } from '../../system/errors.ts';
import { Git } from '../../system/git/git.ts';
import { readPlannedRun } from '../pipeline/planned-run.ts';
import { findSection, planOf } from '../pipeline/state.ts';

export interface Undoing {
  /** The pipeline's id. */
  run: string;
  section: string;
  /** The sections on the branch that depend on it, directly or not. */
  dependents: string[];
  /** The commits of the section and its dependents, newest first. */
  commits: { commit: string; subject: string; section: string }[];
}

/** The commits to revert in order to take a section out of HEAD. */
export async function chooseCommits(place: Pick<AnySession, 'location' | 'signal'>, wanted: string): Promise<Undoing> {
  const planned = readPlannedRun(place);
  if (!planned)
    throw new UsageError(
      'There is no plan here, and so no section to undo.',
      'For any other commit, use `git revert`.',
    );
  const { record, data } = planned.session;
  const { id, name } = findSection(data.sections, wanted, 'For the work of an earlier spec, use `git revert`.');
  const names = new Set([name]);
  // A Set also iterates over what is added on the way, so this finds indirect dependents.
  for (const known of names) {
    for (const other of planOf(planned).sections) if (other.depends_on.includes(known)) names.add(other.name);
  }
  const ids = data.sections.filter((section) => names.has(section.name)).map((section) => section.id);

  const traced = await traceRunCommits(new Git(place.location.root), record.id, 'HEAD');
  const commits = traced.flatMap(({ commit, subject, section, revertedBy }) =>
    section && ids.includes(section) && !revertedBy ? { commit, subject, section } : [],
  );
  const isOnBranch = (other: string) => commits.some(({ section }) => section === other);
  if (!isOnBranch(id)) {
    const revert = traced.find(({ section }) => section === id)?.revertedBy;
    throw new UsageError(
      revert ? `${id} was already reverted by ${revert.slice(0, 7)}.` : `HEAD holds no commit of ${id}.`,
      'See `angry-ralph status`. If it landed on another branch, switch to that.',
    );
  }
  const shared = traced.find(
    ({ commit, section }) => !ids.includes(section ?? '') && commits.some((own) => own.commit === commit),
  );
  if (shared) {
    throw new UsageError(
      `${shared.commit.slice(0, 7)} holds ${shared.section} too, so it cannot be reverted for ${id} alone.`,
      `Use \`angry-ralph do "remove ${name}"\`.`,
    );
  }
  return { run: record.id, section: id, dependents: ids.filter((other) => other !== id && isOnBranch(other)), commits };
}
