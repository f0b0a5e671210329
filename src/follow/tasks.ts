import type { GitHub } from '../github/api.ts';
import { type Check, readFailure } from '../github/checks.ts';
import type { Thread } from '../github/threads.ts';
import type { FollowUp } from '../phases/follow-up.ts';
import { fenced, fillDocument } from '../system/markdown.ts';
import { fileAndLine, oneLine } from '../system/text.ts';

/** Something to do on a pull request. It is tried once for each `key`. */
export interface Task {
  key: string;
  title: string;
  thread?: Thread;
  describe(): Promise<Omit<FollowUp, 'pullRequest' | 'branch' | 'title'>>;
}

export function mergeTask(name: string, commit: string): Task {
  const brief = `Merge ${name}, at ${commit}, into this branch.`;
  return { key: commit, title: `merge ${name}`, describe: async () => ({ brief, merge: commit }) };
}

export function checkTask(github: GitHub, head: string, check: Check): Task {
  const name = oneLine(check.name, 60);
  return {
    key: `${head} ${check.name}`,
    title: `make the check ${name} pass`,
    async describe() {
      const output = fenced(`${check.name}\n\n${await readFailure(github, check)}`);
      return { brief: fillDocument('failing-check', { output }) };
    },
  };
}

export function commentTask(thread: Thread): Task {
  const { file, line, comments, last } = thread;
  const place = fileAndLine({ file, line });
  const brief = fillDocument('review-comment', {
    code: fenced(`${place}\n${last.diffHunk}`, 'diff'),
    comments: comments.map(({ author, body }) => fenced(`${author?.login ?? 'ghost'} wrote:\n${body}`)).join('\n\n'),
  });
  return {
    key: last.id,
    title: `answer a review comment on ${oneLine(place, 80)}`,
    thread,
    describe: async () => ({ brief, comment: last.id }),
  };
}
