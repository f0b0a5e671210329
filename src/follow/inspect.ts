import type { GitHub } from '../github/api.ts';
import { type Check, listChecks } from '../github/checks.ts';
import type { Pull } from '../github/pull.ts';
import { listThreads, replyTo } from '../github/threads.ts';
import { isAncestor, readLog } from '../land/history.ts';
import { readTrailers } from '../land/trailers.ts';
import type { Series } from '../runs/series.ts';
import { Git } from '../system/git/git.ts';
import { asText } from '../ui/report/markdown.ts';
import { syncBranch } from './branch.ts';
import { checkTask, commentTask, mergeTask, type Task } from './tasks.ts';

export interface PullStatus {
  head: string;
  checks: Check[];
  /** The merge of a base that has moved. */
  update?: Task;
  tasks: Task[];
  /** The addresses of comments that do not count. */
  ignored: string[];
}

/**
 * Pushes what is ready, answers the comments whose commits are pushed, and says what is left. All of that is read from git
 * and GitHub, so a kill at any point loses nothing and repeats nothing.
 */
export async function inspectPull(series: Series, github: GitHub, pull: Pull): Promise<PullStatus> {
  const git = new Git(series.location.root);
  const { head, base, hasDiverged } = await syncBranch(series, pull);
  if (hasDiverged) return { head, checks: [], tasks: [mergeTask(`the pushed ${pull.head.ref}`, head)], ignored: [] };

  const { open, ignored } = await listThreads(github, pull.number);
  const pushed = await readLog(git, [head, `^${base}`]);
  const comments: Task[] = [];
  for (const thread of open) {
    const answer = pushed.find(({ message }) => readTrailers(message).get('Ralph-Answers')?.includes(thread.last.id));
    if (answer) {
      await replyTo(github, thread, `Done in ${answer.commit}: ${asText(answer.message.split('\n')[0] ?? '')}`);
      series.say(`Answered ${thread.last.url} with ${answer.commit.slice(0, 7)}.`);
    } else comments.push(commentTask(thread));
  }
  const checks = await listChecks(github, head);
  const failing = checks.filter(({ state }) => state === 'failed').map((check) => checkTask(github, head, check));
  const update = (await isAncestor(git, base, head)) ? undefined : mergeTask(pull.base.ref, base);
  return { head, checks, update, tasks: [...failing, ...comments], ignored };
}
