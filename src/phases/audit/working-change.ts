import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { copyEntry } from '../../system/entries.ts';
import { UsageError } from '../../system/errors.ts';
import type { Git } from '../../system/git/git.ts';
import { PathSet } from '../../system/path-set.ts';
import { OWN_FOLDERS, Snapshots } from '../../workspace/snapshots.ts';
import type { Workspace } from '../../workspace/workspace.ts';

interface Base {
  commit: string | null;
  tree: string;
}

/** Where HEAD left `revision`, so that what has landed there since does not count as removed. */
export async function findBase(git: Git, revision?: string): Promise<Base> {
  const named = await git.resolve(`${revision ?? 'HEAD'}^{commit}`);
  if (named) {
    const commit = (revision && (await git.textIfOk(['merge-base', named, 'HEAD']))) || named;
    return { commit, tree: await git.treeOf(commit) };
  }
  const tree = revision === undefined ? await git.treeOf(null) : await git.resolve(`${revision}^{tree}`);
  if (tree) return { commit: null, tree };
  throw new UsageError(
    `--base ${revision} names no commit here.`,
    'Check the name. In CI, fetch the history first: with actions/checkout, set fetch-depth: 0.',
  );
}

/** What `git add --all` would stage, or only what is staged. Installed dependencies are named, not read. */
export async function captureChange(
  { options, folder }: Workspace,
  userIndex: string,
  isStaged: boolean,
): Promise<{ tree: string; dependencyFolders: string[] }> {
  const source = options.repository.git;
  const index = join(folder, 'staged-index');
  rmSync(index, { force: true });
  if (existsSync(userIndex)) copyEntry(userIndex, index);
  const staged = await source.withIndex(index).textIfOk(['write-tree']);
  if (!staged) throw new UsageError('The index holds unresolved conflicts.', 'Resolve and stage them, then run again.');
  if (isStaged) return { tree: staged, dependencyFolders: [] };
  const snapshots = new Snapshots(source, join(folder, 'working-index'));
  await snapshots.seed(index, staged);
  return snapshots.capture({ excluded: OWN_FOLDERS, ignored: new PathSet() });
}
