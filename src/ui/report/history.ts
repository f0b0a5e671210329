import { readLog } from '../../land/history.ts';
import { readTrailers } from '../../land/trailers.ts';
import type { Git } from '../../system/git/git.ts';
import { currentBranch } from '../../system/git/repository.ts';
import type { Commit, Work } from './model.ts';

const MAX_COMMITS = 5000;

interface History {
  branch: string | null;
  /** From the run's first commit to the branch's tip, oldest first: what a merge would bring. */
  commits: Commit[];
}

/** Reads what has landed from git, since the branch may have been rebased, extended or reset after the run. */
export async function readHistory(git: Git, runId: string, work: Pick<Work, 'branch' | 'commits'>): Promise<History> {
  const ref = work.branch && (await git.resolve(work.branch)) ? work.branch : await currentBranch(git);
  const branch = ref?.replace(/^refs\/heads\//, '') ?? null;
  const [first] = work.commits;
  if (!first) return { branch, commits: [] };

  const base = await git.resolve(`${first.commit}^`);
  const made = new Set(work.commits.map(({ commit }) => commit));
  const commits = (await readCommits(git, [ref ?? 'HEAD', ...(base ? [`^${base}`] : [])], { runId })).map((commit) =>
    made.has(commit.commit) ? { ...commit, origin: 'run' as const } : commit,
  );
  const start = commits.findIndex(({ origin }) => origin !== 'other');
  return { branch, commits: start === -1 ? [] : commits.slice(start) };
}

/**
 * The commits of a branch that are not on the default branch, local or remote. Undefined if there is no default branch.
 */
export async function readUnmerged(git: Git, ref: string): Promise<Commit[] | undefined> {
  const heads = await git.text(['for-each-ref', '--format=%(symref)', 'refs/remotes/*/HEAD']);
  const defaults = [...heads.matchAll(/refs\/remotes\/[^/]+\/(.+)/g)].map(([, name]) => name);
  const names = defaults.length > 0 ? defaults : ['main', 'master'];
  const patterns = names.flatMap((name) => [`refs/heads/${name}`, `refs/remotes/*/${name}`]);
  const bases = (await git.text(['for-each-ref', '--format=%(refname)', ...patterns]))
    .split('\n')
    .filter((base) => base && base !== ref);
  return bases.length > 0 ? readCommits(git, [ref, '--not', ...bases]) : undefined;
}

/** Oldest first. Only the trailers of the run `runId` are taken as evidence. */
export async function readCommits(git: Git, range: string[], { runId = '', stats = true } = {}): Promise<Commit[]> {
  const options = ['--no-renames', '--reverse', ...(stats ? ['--numstat'] : []), `--max-count=${MAX_COMMITS}`];
  return (await readLog(git, [...options, ...range])).map(({ commit, message, details }) => {
    const trailers = readTrailers(message);
    const runs = trailers.get('Ralph-Run') ?? [];
    const claimsRun = runs.includes(runId);
    return {
      commit,
      subject: message.split('\n')[0] ?? '',
      runs,
      sections: (claimsRun && trailers.get('Ralph-Section')) || [],
      tests: (claimsRun && trailers.get('Ralph-Red-Green')) || [],
      ...readNumstat(details),
      origin: claimsRun ? 'rewritten' : 'other',
    };
  });
}

function readNumstat(text: string): Pick<Commit, 'files' | 'added' | 'removed'> {
  const rows = [...text.matchAll(/^(\d+|-)\t(\d+|-)\t(.+)$/gm)];
  const sum = (column: number) => rows.reduce((total, row) => total + (Number(row[column]) || 0), 0);
  return { files: rows.map((row) => row[3] ?? ''), added: sum(1), removed: sum(2) };
}
