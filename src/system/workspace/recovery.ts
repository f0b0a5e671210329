import { join } from 'node:path';
import { readStatus } from '../git/status.ts';
import { revertPaths } from '../git/trees.ts';
import { listed, shellQuote } from '../text.ts';
import type { Checkout } from './checkout.ts';
import { exists, statOf } from './file-backup.ts';
import { putBackHead, readHead, rightfulHead } from './head.ts';
import { describeIncident, type Incident } from './incident.ts';

const MAX_PATHS_IN_COMMAND = 50;

/**
 * Brings the working folder of a run that was killed back to HEAD plus the user's work, and says what that took.
 * `quietSince` is when the last of that run's processes ended, where known: any later change is the user's.
 */
export async function recover(checkout: Checkout, quietSince: number | undefined): Promise<string[]> {
  const { git, belongings, head: recordedHead, tree: recordedTree } = checkout;
  const wasWriting = checkout.activity !== 'none';
  const changedAt = (path: string) => statOf(path)?.ctimeMs ?? 0;
  const isUsers = (path: string) => !wasWriting || (quietSince !== undefined && changedAt(path) > quietSince);

  const incidents: Incident[] = [];
  const [actual, rightful] = [await readHead(git), await rightfulHead(git, recordedHead)];
  if (actual.commit !== rightful.commit || actual.branch !== rightful.branch) {
    incidents.push(...(await putBackHead(git, checkout.gitDir, checkout.attic, rightful)));
  }
  const messages: string[] = [];
  if (wasWriting) {
    incidents.push(...(await belongings.putBackSettings((path) => !isUsers(path))));
    incidents.push(...belongings.putBackFiles((path) => !exists(path) || (quietSince !== undefined && !isUsers(path))));
    if (rightful.commit === recordedHead.commit && !isUsers(belongings.indexFile)) belongings.putBackIndex();
    const doubtful = belongings.keepEarlierVersions((path) => !isUsers(path));
    if (doubtful) {
      const { paths, savedAt } = doubtful;
      messages.push(
        `Changed by you or by the interrupted step: ${listed(paths)}. The earlier versions are in ${savedAt}.`,
      );
    }
  }

  const recordedWork = await git.changes(await git.treeOf(recordedHead.commit), recordedTree);
  await checkout.standOn(rightful);
  const { tree, nestedRepositories } = await checkout.capture();
  incidents.push(
    ...flattenRepositories(
      checkout,
      nestedRepositories.filter((path) => !isUsers(join(git.root, path))),
    ),
  );
  const found = nestedRepositories.length > 0 ? (await checkout.capture()).tree : tree;
  const isOurs = new Set(recordedWork.map(({ path }) => path));
  const kept = (path: string) => !isOurs.has(path) && isUsers(join(git.root, path));
  const setAside = await revertPaths(git, checkout.headTree, found, kept);

  if (setAside !== checkout.headTree) {
    const ref = await checkout.attic.saveTree('interrupted', found, rightful.commit);
    const unrecorded = new Set((await git.changes(recordedTree, setAside)).map(({ path }) => path));
    const paths = (await git.changes(checkout.headTree, setAside)).map(({ path }) => path);
    const doubtful = paths.filter((path) => unrecorded.has(path));
    if (doubtful.length > 0) messages.push(describeSetAside(ref, doubtful));
  }
  await checkout.snapshots.checkOut(setAside, { keepFiles: true });
  await checkout.snapshots.checkOut(checkout.headTree);
  const { staged } = await readStatus(git);
  await checkout.resetUserIndex(staged.filter((path) => !checkout.user.covers(path) && !kept(path)));
  return [...incidents.map((incident) => describeIncident('The interrupted step', incident)), ...messages];
}

/** git would record a nested repository as a link and leave out its files. */
export function flattenRepositories({ git, attic }: Checkout, folders: string[]): Incident[] {
  if (folders.length === 0) return [];
  const gitDirs = folders.map((folder) => ({ source: join(git.root, folder, '.git'), name: `${folder}.git` }));
  return [{ kind: 'nested-repository', paths: folders, savedAt: attic.saveFiles('nested', gitDirs, 'move') }];
}

function describeSetAside(ref: string, paths: string[]): string {
  const pathspec = paths.length > MAX_PATHS_IN_COMMAND ? '.' : paths.map(shellQuote).join(' ');
  return (
    `Unfinished changes, the interrupted step's or yours, were set aside: ${listed(paths, MAX_PATHS_IN_COMMAND)}. ` +
    `To bring them back, run in the repository's root: git restore --source=${ref} -- ${pathspec}`
  );
}
