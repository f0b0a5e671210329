import { writeBody } from '../../land/body.ts';
import { parentTreeOf } from '../../land/history.ts';
import { replay } from '../../land/rebase.ts';
import { fixSubject } from '../../land/subject.ts';
import { newReview } from '../../reviewers/loop.ts';
import type { Message } from '../../runs/landing.ts';
import { runInRepository } from '../../runs/lifecycle.ts';
import { logByRound, REVIEWS_FOLDER } from '../../runs/review-log.ts';
import type { Invocation, RunOf } from '../../runs/run.ts';
import type { Task } from '../../runs/task.ts';
import { EXIT, UsageError } from '../../system/errors.ts';
import { bullets } from '../../system/markdown.ts';
import { listed } from '../../system/text.ts';
import { type BugData, openBug, prepareBugRun, singlePhaseView } from '../bugs/bug.ts';
import { buildFix } from '../bugs/build-fix.ts';
import { CHANGE } from '../do.ts';
import { chooseCommits, type Undoing } from './choose.ts';

interface UndoRequest {
  section: string;
  withDependents: boolean;
}

type UndoData = BugData & { undoing: Undoing; hasConsent?: boolean };

/**
 * Reverts a section through the gates, with no call unless the revert conflicts or breaks something. The pipeline's record
 * is left alone, since it learns from git what has landed. Without a request, it resumes.
 */
export function runUndo(invocation: Invocation, request?: UndoRequest): Promise<number> {
  return runInRepository<UndoData>(invocation, {
    kind: 'undo',
    makesCommits: true,
    view: () => singlePhaseView('undo'),
    async open(stored) {
      const undoing = request && (await chooseCommits(invocation, request.section));
      const asked = undoing && { text: describe(undoing), files: [], fresh: false, uncommitted: false };
      const opening = openBug<UndoData>('undo', asked, stored, (data) => ({ ...data, undoing: undoing as Undoing }));
      opening.record.data.hasConsent ||= request?.withDependents;
      return opening;
    },
    async drive(run) {
      const { session } = run;
      const { data } = session;
      await getConsent(run);
      session.emit({ type: 'phase_started', phase: 'undo' });
      await buildFix(await prepareBugRun(run), {
        brief: data.text,
        reviewLog: logByRound(run, `${REVIEWS_FOLDER}/undo`),
        job: () => ({
          ...CHANGE,
          label: 'The undo',
          // A builder may remove later tests of the code that goes, as in any change.
          kind: data.build?.review ? 'change' : 'repair',
          isReplay: true,
          isUndo: true,
          prompts: { merge: 'undo' },
        }),
        begin: (task) => begin(task, data.undoing),
        message: ({ summary }) => messageOf(run, summary),
      });
      session.emit({ type: 'phase_finished', phase: 'undo' });
      return {
        state: 'complete',
        exitCode: EXIT.done,
        message: `Done: took out ${listed(sectionsOf(data.undoing), 20)}, and the gates passed.`,
        remedy: '`angry-ralph resume` builds that again. First change the spec or the plan, or take it out of them.',
      };
    },
    summarize: ({ session: { data } }) => data.landed && `${data.landed.commit.slice(0, 7)} ${data.landed.subject}`,
  });
}

async function getConsent({ session: { data }, questions }: RunOf<UndoData>): Promise<void> {
  const { section, dependents } = data.undoing;
  if (dependents.length === 0 || data.hasConsent) return;
  const fact = `These sections depend on ${section}: ${listed(dependents, 20)}.`;
  const choice = await questions.choose('dependents', {
    question: `${fact} Undo them too?`,
    options: { yes: 'Yes, undo them all', no: 'No, leave everything as it is' },
    auto: 'no',
  });
  if (choice === 'no') throw new UsageError(`${fact} Nothing was undone.`, 'Add --with-dependents to undo them too.');
  data.hasConsent = true;
}

async function begin(task: Task, { commits }: Undoing): Promise<void> {
  const { git } = task.run.branch;
  const changes = [];
  for (const { commit } of commits) {
    changes.push({ from: await git.treeOf(commit), to: await parentTreeOf(git, commit) });
  }
  const hasSetup = Boolean(task.options.commands.settings.setup);
  const state = await replay(git, changes, await task.run.branch.tip(), { hasSetup });
  // A `chore` subject tells the gates not to expect a failing test.
  await task.save({ ...state, subject: 'chore: revert' });
  if (state.stage.kind === 'check') await task.step();
  if (task.state.stage.kind === 'write') await task.save({ ...task.state, review: newReview() });
}

function sectionsOf({ section, dependents }: Undoing): string[] {
  return [section, ...dependents];
}

function describe(undoing: Undoing): string {
  const commits = bullets(undoing.commits.map(({ commit, subject }) => `${commit.slice(0, 7)} ${subject}`));
  return `Take out ${sectionsOf(undoing).join(', ')}, by reverting:\n${commits}`;
}

function messageOf({ session: { data }, settings }: RunOf<UndoData>, summary: string): Message {
  const { run, section, dependents, commits } = data.undoing;
  const also = dependents.length > 0 ? ` These depend on it, and go too: ${dependents.join(', ')}.` : '';
  const reverted = [...new Set(commits.map(({ commit }) => `This reverts commit ${commit}.`))].join('\n');
  return {
    subject: fixSubject(settings, `take out ${section}`, 'revert'),
    body: `${writeBody(`Taken out with \`angry-ralph undo\`.${also}`, summary)}\n\n${reverted}`,
    more: sectionsOf(data.undoing).map((id) => ['Ralph-Undoes', `${run} ${id}`]),
  };
}
