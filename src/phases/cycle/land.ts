import { hookRefusal } from '../../gates/checks.ts';
import type { ReviewState } from '../../reviewers/loop.ts';
import { NeedsPerson } from '../../system/errors.ts';
import { printable, trimMiddle } from '../../system/text.ts';
import type { CommitRefusal } from '../../system/workspace/commit.ts';
import { catchUp } from './catch-up.ts';
import { type Accepted, type Cycle, judgeAgain } from './cycle.ts';
import { driveCycle, judge } from './drive.ts';
import { type Trailers, writeMessage } from './message.ts';
import { recordSetback } from './setback.ts';

const MAX_HOOK_REWRITES = 3;

type Landing = { commit: string | null } | 'rewritten' | 'not-yet';

/** Commits the accepted tree through the user's hooks. Gives the commit, or null where there is nothing to commit. */
export async function landCycle(cycle: Cycle, subject: string, review?: ReviewState): Promise<string | null> {
  const { run, bench, job } = cycle;
  const { session, worktree } = run;
  const reviewers = review?.panel ? session.attachments.get(review.panel).reviews.map(({ reviewer }) => reviewer) : [];
  const trailers = {
    run: session.record.id,
    section: job.section,
    test: bench.commands,
    setup: bench.setup,
    reviewers,
  };
  for (let rewrites = 0; ; ) {
    // Whatever needs an agent is done here, where it holds up no other section.
    await driveCycle(cycle);
    const land = () => tryToLand(cycle, subject, trailers);
    const landing = await (worktree ? worktree.trunk.queue.run(land) : land());
    if (typeof landing === 'object') return landing.commit;
    if (landing === 'rewritten' && ++rewrites > MAX_HOOK_REWRITES) throw hookNeverSettles();
    session.save();
  }
}

async function tryToLand(cycle: Cycle, subject: string, trailers: Trailers): Promise<Landing> {
  const { run, bench, job, state } = cycle;
  const { workspace, worktree, session } = run;
  session.signal.throwIfAborted();
  state.isCommitting = true;
  if (worktree) {
    await worktree.standOn(await worktree.trunk.tip(), { hasSetup: Boolean(bench.setup) });
    await catchUp(cycle, { mayHaveLanded: false });
    if (state.step === 'merge' && state.pending) await judge(cycle, state.step);
    if (state.step !== 'accepted') return 'not-yet';
  }
  const { tree, evidence } = state.accepted as Accepted;
  await workspace.show(tree);
  if (tree === workspace.headTree) return { commit: null };
  session.save();

  const parent = { commit: workspace.head.commit, tree: workspace.headTree };
  const message = writeMessage([subject, job.commitBody].filter(Boolean).join('\n\n'), trailers, state);
  const result = await workspace.commit({
    message,
    env: bench.env,
    timeoutMs: bench.timeoutMs,
    signal: session.signal,
  });
  if (result.kind === 'committed') {
    bench.adopt(tree, evidence);
    if (worktree && !(await worktree.publish(parent))) return 'not-yet';
    session.emit({ type: 'committed', commit: result.commit, subject, section: job.section });
    return result;
  }
  state.isCommitting = false;
  if (result.kind === 'rewritten') {
    session.notice('info', `A commit hook changed the files of ${job.label}, so they go through the gates again.`);
    judgeAgain(state, workspace.tree);
    return 'rewritten';
  }
  sendBack(cycle, { ...result, output: session.mask(printable(trimMiddle(result.output.trim(), 4000))) }, subject);
  return 'not-yet';
}

/** A refusal of the code goes to the agent. Any other is not the agent's to mend. */
function sendBack(cycle: Cycle, { kind, output }: CommitRefusal, subject: string): void {
  const { run, job, state } = cycle;
  if (kind === 'message') {
    throw new NeedsPerson(
      `Your commit hook refused the message "${subject}":\n${output}`,
      'Set commit_message in angry-ralph.yaml to a subject that it accepts (with {type} in it, for a fix), then run `angry-ralph resume`. The work is kept.',
    );
  }
  if (kind === 'git') {
    throw new NeedsPerson(
      `git could not commit ${job.label}:\n${output}`,
      'Mend that, then run `angry-ralph resume`. The work is kept.',
    );
  }
  const blocking = [hookRefusal(output)];
  run.session.emit({ type: 'gates_judged', step: 'commit', section: job.section, accepted: false, findings: blocking });
  state.step = 'repair';
  if (state.repair) state.repair.findings = '';
  recordSetback(cycle, { blocking });
}

function hookNeverSettles(): NeedsPerson {
  return new NeedsPerson(
    'A commit hook changes what is committed every time that it runs, so no judged tree can be committed.',
    'Make the hook leave files that it has already handled, and files that are not staged, alone. Then run `angry-ralph resume`.',
  );
}
