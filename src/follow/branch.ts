import { PUSH_DEADLINE_MS, runRemote } from '../github/gh.ts';
import type { Pull } from '../github/pull.ts';
import { findRemote, remoteOf } from '../github/remotes.ts';
import { Branch } from '../land/branch.ts';
import { isAncestor, readLog } from '../land/history.ts';
import { readTrailers } from '../land/trailers.ts';
import type { Series } from '../runs/series.ts';
import { NeedsPerson, UsageError } from '../system/errors.ts';
import { Git } from '../system/git/git.ts';
import { describeOutput } from '../system/process.ts';
import { listed } from '../system/text.ts';
import { createMaskAt } from '../workspace/local-secrets.ts';

const AGAIN = 'Then run `angry-ralph resume`. The commits are safe.';

/** Where a pull request's branches stand on the remote. */
interface Tips {
  head: string;
  base: string;
  /** Somebody has pushed while commits of ours were waiting here. */
  hasDiverged: boolean;
}

/** Brings the local branch and the pull request's together: by a fast-forward, or by a push of our commits. Never by force. */
export async function syncBranch(series: Series, pull: Pull): Promise<Tips> {
  const git = new Git(series.location.root);
  const { ref: name, repo } = pull.head;
  const ref = `refs/heads/${name}`;
  const remote = repo && (await findRemote(git, repo.full_name));
  if (!remote) {
    throw new UsageError(
      `The branch of #${pull.number} is in ${repo?.full_name ?? 'a deleted repository'}, which is no remote here.`,
      `If you may push there, add it: git remote add fork ${repo?.clone_url ?? '<url>'}`,
    );
  }
  const baseRemote = await findRemote(git, pull.base.repo?.full_name ?? '');
  const base = await fetchBranch(series, baseRemote, pull.base);
  const head = await fetchBranch(series, remote, pull.head);
  const local = await git.resolve(ref);
  const tips = { head, base, hasDiverged: false };
  if (local === head) return tips;
  if (!local) {
    await git.text(['update-ref', ref, head, '']);
    await git.text(['config', `branch.${name}.remote`, remote]);
    await git.text(['config', `branch.${name}.merge`, ref]);
    return tips;
  }
  // Such as your `main`, where the pull request comes from the `main` of a fork.
  if ((await remoteOf(git, name)) !== remote) {
    throw new UsageError(
      `Your branch ${name} is not pushed to ${remote}, so it may not be the one of #${pull.number}.`,
      `Rename it, or if it is, run \`git config branch.${name}.pushRemote ${remote}\`.`,
    );
  }
  if (await isAncestor(git, local, head)) {
    const moved = await new Branch(git, ref).advance(local, head);
    if (moved.kind === 'landed') return tips;
    if (moved.kind === 'outdated') return syncBranch(series, pull);
    const why = moved.kind === 'user-files' ? `Commit or stash ${listed(moved.paths)}.` : moved.output;
    throw new NeedsPerson(`${name} cannot be brought up to date with ${remote}. ${why}`, AGAIN);
  }

  const unpushed = await readLog(git, ['--first-parent', local, `^${head}`]);
  const foreign = unpushed.filter(
    ({ message }) => !readTrailers(message).get('Ralph-Follows')?.includes(pull.html_url),
  );
  if (foreign.length > 0) {
    throw new NeedsPerson(
      `${name} has commits that #${pull.number} lacks: ${listed(foreign.map(({ commit }) => commit.slice(0, 7)))}.`,
      `Push them, or move them to another branch. ${AGAIN}`,
    );
  }
  if (!(await isAncestor(git, head, local))) return { ...tips, hasDiverged: true };
  const push = await transfer(series, 'push', remote, `${local}:${ref}`);
  if (push.exitCode === 0) {
    series.say(`Pushed ${local.slice(0, 7)} to ${name}.`);
    return { ...tips, head: local };
  }
  if ((await fetchBranch(series, remote, pull.head)) !== head) return syncBranch(series, pull);
  const mask = await createMaskAt(series.location);
  throw new NeedsPerson(`git could not push ${name} to ${remote}. ${mask(describeOutput(push))}`, `Fix that. ${AGAIN}`);
}

async function fetchBranch(series: Series, remote: string | undefined, { ref, repo }: Pull['head']): Promise<string> {
  const target = remote ? `refs/remotes/${remote}/${ref}` : `refs/angry-ralph/base/${ref}`;
  const flags = ['--quiet', '--no-tags', '--no-write-fetch-head', '--no-recurse-submodules'];
  const source = remote ?? repo?.clone_url ?? '';
  const fetch = await transfer(series, 'fetch', ...flags, '--', source, `+refs/heads/${ref}:${target}`);
  const commit = fetch.exitCode === 0 && (await new Git(series.location.root).resolve(target));
  if (commit) return commit;
  throw new NeedsPerson(`git could not fetch ${ref} from ${source}. ${describeOutput(fetch)}`, `Fix that. ${AGAIN}`);
}

function transfer({ location, signal }: Series, ...args: string[]) {
  return runRemote({ cwd: location.root, signal, deadlineMs: PUSH_DEADLINE_MS }, 'git', ...args);
}
