import { groupTestsByApp } from '../build/commands/app-tests.ts';
import { refuse } from '../build/failure.ts';
import { checkStage } from '../build/state.ts';
import { commitHookFinding } from '../gates/checks.ts';
import { findRunCommits } from '../land/history.ts';
import { type Landing, land } from '../land/land.ts';
import { type Trailers, writeMessage } from '../land/message.ts';
import { rebase } from '../land/rebase.ts';
import { validScenarios } from '../reviewers/scenarios.ts';
import { NeedsPerson } from '../system/errors.ts';
import { listed, printable, trimMiddle } from '../system/text.ts';
import type { NotLanded, Task } from './task.ts';

const MAX_HOOK_REWRITES = 3;
const MAX_OUTPUT_LENGTH = 4000;

export interface Message {
  subject: string;
  body?: string;
  /** The reviewers to credit, if the review happened outside the build. */
  reviewers?: string[];
  more?: Trailers['more'];
  secondParent?: string;
}

/** `commit` is null where there was nothing to commit. */
export type Landed = { kind: 'landed'; commit: string | null };

/**
 * Rebases a task's work onto the branch's tip. Returns its commit if git shows that it has already landed, and
 * `conflict` if the work has to start again.
 */
export async function rebaseOntoTip(
  task: Task,
  { mayHaveLanded = true } = {},
): Promise<Landed | 'conflict' | undefined> {
  const { run, options, state } = task;
  const { session, branch } = run;
  const { label, section } = options.job();
  const tip = await branch.tip();
  if (tip === state.baseCommit) return undefined;
  if (state.isCommitting && mayHaveLanded) {
    const commits = await findRunCommits(branch.git, session.record.id, tip, state.baseCommit);
    const landed = commits.find((commit) => commit.section === section);
    if (landed) return { kind: 'landed', commit: landed.commit };
  }
  const rebased = await rebase(branch.git, state, tip, { hasSetup: Boolean(options.commands.settings.setup) });
  if (!rebased) {
    const ref = await options.workspace.options.saved.saveTree('conflict', state.tree, state.baseCommit);
    const text = `${label} starts again, since newer commits conflict with its work. See that with: git show ${ref}`;
    session.notice('warning', text, 'set-aside');
    return 'conflict';
  }
  if (rebased.conflicts.length > 0) {
    session.notice(
      'info',
      `${label} conflicts with newer commits in ${listed(rebased.conflicts)}, and goes to the merge step.`,
    );
  }
  await task.save(rebased.state);
  return undefined;
}

/** Builds and lands, and builds again for as long as a hook or a newer commit sends the work back. */
export async function buildAndLand(task: Task, describe: () => Message): Promise<Landed | NotLanded> {
  const { session, branch } = task.run;
  const { label, section } = task.options.job();
  let rewrites = 0;
  for (;;) {
    // Agents are called outside the landing queue, so that they hold up no other section.
    const notLanded = await task.build();
    if (notLanded) return notLanded;
    const message = describe();
    const landing = await branch.queue(() => tryToLand(task, message));
    switch (landing.kind) {
      case 'unchanged':
        return { kind: 'landed', commit: null };
      case 'landed':
        session.emit({ type: 'committed', commit: landing.commit, subject: message.subject, section });
        return landing;
      case 'user-files': {
        const reason = `The work changes files in which you have uncommitted changes: ${listed(landing.paths)}. Commit or stash them.`;
        return { kind: 'user-files', reason };
      }
      case 'rewritten':
        rewrites += 1;
        if (rewrites > MAX_HOOK_REWRITES) throw hookNeverSettles(landing.paths);
        session.notice('info', `A commit hook changed the files of ${label}, so they go through the gates again.`);
        await task.save({ ...task.state, tree: landing.tree, stage: checkStage('repair'), isCommitting: false });
        break;
      case 'refused':
        await sendBack(task, landing, message.subject);
    }
  }
}

async function tryToLand(
  task: Task,
  { subject, body, reviewers, more, secondParent }: Message,
): Promise<Landing | { kind: 'unchanged' }> {
  const { session, branch } = task.run;
  session.signal.throwIfAborted();
  await rebaseOntoTip(task, { mayHaveLanded: false });
  // Run the gates while holding the queue, or other sections could overtake this one forever.
  if (task.state.stage.kind === 'check') await task.step();
  const { state } = task;
  if (state.stage.kind !== 'built') return { kind: 'outdated' };
  if (state.tree === state.base && !secondParent) return { kind: 'unchanged' };
  await task.save({ ...state, isCommitting: true });

  const { workspace, commands, job } = task.context;
  const { test, setup, timeoutMs } = commands.settings;
  await workspace.moveTo(state.baseCommit, state.tree);
  const scenarios = validScenarios(state.scenarios, state.probes).map(({ path }) => path);
  const trailers = {
    run: session.record.id,
    section: job.section,
    test,
    setup,
    apps: await groupTestsByApp(workspace, commands.settings, scenarios),
    reviewers: reviewers ?? state.review?.reviewers,
    more,
  };
  const message = writeMessage(session.mask([subject, body].filter(Boolean).join('\n\n')), trailers, state);
  // Hooks need the installed dependencies, which a reviewer may have changed.
  await commands.install();
  return land(state, branch, workspace, {
    message,
    secondParent,
    env: commands.env,
    timeoutMs,
    signal: session.signal,
  });
}

/** Sends a hook's complaint about the code to the builder. Any other failure to commit needs the user. */
async function sendBack(task: Task, refusal: Landing & { kind: 'refused' }, subject: string): Promise<void> {
  const { session } = task.run;
  const { label, section } = task.options.job();
  const output = session.mask(printable(trimMiddle(refusal.output.trim(), MAX_OUTPUT_LENGTH)));
  if (refusal.what === 'message') {
    throw new NeedsPerson(
      `Your commit hook refused the message "${subject}":\n${output}`,
      'Set commit_message in angry-ralph.yaml to a subject that it accepts (with {type} in it, for a fix), then run `angry-ralph resume`. The work is kept.',
    );
  }
  if (refusal.what === 'git') {
    throw new NeedsPerson(
      `git could not commit ${label}:\n${output}`,
      'Fix that, then run `angry-ralph resume`. The work is kept.',
    );
  }
  const findings = [commitHookFinding(output)];
  session.emit({ type: 'gates_judged', step: 'commit', section, accepted: false, findings });
  const { state } = task;
  const repair = state.repair && { ...state.repair, findings: '' };
  await task.save(refuse({ ...state, repair, isCommitting: false }, 'repair', { summary: '', findings }));
}

function hookNeverSettles(paths: string[]): NeedsPerson {
  return new NeedsPerson(
    `A commit hook changes what is committed every time that it runs, so no judged tree can be committed: ${listed(paths)}.`,
    'Make the hook leave files that it has already handled, and files that are not staged, alone. Then run `angry-ralph resume`.',
  );
}
