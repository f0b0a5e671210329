import type { Git } from '../system/git/git.ts';
import { readTrailers } from './trailers.ts';

const MAX_COMMITS = 5000;

interface Logged {
  commit: string;
  message: string;
  details: string;
}

type WithChanges = Logged & { changes: ReturnType<typeof parseChanges> };

/** The run's commits that `tip` holds, newest first. `since` leaves out a commit and its ancestors. */
export async function findRunCommits(git: Git, runId: string, tip: string | null, since: string | null = null) {
  if (!tip) return [];
  const filter = ['--fixed-strings', `--grep=Ralph-Run: ${runId}`];
  return (await readLog(git, [...filter, tip, ...(since ? [`^${since}`] : [])])).flatMap(({ commit, message }) => {
    const trailers = readTrailers(message);
    if (!trailers.get('Ralph-Run')?.includes(runId)) return [];
    const sections: (string | undefined)[] = trailers.get('Ralph-Section') ?? [undefined];
    return sections.map((section) => ({ commit, subject: message.split('\n')[0] ?? '', section }));
  });
}

/** Like `findRunCommits`, with the commit that reverted each one, unless that revert was itself reverted. */
export async function traceRunCommits(git: Git, runId: string, tip: string | null) {
  const commits = await findRunCommits(git, runId, tip);
  const oldest = commits.at(-1);
  const range = [`--max-count=${MAX_COMMITS}`, '--raw', '--no-abbrev', '--no-renames', `${tip}`];
  const logged = oldest ? await readLog(git, [...range, '--not', `${oldest.commit}^@`]) : [];
  const log = logged.map((entry) => ({ ...entry, changes: parseChanges(entry.details) }));
  const own = new Set(commits.map(({ commit }) => commit));
  const revertedBy = new Map<string, string>();
  for (const [index, later] of log.entries()) {
    // What a run's own later section takes away is part of its plan.
    if (revertedBy.has(later.commit) || own.has(later.commit)) continue;
    const older = log.slice(index + 1).filter(({ commit }) => !revertedBy.has(commit));
    for (const { commit } of older.filter(isRevertedBy(later))) revertedBy.set(commit, later.commit);
  }
  return commits.map((found) => ({ ...found, revertedBy: revertedBy.get(found.commit) }));
}

/** Recognises a revert by git's message, by our trailer (which survives a rebase), or by an exactly inverse diff. */
function isRevertedBy({ message, changes }: WithChanges): (commit: WithChanges) => boolean {
  const named = [...message.matchAll(/^This reverts commit (\w{7,})/gm)].map(([, id = '']) => id);
  const undone = readTrailers(message).get('Ralph-Undoes') ?? [];
  const inverse = new Set(changes.map(({ path, before, after }) => `${path} ${after} ${before}`));
  return (older) =>
    named.some((id) => older.commit.startsWith(id)) ||
    (undone.length > 0 && undone.includes(labelOf(older.message))) ||
    (older.changes.length > 0 &&
      older.changes.every(({ path, before, after }) => inverse.has(`${path} ${before} ${after}`)));
}

function labelOf(message: string): string {
  const trailers = readTrailers(message);
  return `${trailers.get('Ralph-Run')} ${trailers.get('Ralph-Section')}`;
}

/** `details` is what options such as `--raw` and `--numstat` print after the message. */
export async function readLog(git: Git, args: string[]): Promise<Logged[]> {
  const format = ['--no-show-signature', '--no-color', '--topo-order', '--format=%x00%H%n%B%x00'];
  const log = (await git.textIfOk(['log', ...format, ...args, '--'])) ?? '';
  return [...log.matchAll(/\0(\w+)\n([^\0]*)\0([^\0]*)/g)].map(([, commit = '', message = '', details = '']) => ({
    commit,
    message,
    details,
  }));
}

/** Parses the output of `--raw`. `before` and `after` are blob ids. */
function parseChanges(raw: string) {
  return [...raw.matchAll(/^:\d+ \d+ (\w+) (\w+) \w+\t(.*)$/gm)].map(([, before, after, path]) => ({
    path,
    before,
    after,
  }));
}

/** The empty tree for a root commit. */
export async function parentTreeOf(git: Git, commit: string): Promise<string> {
  return git.treeOf((await git.resolve(`${commit}^`)) ?? null);
}

export async function isAncestor(git: Git, commit: string, of: string): Promise<boolean> {
  return (await git.textIfOk(['merge-base', '--is-ancestor', commit, of])) !== undefined;
}
