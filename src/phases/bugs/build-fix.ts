import { tryAgain } from '../../build/next.ts';
import { outcomeOf, renderOutcomes } from '../../build/outcome.ts';
import { type BuildState, checkStage, newBuild } from '../../build/state.ts';
import type { Job } from '../../build/types.ts';
import { testLabel } from '../../gates/results/test-names.ts';
import { writeBody } from '../../land/body.ts';
import { applyToCheckout } from '../../land/land.ts';
import { fixBody, fixSubject } from '../../land/subject.ts';
import { newReview } from '../../reviewers/loop.ts';
import type { ReviewLog } from '../../reviewers/round.ts';
import type { TestFile } from '../../reviewers/try-test-file.ts';
import { buildAndLand, type Message, rebaseOntoTip } from '../../runs/landing.ts';
import { type NotLanded, Task } from '../../runs/task.ts';
import { describeUsage } from '../../state/usage.ts';
import { NeedsPerson, Rejected, type Stop } from '../../system/errors.ts';
import { editTree } from '../../system/git/trees.ts';
import { bullets, type TemplateValues } from '../../system/markdown.ts';
import { formatDuration, listed } from '../../system/text.ts';
import { type BugRun, hintAtUncommitted, isFixed, moveToBuggyCode, renderBugContext } from './bug.ts';

interface FixRequest {
  brief: string;
  /** Tests already known to fail. They go through the red gates in place of a `red` call. */
  tests?: readonly TestFile[];
  /** Without it the fix is not reviewed. */
  reviewLog?: ReviewLog;
  /** Overrides for work other than a bug fix. */
  job?(): Partial<Job>;
  message?(state: BuildState): Partial<Message>;
  /** For work that does not start from the branch as it is. */
  begin?(task: Task): Promise<void>;
}

/** Takes one bug from a failing test to a commit, or with `--uncommitted`, to a change in the user's files. */
export async function buildFix(run: BugRun, request: FixRequest): Promise<void> {
  const { session, workspace, settings, commands, data } = run;
  if (isFixed(data)) return;
  const task = new Task(run, {
    workspace,
    commands,
    holder: data,
    job: () => jobFor(run, request),
    reviewLog: request.reviewLog,
  });
  if (!data.build) await begin(run, task, request);
  else if (data.build.stage.kind === 'gave-up') await task.save(tryAgain(data.build));
  task.unblock();
  if (data.uncommitted) return fixInPlace(run, task, data.uncommitted);

  const rebased = workspace.isHostWriting ? undefined : await rebaseOntoTip(task);
  if (rebased === 'conflict') await begin(run, task, request);
  const message = (): Message => ({
    subject: fixSubject(settings, data.text),
    body: [fixBody(data.text), writeBody(task.state.summary)].filter(Boolean).join('\n\n'),
    ...request.message?.(task.state),
  });
  const result = typeof rebased === 'object' ? rebased : await buildAndLand(task, message);
  if (result.kind !== 'landed') throw await explain(run, task, result);
  if (!result.commit) {
    throw new Rejected(
      `${task.options.job().label} changes nothing at HEAD, so nothing was committed.`,
      'If it is still needed, run the command again with --fresh.',
    );
  }
  data.landed = { commit: result.commit, subject: message().subject };
  session.save();
}

/** As values for `templates/fix-report.md`. */
export function describeFix({ session }: Pick<BugRun, 'session'>): TemplateValues {
  const { data, record, activeMs } = session;
  const build = isFixed(data) ? data.build : undefined;
  const outcomes = renderOutcomes(
    build ? [{ label: record.kind === 'do' ? 'change' : 'fix', outcome: outcomeOf(build) }] : [],
  );
  const committed = data.landed && `${data.landed.commit.slice(0, 7)} ${data.landed.subject}`;
  const applied =
    data.uncommitted?.fixed && `Fixed in your files, and not committed: ${listed(data.uncommitted.fixed)}`;
  return {
    ...outcomes,
    outcome: committed ?? applied ?? 'Nothing was changed',
    summary: build?.summary,
    tests: bullets(build?.red.map(testLabel) ?? []),
    probes: bullets(build?.probes.flatMap(({ tests }) => tests.map(testLabel)) ?? []),
    time: formatDuration(activeMs),
    usage: describeUsage(record.usage),
  };
}

function jobFor(run: BugRun, { brief, job }: FixRequest): Job {
  return {
    label: 'The fix',
    kind: 'feature',
    context: renderBugContext(run),
    brief,
    spec: run.data.text,
    contracts: [],
    files: [],
    reviewStep: 'review-fix',
    needsFailingTest: true,
    prompts: { red: 'fix-red', green: 'fix-green' },
    ...job?.(),
  };
}

async function begin(run: BugRun, task: Task, { tests, reviewLog, begin: beginOwn }: FixRequest): Promise<void> {
  const { workspace, data } = run;
  await moveToBuggyCode(run);
  if (beginOwn) return beginOwn(task);
  const review = reviewLog && newReview(data.build?.review?.round);
  const state = { ...newBuild(task.options.job().kind, workspace.commit, workspace.commitTree), review };
  if (!tests) return task.save(state);
  const tree = await editTree(workspace.git, state.base, tests);
  return task.save({ ...state, tree, stage: checkStage('red', 'Added the tests that confirmed the cause.') });
}

/** Applies the fix to the user's files, since a commit would have to include their unfinished code. */
async function fixInPlace(run: BugRun, task: Task, uncommitted: { fixed?: string[] }): Promise<void> {
  const { session, workspace } = run;
  const notLanded = await task.build();
  if (notLanded) throw await explain(run, task, notLanded);
  const { base, baseCommit, tree } = task.state;
  const paths = await workspace.git.changedPaths(base, tree);
  if (!(await applyToCheckout(workspace.options.repository, base, tree))) {
    const ref = await workspace.options.saved.saveTree('fix', tree, baseCommit);
    throw new NeedsPerson(
      `The fix no longer fits your files, which have changed since the run began: ${listed(paths)}.`,
      `Apply it by hand from \`git show ${ref}\`, or run the command again with --fresh.`,
    );
  }
  uncommitted.fixed = paths;
  session.save();
  await workspace.restore(workspace.commitTree);
}

async function explain(run: BugRun, task: Task, notLanded: NotLanded): Promise<Stop> {
  const hasNoFailingTest = task.options.job().needsFailingTest && task.state.red.length === 0;
  const otherWays = hasNoFailingTest ? ' For a change that no test can show, use `angry-ralph do`.' : '';
  if (notLanded.kind !== 'gave-up') {
    const { message, remedy } = task.waitForPerson(notLanded);
    return new NeedsPerson(message, remedy + otherWays);
  }
  if (notLanded.cause === 'agent') return new Rejected(notLanded.reason, notLanded.remedy ?? '');
  const hint = otherWays + (await hintAtUncommitted(run));
  if (notLanded.cause === 'no-failing-test') {
    return new Rejected(
      `No test shows a bug, so nothing was committed. ${notLanded.reason}`,
      `If there is a bug, say what should happen instead, and run the command again.${hint}`,
    );
  }
  return new Rejected(
    `Nothing was committed. ${notLanded.reason}`,
    `Run \`angry-ralph resume\` for more tries, perhaps with another --builder, or describe it more closely.${hint}`,
  );
}
