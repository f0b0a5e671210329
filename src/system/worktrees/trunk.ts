import { join } from 'node:path';
import { pause } from '../clock.ts';
import { exists } from '../entries.ts';
import { NeedsPerson } from '../errors.ts';
import type { Git } from '../git/git.ts';
import { LOCK_POLL_MS, LOCK_POLLS } from '../git/index-lock.ts';
import { readGitStatus } from '../git/status.ts';
import { Limiter } from '../limiter.ts';
import { readHead } from '../workspace/head.ts';
import { UserFileInTheWay } from '../workspace/incident.ts';
import { PathSet } from '../workspace/path-set.ts';

const FAST_FORWARD = ['--ff-only', '--quiet', '--no-overwrite-ignore', '--no-autostash', '--no-verify-signatures'];

/** The user's branch, on which worktrees land their commits one at a time while the user goes on working. */
export class Trunk {
  readonly queue = new Limiter();

  /** `git` is the checkout's. `branch` is null where the run began on a detached HEAD. */
  constructor(
    private readonly git: Git,
    readonly branch: string | null,
  ) {}

  async tip(): Promise<string | null> {
    return (await this.git.resolve(this.branch ?? 'HEAD')) ?? null;
  }

  /** Fast-forwards from `parent` to `commit`. False where the tip is no longer `parent`. */
  async advance(parent: string | null, commit: string, paths: readonly string[]): Promise<boolean> {
    for (let polls = 0; ; polls++) {
      const head = await readHead(this.git);
      const isCheckedOut = head.branch === this.branch;
      if ((isCheckedOut ? head.commit : await this.tip()) !== parent) return false;
      if (isCheckedOut) await this.refuseDeleted(paths);
      try {
        await this.git.text(isCheckedOut ? ['merge', ...FAST_FORWARD, commit] : this.moveElsewhere(commit));
        return true;
      } catch (error) {
        if (isCheckedOut) await this.refuseChanged(paths);
        if (polls === LOCK_POLLS) throw error;
        await pause(LOCK_POLL_MS);
      }
    }
  }

  /** Unlike update-ref, fetch refuses a branch that another worktree has checked out. */
  private moveElsewhere(commit: string): string[] {
    if (this.branch)
      return ['fetch', '--quiet', '--no-write-fetch-head', '--no-recurse-submodules', '.', `${commit}:${this.branch}`];
    throw new NeedsPerson(
      'The run began on a detached HEAD, and the checkout has since moved to a branch.',
      'Check out the commit on which it should go on, then run `angry-ralph resume`.',
    );
  }

  /** git would quietly bring back a file that the user has deleted. */
  private async refuseDeleted(paths: readonly string[]): Promise<void> {
    if (paths.some((path) => !exists(join(this.git.root, path)))) {
      const wanted = new Set(paths);
      const deleted = await this.git.fields(['ls-files', '--deleted', '-z', '--', ...paths.slice(0, 1000)]);
      if (deleted.length > 0) throw new UserFileInTheWay(deleted.filter((path) => wanted.has(path)));
    }
  }

  private async refuseChanged(paths: readonly string[]): Promise<void> {
    const theirs = new PathSet(Object.values(await readGitStatus(this.git)).flat());
    const inTheWay = paths.filter((path) => theirs.covers(path));
    if (inTheWay.length > 0) throw new UserFileInTheWay(inTheWay);
  }
}
