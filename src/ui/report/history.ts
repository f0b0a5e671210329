import { readTrailers } from '../../land/message.ts';
import type { Git } from '../../system/git/git.ts';
import { currentBranch } from '../../system/git/repository.ts';
import type { Commit, Work } from './model.ts';

const MAX_COMMITS = 5000;

interface History {
  branch: string | null;
  /** From the run's first commit to the branch's tip, oldest first: what a merge would bring. */
  commits: Commit[];
}

/** Git has the last word on what has landed: the branch may have been rebased, added to or reset since. */
export async function readHistory(git: Git, runId: string, work: Pick<Work, 'branch' | 'commits'>): Promise<History> {
  const ref = work.branch && (await git.resolve(work.branch)) ? work.branch : await currentBranch(git);
  const branch = ref?.replace(/^refs\/heads\//, '') ?? null;
  const [first] = work.commits;
  if (!first) return { branch, commits: [] };

  const base = await git.resolve(`${first.commit}^`);
  const format = ['--format=%x00%H%n%B%x00', '--numstat', '--no-renames', '--no-show-signature', '--topo-order'];
  const range = [`--max-count=${MAX_COMMITS}`, ref ?? 'HEAD', ...(base ? [`^${base}`] : [])];
  const log = (await git.textIfOk(['log', '--reverse', ...format, ...range, '--'])) ?? '';
  const made = new Set(work.commits.map(({ commit }) => commit));
  const commits = [...log.matchAll(/\0(\w+)\n([^\0]*)\0([^\0]*)/g)].map(([, commit = '', message = '', stats = '']) => {
    const trailers = readTrailers(message);
    const claimsRun = trailers.get('Ralph-Run')?.includes(runId);
    return {
      commit,
      subject: message.split('\n')[0] ?? '',
      sections: (claimsRun && trailers.get('Ralph-Section')) || [],
      tests: (claimsRun && trailers.get('Ralph-Red-Green')) || [],
      ...readNumstat(stats),
      origin: made.has(commit) ? 'run' : claimsRun ? 'rewritten' : 'other',
    } satisfies Commit;
  });
  const start = commits.findIndex(({ origin }) => origin !== 'other');
  return { branch, commits: start === -1 ? [] : commits.slice(start) };
}

function readNumstat(text: string): Pick<Commit, 'files' | 'added' | 'removed'> {
  const rows = [...text.matchAll(/^(\d+|-)\t(\d+|-)\t(.+)$/gm)];
  const sum = (column: number) => rows.reduce((total, row) => total + (Number(row[column]) || 0), 0);
  return { files: rows.map((row) => row[3] ?? ''), added: sum(1), removed: sum(2) };
}
