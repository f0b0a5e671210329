import { type FoundRun, findCurrentRun, listArchivedRuns, listRuns } from '../state/runs.ts';
import { Git } from '../system/git/git.ts';
import type { Location } from '../system/git/locate.ts';
import { currentBranch } from '../system/git/repository.ts';
import { readCommits, readUnmerged } from '../ui/report/history.ts';

/**
 * The newest run among the unmerged commits that are checked out, where the current run belongs to another branch.
 * With no current run, as after a queue, merged commits count too.
 */
export async function findRunOfBranch(location: Location): Promise<FoundRun | undefined> {
  const git = new Git(location.root);
  const ref = location.gitDir && (await currentBranch(git));
  const current = findCurrentRun(location);
  if (!ref || current?.holder || (current && (current.record.branch ?? ref) === ref)) return undefined;
  const unmerged = (await readUnmerged(git, ref)) ?? [];
  const hasRuns = unmerged.some(({ runs }) => runs.length > 0);
  const commits = current || hasRuns ? unmerged : await readCommits(git, [ref], { stats: false });
  const ids = commits.flatMap(({ runs }) => runs).reverse();
  const known = [...listRuns(location), ...listArchivedRuns(location)];
  return ids.flatMap((id) => known.find(({ record }) => record.id === id) ?? [])[0];
}
