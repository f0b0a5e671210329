import type { BuildState } from '../build/state.ts';
import { writeBody } from '../land/body.ts';
import { replay } from '../land/rebase.ts';
import { changeSubject, fixSubject } from '../land/subject.ts';
import type { Message } from '../runs/landing.ts';
import { runInRepository } from '../runs/lifecycle.ts';
import { logByRound, REVIEWS_FOLDER } from '../runs/review-log.ts';
import type { Invocation } from '../runs/run.ts';
import type { Settings } from '../runs/settings.ts';
import type { Task } from '../runs/task.ts';
import { EXIT, Stop, UsageError } from '../system/errors.ts';
import { type BugData, openBug, prepareBugRun, singlePhaseView } from './bugs/bug.ts';
import { buildFix } from './bugs/build-fix.ts';
import { CHANGE } from './do.ts';

/** One task on a pull request: a failing check, a review comment or a merge. */
export interface FollowUp {
  pullRequest: string;
  branch: string;
  /** Written by us, so it is safe for the log and the commit. */
  title: string;
  /** What the builder is told, with all outside text fenced. */
  brief: string;
  /** The id of the review comment that it answers. */
  comment?: string;
  /** The commit to merge in. */
  merge?: string;
}

export type FollowUpData = BugData & { need: FollowUp };
export type FollowUpResult = { kind: 'committed' } | { kind: 'declined' | 'failed'; reason: string };

/** Makes a change as `do` does, or merges through the gates. Throws if the run is only paused. */
export async function runFollowUp(invocation: Invocation, need: FollowUp): Promise<FollowUpResult> {
  let outcome: FollowUpResult | undefined;
  let stop: Stop | undefined;
  await runInRepository<FollowUpData>(invocation, {
    kind: 'follow',
    makesCommits: true,
    view: () => singlePhaseView('change'),
    async open(stored) {
      const request = { text: need.brief, files: [], fresh: false, uncommitted: false };
      const opening = openBug<FollowUpData>('follow', request, stored, (data) => ({ ...data, need }));
      // Recording the branch keeps the run from checking it out.
      opening.record.branch = `refs/heads/${need.branch}`;
      return opening;
    },
    async drive(run) {
      const { session, settings } = run;
      try {
        await buildFix(await prepareBugRun(run), {
          brief: need.brief,
          reviewLog: logByRound(run, `${REVIEWS_FOLDER}/follow`),
          job: () => (need.merge ? MERGE : CHANGE),
          begin: need.merge ? (task) => beginMerge(task, need.merge as string) : undefined,
          message: (state) => messageOf(settings, need, state),
        });
        outcome = { kind: 'committed' };
      } catch (error) {
        const stage = session.data.build?.stage;
        if (session.signal.aborted || (stage?.kind !== 'blocked' && stage?.kind !== 'gave-up')) throw error;
        // The question is posted on the pull request, and is answered there.
        session.record.openQuestions = [];
        outcome = { kind: stage.kind === 'blocked' ? 'declined' : 'failed', reason: session.mask(stage.reason) };
      }
      const message = outcome.kind === 'committed' ? `Done: ${need.title}.` : `Nothing was changed. ${outcome.reason}`;
      return { state: 'complete', exitCode: EXIT.done, message };
    },
    summarize(_, { exitCode, message, remedy = '' }) {
      stop = new Stop(exitCode, message, remedy);
      return undefined;
    },
  });
  if (outcome) return outcome;
  throw stop;
}

const MERGE = {
  ...CHANGE,
  label: 'The merge',
  kind: 'repair',
  isReplay: true,
  prompts: { merge: 'merge-base' },
} as const;

async function beginMerge(task: Task, other: string): Promise<void> {
  const { branch } = task.run;
  const { git } = branch;
  const tip = await branch.tip();
  const fork = await git.textIfOk(['merge-base', `${tip}`, other]);
  if (!fork) {
    throw new UsageError(
      `The branch has no commit in common with ${other.slice(0, 7)} in this clone.`,
      'Run `git fetch --unshallow`. With actions/checkout, set fetch-depth: 0.',
    );
  }
  const change = { from: await git.treeOf(fork), to: await git.treeOf(other) };
  await task.save(await replay(git, [change], tip, { hasSetup: Boolean(task.options.commands.settings.setup) }));
}

function messageOf(settings: Settings, need: FollowUp, { subject, summary }: BuildState): Message {
  const { title, pullRequest, comment, merge } = need;
  return {
    subject: merge ? fixSubject(settings, title, 'chore') : changeSubject(settings, subject, title, 'fix'),
    body: writeBody(summary, `For ${pullRequest}, to ${title}.`),
    more: [
      ['Ralph-Follows', pullRequest],
      ['Ralph-Answers', comment ?? ''],
      ['Ralph-Merges', merge ?? ''],
    ],
    secondParent: merge,
  };
}
