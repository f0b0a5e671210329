import { join } from 'node:path';
import pLimit from 'p-limit';
import { pause } from '../system/clock.ts';
import { exists, statOf } from '../system/entries.ts';
import { messageOf } from '../system/errors.ts';
import { type Git, nulTerminated } from '../system/git/git.ts';
import { readHead } from '../system/git/head.ts';
import { LOCK_POLL_MS, LOCK_POLLS } from '../system/git/index-lock.ts';
import { captureFiles } from '../system/git/trees.ts';
import { parentFolders } from '../system/paths.ts';

const FAST_FORWARD = ['--ff-only', '--quiet', '--no-overwrite-ignore', '--no-autostash', '--no-verify-signatures'];

export type Advance =
  | { kind: 'landed'; commit: string }
  /** The branch has moved since the work was judged. */
  | { kind: 'outdated' }
  | { kind: 'user-files'; paths: string[] }
  | { kind: 'refused'; what: 'git'; output: string };

/** The branch on which a run began. Commits land on it one at a time, while the user goes on working. */
export class Branch {
  readonly queue = pLimit(1);

  /** `git` is the checkout's. `name` is null where the run began on a detached HEAD. */
  constructor(
    readonly git: Git,
    readonly name: string | null,
  ) {}

  async tip(): Promise<string | null> {
    return (await this.git.resolve(this.name ?? 'HEAD')) ?? null;
  }

  async isCheckedOut(): Promise<boolean> {
    return (await readHead(this.git)).branch === this.name;
  }

  /** Fast-forwards from `parent` to `commit`, and never overwrites a change of the user's. */
  async advance(parent: string | null, commit: string): Promise<Advance> {
    const { git, name } = this;
    for (let tries = 0; ; tries++) {
      const head = await readHead(git);
      const isCheckedOut = head.branch === name;
      if (!isCheckedOut && !name) {
        const output = 'The run began on a detached HEAD, and the checkout is now on a branch.';
        return { kind: 'refused', what: 'git', output };
      }
      if ((isCheckedOut ? head.commit : await this.tip()) !== parent) return { kind: 'outdated' };
      const paths = isCheckedOut ? await this.findDeleted(parent, commit) : [];
      if (paths.length > 0) return { kind: 'user-files', paths };
      // Unlike update-ref, fetch refuses a branch that is being rebased, or that another worktree has checked out.
      const fetch = ['fetch', '--quiet', '--no-write-fetch-head', '--no-recurse-submodules', '.', `${commit}:${name}`];
      try {
        await git.text(isCheckedOut ? ['merge', ...FAST_FORWARD, commit] : fetch, { outlivesUs: true });
        return { kind: 'landed', commit };
      } catch (error) {
        const changed = isCheckedOut ? await this.findChanged(parent, commit) : [];
        if (changed.length > 0) return { kind: 'user-files', paths: changed };
        if (tries === LOCK_POLLS) return { kind: 'refused', what: 'git', output: messageOf(error) };
        await pause(LOCK_POLL_MS);
      }
    }
  }

  /** git would quietly bring back a file that the user has deleted. */
  private async findDeleted(parent: string | null, commit: string): Promise<string[]> {
    const { git } = this;
    const changes = await git.changes(await git.treeOf(parent), await git.treeOf(commit));
    const missing = changes.filter(({ path, before, after }) => before && after && !exists(join(git.root, path)));
    if (missing.length === 0) return [];
    const deleted = new Set(await git.fields(['ls-files', '--deleted', '-z']));
    return missing.map(({ path }) => path).filter((path) => deleted.has(path));
  }

  /** Goes by the files' contents, since `git status` leaves out ignored and skip-worktree files. */
  private async findChanged(parent: string | null, commit: string): Promise<string[]> {
    const { git } = this;
    const before = await git.treeOf(parent);
    const after = await git.treeOf(commit);
    const paths = await git.changedPaths(before, after);
    const touched = [...new Set([...paths, ...paths.flatMap(parentFolders)])];
    const files = touched.filter((path) => statOf(join(git.root, path))?.isDirectory() === false);
    const now = await captureFiles(git, before, files);
    const staged = await git.fields(['diff-index', '--cached', '--name-only', '-z', before]);
    const edited = await git.changedPaths(before, now);
    const unlikeCommit = new Set(await git.changedPaths(now, after));
    // An interrupted merge may have written files without staging them. git accepts them once they are staged.
    const halfLanded = edited.filter((path) => !unlikeCommit.has(path) && !staged.includes(path));
    if (halfLanded.length > 0) {
      await git.textIfOk(['update-index', '--add', '-z', '--stdin'], { input: nulTerminated(halfLanded) });
    }
    // git takes a skip-worktree or assume-unchanged file for edited as long as its time differs from the index.
    const marked = (await git.fields(['ls-files', '-v', '-z'])).filter((entry) => !entry.startsWith('H'));
    const unedited = marked
      .map((entry) => entry.slice(2))
      .filter((path) => files.includes(path) && !edited.includes(path));
    const refresh = ['checkout-index', '--force', '--index', '--ignore-skip-worktree-bits', '-z', '--stdin'];
    if (unedited.length > 0) await git.textIfOk(refresh, { input: nulTerminated(unedited) });
    return [...new Set([...edited, ...staged])].filter((path) => touched.includes(path) && unlikeCommit.has(path));
  }
}
