import type { Answer } from '../../agents/calls/caller.ts';
import { agentFor } from '../../agents/team.ts';
import { NeedsPerson } from '../../system/errors.ts';
import { fenced } from '../../system/markdown.ts';
import { oneLine, plural } from '../../system/text.ts';
import { update } from '../../system/update.ts';
import { Blocked, type Cycle, GaveUp, grantMoreTries, turnOf, type WorkStep } from './cycle.ts';
import { settleDispute, unshelve } from './dispute.ts';
import { judgeGreenStep } from './judge-green.ts';
import { judgeRedStep } from './judge-red.ts';
import { judgeMergeStep } from './merge.ts';
import { workPrompt } from './prompt.ts';
import { isStuck, recordSetback } from './setback.ts';

const JUDGES = { red: judgeRedStep, green: judgeGreenStep, repair: judgeGreenStep, merge: judgeMergeStep };

/** Calls the builder and judges what it left, step after step, until a tree has passed every gate. */
export async function driveCycle(cycle: Cycle): Promise<void> {
  const { run, state } = cycle;
  takeUpAfterBlock(cycle);
  while (state.step !== 'accepted') {
    await run.workspace.show(state.tree);
    if (!state.pending) await callBuilder(cycle, state.step);
    else if (state.pending.status === 'dispute') await settleDispute(cycle, state.pending);
    else if (state.pending.status === 'blocked') block(cycle, state.pending.summary || 'It gave no reason.');
    else await judge(cycle, state.step);
    run.session.save();
  }
}

/** Ends the run on a block, where there is no other work to go on with. */
export function waitForPerson({ run, job }: Cycle, { message }: Blocked): NeedsPerson {
  const remedy = `Answer in ${run.questions.file}, or remove the cause, then run \`angry-ralph resume\`.`;
  return new NeedsPerson(blockQuestion(job.label, message).question, remedy);
}

async function callBuilder(cycle: Cycle, step: WorkStep): Promise<void> {
  const { run, bench, job, state } = cycle;
  if (isStuck(state) || state.tries >= run.settings.maxTddIterations) await askAtCap(cycle, step);
  const prompt = workPrompt(cycle, step);
  job.onPrompt?.(state.tries + 1, prompt);
  const turn = turnOf(state);
  const answer = await run.caller.ask({ step, agent: agentFor(run.team, step), section: job.section, turn, prompt });

  const { reply, incidents } = answer;
  // By the merge, every test has been through review, and only a person can choose between two of them.
  const needsPerson =
    onlyAsks(answer, run.workspace.tree === state.tree) || (step === 'merge' && reply.status === 'dispute');
  const status = needsPerson ? 'blocked' : reply.status;
  const covers = new Map([...state.covers, ...reply.covers].map((cover) => [cover.contract, cover]));
  update(state, {
    tree: run.workspace.tree,
    turn: state.turn + 1,
    tries: state.tries + 1,
    covers: [...covers.values()],
  });
  state.pending = { status, summary: reply.summary, test: reply.test, incidents };
  if (step === 'green' && status === 'done') state.summary = reply.summary;
  state.repair?.decisions.push(...reply.decisions);
  bench.noteIncidents(incidents);
}

export async function judge(cycle: Cycle, step: WorkStep): Promise<void> {
  const { run, job, state } = cycle;
  const verdict = await JUDGES[step](cycle);
  const accepted = verdict.blocking.length === 0;
  run.session.emit({ type: 'gates_judged', step, section: job.section, accepted, findings: verdict.blocking });
  if (!accepted) {
    const clashes =
      state.pending?.incidents.filter(({ kind }) => kind === 'user-files').flatMap(({ paths }) => paths) ?? [];
    recordSetback(cycle, verdict);
    if (clashes.length > 0 && ++state.userFileClashes > 1) {
      block(
        cycle,
        `It cannot do without changing files in which you have uncommitted changes: ${clashes.join(', ')}. Commit or stash them.`,
      );
    }
  } else if (step === 'red') await unshelve(cycle);
  // The tries and the setback stay, so that a commit hook's refusals count as further tries of this step.
  else update(state, { step: 'accepted', tree: run.workspace.tree, pending: undefined, merge: undefined });
}

function onlyAsks({ isPlainText, reply }: Answer<WorkStep>, changedNothing: boolean): boolean {
  return isPlainText && changedNothing && /\?\s*$/m.test(reply.summary);
}

function block({ run, job, state }: Cycle, reason: string): never {
  update(state, { blocked: reason, pending: undefined, userFileClashes: 0 });
  run.questions.leaveOpen(`blocked/${job.label}/${state.turn}`, blockQuestion(job.label, reason));
  throw new Blocked(reason);
}

/** With or without an answer the builder gets another go, since the person may have removed the cause. */
function takeUpAfterBlock({ run, job, state }: Cycle): void {
  if (state.blocked === undefined) return;
  run.questions.takeAnswer(`blocked/${job.label}/${state.turn}`, blockQuestion(job.label, state.blocked));
  state.blocked = undefined;
  grantMoreTries(state);
}

function blockQuestion(label: string, reason: string) {
  return { question: `${label} is blocked: ${reason}`, options: [] };
}

async function askAtCap({ run, job, state }: Cycle, step: WorkStep): Promise<void> {
  const { questions } = run;
  const { evidence = '' } = state.setback ?? {};
  const how = isStuck(state)
    ? 'the same tree failed the same way three times'
    : `${plural(state.tries, 'try', 'tries')} did not pass the gates`;
  const reason = `In its ${step} step, ${how}.`;
  for (;;) {
    const choice = await questions.choose<'more' | 'errors' | 'skip'>(`cap/${job.label}/${state.turn}`, {
      question: `${job.label}: ${reason} What now?`,
      detail: questions.person ? undefined : fenced(evidence),
      options: {
        more: 'Give it more tries',
        errors: questions.person && 'See the errors',
        skip: step === 'repair' ? 'Skip this repair' : 'Skip it',
      },
      auto: 'skip',
    });
    if (choice === 'more') return grantMoreTries(state);
    if (choice === 'skip')
      throw new GaveUp(
        `${reason} Last: ${oneLine(evidence.replace(/^- |\n\nThe test command printed:.*/gs, ''), 600)}`,
        !run.settings.auto,
      );
    questions.person?.show(evidence);
  }
}
