import type { ReviewState } from '../../reviewers/loop.ts';
import { NeedsPerson } from '../../system/errors.ts';
import { replayChange } from '../../system/git/trees.ts';
import { printable, trimMiddle } from '../../system/text.ts';
import type { CommitRefusal } from '../../system/workspace/commit.ts';
import { type Accepted, type Cycle, judgeAgain, newCycle } from './cycle.ts';
import { driveCycle } from './drive.ts';
import { findRunCommits, type Trailers, writeMessage } from './message.ts';
import { recordSetback } from './setback.ts';

const MAX_HOOK_REWRITES = 3;

/**
 * Brings a cycle that was put down earlier up to HEAD. Gives its commit where it turns out to have landed:
 * git has the last word. Says `restarted` where the user's commits conflict with the work, which then begins again.
 */
export async function catchUp({ run, job, state }: Cycle): Promise<{ commit: string } | 'restarted' | undefined> {
  const { workspace, session } = run;
  const { git, head, headTree } = workspace;
  if (head.commit === state.baseCommit) return undefined;
  if (state.isCommitting) {
    const commits = await findRunCommits(git, session.record.id, state.baseCommit);
    const landed = commits.find(({ section }) => section === job.section);
    if (landed) return landed;
  }

  const replay = (tree: string) => replayChange(git, state.base, tree, headTree);
  const [anchor, tree] = [await replay(state.anchor), await replay(state.tree)];
  const accepted = state.accepted && state.accepted.tree !== state.tree ? await replay(state.accepted.tree) : undefined;
  const shelved = state.shelved && (await replay(state.shelved.tree));
  if (!anchor || !tree) {
    session.notice(
      'warning',
      `${job.label} starts again, since your commits conflict with its work (kept as the tree ${state.tree}).`,
    );
    const blank = {
      accepted: undefined,
      pending: undefined,
      setback: undefined,
      shelved: undefined,
      repair: undefined,
    };
    Object.assign(state, blank, newCycle(job.kind, workspace), { isApproved: false });
    return 'restarted';
  }
  for (const kept of [anchor, tree, accepted, shelved]) if (kept) await workspace.pin(kept);
  const hasChanged = headTree !== state.base;
  Object.assign(state, { baseCommit: head.commit, base: headTree, anchor });
  state.shelved = state.shelved && shelved ? { ...state.shelved, tree: shelved } : undefined;
  if (hasChanged && state.accepted) {
    Object.assign(state.accepted, { tree: accepted ?? tree, isStale: true });
    judgeAgain(state, tree);
  } else state.tree = tree;
  return undefined;
}

/** Commits the accepted tree through the user's hooks. Gives the commit, or null where there is nothing to commit. */
export async function landCycle(cycle: Cycle, subject: string, review?: ReviewState): Promise<string | null> {
  const { run, bench, job, state } = cycle;
  const { workspace, session } = run;
  const reviewers = review?.panel ? session.attachments.get(review.panel).reviews.map(({ reviewer }) => reviewer) : [];
  for (let rewrites = 0; ; ) {
    await driveCycle(cycle);
    const { tree, evidence } = state.accepted as Accepted;
    if (tree === workspace.headTree) return null;
    await workspace.show(tree);
    state.isCommitting = true;
    session.save();

    const trailers: Trailers = {
      run: session.record.id,
      section: job.section,
      test: bench.commands,
      setup: bench.setup,
      reviewers,
    };
    const message = writeMessage(subject, trailers, state);
    const result = await workspace.commit({
      message,
      env: bench.env,
      timeoutMs: bench.timeoutMs,
      signal: session.signal,
    });
    if (result.kind === 'committed') {
      bench.adopt(tree, evidence);
      session.emit({ type: 'committed', commit: result.commit, subject, section: job.section });
      return result.commit;
    }
    state.isCommitting = false;
    if (result.kind === 'rewritten') {
      if (++rewrites > MAX_HOOK_REWRITES) throw hookNeverSettles();
      session.notice('info', `A commit hook changed the files of ${job.label}, so they go through the gates again.`);
      judgeAgain(state, workspace.tree);
    } else
      sendBack(cycle, { ...result, output: session.mask(printable(trimMiddle(result.output.trim(), 4000))) }, subject);
    session.save();
  }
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
  const message = `The project's pre-commit hook refused the code:\n${output}\n`;
  const blocking = [
    {
      gate: 'checks',
      rule: 'commit-hook',
      message,
      remedy: 'Mend what it reports. It is never bypassed.',
      certain: true,
    } as const,
  ];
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
