import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { exists, statOf } from '../entries.ts';
import { indexLockOf } from '../git/index-lock.ts';
import { operationFiles } from '../git/repository.ts';
import { readGitStatus } from '../git/status.ts';
import { captureFiles, revertPaths } from '../git/trees.ts';
import { listed, shellQuote } from '../text.ts';
import type { Checkout } from './checkout.ts';
import { putBackHead, readHead, rightfulHead } from './head.ts';
import { describeIncident, describeSetAside, type Incident } from './incident.ts';

const UNFINISHED = "Unfinished changes, the interrupted step's or yours,";

/**
 * Brings the working folder of a run that was killed back to HEAD plus the user's work, and says what that took.
 * `quietSince` is when the last of that run's processes ended, where known: any later change is the user's.
 */
export async function recover(checkout: Checkout, quietSince: number | undefined): Promise<string[]> {
  const { git, belongings, head: recordedHead, tree: recordedTree } = checkout;
  const wasWriting = checkout.isWriting;
  const isLater = (path: string) => quietSince !== undefined && changedAt(path) > quietSince;
  const isUsers = (path: string) => !wasWriting || isLater(path);

  // A git that was killed with the step has left its lock behind.
  const lock = indexLockOf(checkout.gitDir);
  if (wasWriting && quietSince !== undefined && exists(lock) && !isLater(lock)) rmSync(lock, { force: true });

  const incidents = await putBackHead(git, checkout.gitDir, checkout.attic, await rightfulHead(git, recordedHead));
  const rightful = await readHead(git);
  const messages: string[] = [];
  if (wasWriting) {
    incidents.push(...(await belongings.putBackSettings((path) => !isLater(path))));
    if (quietSince !== undefined) {
      messages.push(...(await saveEditsToUserFiles(checkout, (path) => !isLater(path))));
      incidents.push(...belongings.putBackFiles((path) => !isLater(path)));
    }
    if (rightful.commit === recordedHead.commit && !isLater(belongings.indexFile)) belongings.putBackIndex();
  }
  if (checkout.activity !== 'none') messages.push(...spareDoubtfulFiles(checkout, (path) => !isLater(path)));

  const recordedWork = await git.changes(await git.treeOf(recordedHead.commit), recordedTree);
  await checkout.standOn(rightful);
  const { tree, nestedRepositories, ignored } = await checkout.capture();
  const stepsOwn = (paths: string[]) => paths.filter((path) => !isUsers(join(git.root, path)));
  incidents.push(...flattenRepositories(checkout, stepsOwn(nestedRepositories)));
  incidents.push(...checkout.moveIgnoredAside(stepsOwn(ignored)));
  const found = nestedRepositories.length > 0 ? (await checkout.capture()).tree : tree;
  const isOurs = new Set(recordedWork.map(({ path }) => path));
  const kept = (path: string) => !isOurs.has(path) && isUsers(join(git.root, path));
  const setAside = await revertPaths(git, checkout.headTree, found, kept);

  if (setAside !== checkout.headTree) {
    const ref = await checkout.attic.saveTree('interrupted', found, rightful.commit);
    const unrecorded = new Set((await git.changes(recordedTree, setAside)).map(({ path }) => path));
    const paths = (await git.changes(checkout.headTree, setAside)).map(({ path }) => path);
    const doubtful = paths.filter((path) => unrecorded.has(path));
    if (doubtful.length > 0) messages.push(describeSetAside(UNFINISHED, ref, doubtful));
  }
  await checkout.snapshots.checkOut(setAside, { keepFiles: true });
  await checkout.snapshots.checkOut(checkout.headTree);
  const { staged } = await readGitStatus(git);
  await checkout.resetUserIndex(staged.filter((path) => !checkout.user.covers(path) && !kept(path)));
  return [...incidents.map((incident) => describeIncident('The interrupted step', incident)), ...messages];
}

/** An edit made while the agents were being ended may be the user's. Ignored files stay out of git's objects. */
async function saveEditsToUserFiles(checkout: Checkout, choose: (path: string) => boolean): Promise<string[]> {
  const { git, head, user } = checkout;
  const paths = checkout.belongings.edited(choose).filter((path) => user.has(path));
  if (paths.length === 0) return [];
  const tree = await captureFiles(git, await git.treeOf(head.commit), paths);
  return [describeSetAside(UNFINISHED, await checkout.attic.saveTree('interrupted', tree, head.commit), paths)];
}

/** Where a change to the user's files cannot be pinned on the step: deleted ones come back, and edited ones stay. */
export function spareDoubtfulFiles({ belongings }: Checkout, isDoubtful = (_path: string) => true): string[] {
  const incidents = belongings.putBackFiles((path) => !exists(path));
  const messages = incidents.map((incident) => describeIncident('The interrupted step', incident));
  const edited = belongings.keepEarlierVersions(isDoubtful);
  if (!edited) return messages;
  const { paths, savedAt } = edited;
  return [
    ...messages,
    `Changed by you or by the interrupted step: ${listed(paths)}. ` +
      `To get the earlier versions back, run in the repository's root: cp -R ${shellQuote(`${savedAt}/.`)} .`,
  ];
}

/** Whether a merge or the like, if one is in progress, was begun by a step that was then killed. */
export function isDeadStepsOperation({ activity, gitDir }: Checkout, quietSince: number | undefined): boolean {
  if (activity !== 'writing' || quietSince === undefined) return false;
  return operationFiles(gitDir).every((file) => changedAt(file) <= quietSince);
}

/** git would record a nested repository as a link and leave out its files. */
export function flattenRepositories({ git, attic }: Checkout, folders: string[]): Incident[] {
  if (folders.length === 0) return [];
  const gitDirs = folders.map((folder) => ({ source: join(git.root, folder, '.git'), name: `${folder}.git` }));
  return [{ kind: 'nested-repository', paths: folders, savedAt: attic.saveFiles('nested', gitDirs, 'move') }];
}

function changedAt(path: string): number {
  return statOf(path)?.ctimeMs ?? 0;
}
