import { AgentFailed } from '../../agents/calls/ask.ts';
import { agentFor, type Team } from '../../agents/team.ts';
import { diffText } from '../../system/git/trees.ts';
import { bullets, fenced, fillDocument } from '../../system/markdown.ts';
import { listed, oneLine, trimMiddle } from '../../system/text.ts';
import type { Iteration, Verdict } from '../driver.ts';
import type { Change } from '../folder/tracker.ts';
import { failed, showResults, validate } from '../validate.ts';
import type { IterationLog } from './iteration-log.ts';
import type { WorkRun } from './state.ts';
import { FILES, OUTPUTS } from './state-folder.ts';
import { readSteering } from './steering.ts';
import { shortfalls } from './verdict.ts';

const MAX_DIFF = 30_000;
const MAX_LISTED_CHANGES = 40;
const MAX_HINTED_CHANGES = 3;

export function reviewerOf(team: Team): string {
  return team.steps['work-review'] ?? team.reviewers[0] ?? team.builder;
}

/** A work call, the validation, and a review by an agent that has seen none of it. */
export async function workOnce(run: WorkRun, log: IterationLog, iteration: Iteration): Promise<Verdict> {
  const { session, workspace, caller, prompts, team, settings } = run;
  const { data } = session;
  const { number, before } = iteration;
  const { progressScope, validateCommands } = settings.loops;
  // Read once for both calls: the work is judged by the criteria that it was given, whatever it does to their file.
  const { objective, acceptance, feedback } = readSteering(session, log.folder);
  const brief = { iteration: number, objective, acceptance, feedback, scope: progressScope.join(', ') };
  const call = { turn: number, crashRetries: 0 };
  const start = data.start ?? before;
  data.start = start;

  const prompt = prompts.render('work', {
    ...brief,
    commands: fenced(validateCommands.join('\n'), 'sh'),
    history: fenced(data.history.join('\n')),
    review_feedback: fenced(data.reviewFeedback),
    auto_feedback: data.autoFeedback,
  });
  const measure = async () => {
    const measured = await iteration.measure();
    data.hasChanged ||= measured.changes.length > 0;
    log.progress(number, measured.changes);
    return measured;
  };
  const { reply: work } = await caller
    .ask({ ...call, step: 'work', agent: agentFor(team, 'work'), prompt })
    .catch(async (error) => {
      // What a call did before it broke off stays, and counts.
      if (error instanceof AgentFailed) await measure();
      throw error;
    });
  const { after } = await measure();
  const report = log.work(number, work);
  if (work.status === 'BLOCKED') return blocked(log, number, 'work', work.blocker_reason ?? '', work.evidence);

  const overall = await workspace.tracker.changes(start, after, progressScope);
  const validations = await validate(run);
  log.validation(number, validations);
  // An agent that deleted the repository has taken the earlier tree with it.
  const diff = await diffText(workspace.git, before.tree, after.tree).catch(() => '');
  const { reply: review } = await caller.ask({
    ...call,
    step: 'work-review',
    agent: reviewerOf(team),
    prompt: prompts.render('work-review', {
      ...brief,
      report: fenced(report, 'markdown'),
      changes: describeChanges(overall),
      diff: fenced(trimMiddle(session.mask(diff.toString()), MAX_DIFF), 'diff'),
      validation: showResults(validations),
      earlier: fenced(data.reviewFeedback),
    }),
  });
  log.review(number, review);
  if (review.decision === 'BLOCKED')
    return blocked(log, number, 'review', review.feedback.trim() || review.assessment, review.evidence);

  const hasChange = data.hasChanged && overall.length > 0;
  const open = shortfalls({ work, review, validations, hasChange });
  data.autoFeedback = [bullets(open), showResults(failed(validations))].join('\n\n').trim();
  if (open.length > 0) {
    // A mistyped scope looks just like an idle agent, unless this is said.
    const outside = overall.length > 0 ? [] : await workspace.tracker.changes(start, after);
    const hint = `Changed outside the scope (${brief.scope}): ${describeChanges(outside, MAX_HINTED_CHANGES)}.`;
    return { outcome: 'unfinished', reason: [...open, ...(outside.length > 0 ? [hint] : [])].join(' ') };
  }
  const validated = validations.length > 0 ? 'validation passed' : 'no validation was set';
  const changed = hasChange ? '' : ` Nothing changed: ${oneLine(work.no_change_justification ?? '', 300)}`;
  const reason = `Done in iteration ${number}: the work is COMPLETE, the review says SHIP, and ${validated}.${changed}`;
  return { outcome: 'done', reason };
}

function describeChanges(changes: readonly Change[], most = MAX_LISTED_CHANGES): string {
  const named = changes.map(({ path, verb }) => `${path} (${verb})`);
  return listed(named, most) || 'nothing';
}

function blocked(log: IterationLog, iteration: number, phase: string, reason: string, evidence: string[]): Verdict {
  const { folder } = log;
  const remedy = `Resolve that, or answer in ${folder.path(FILES.feedback)}. Then run \`angry-ralph resume\`.`;
  const values = { iteration, phase, reason, evidence: bullets(evidence), remedy };
  folder.write(OUTPUTS.blocked, fillDocument('work-blocked', values));
  const message = `The ${phase} is BLOCKED: ${oneLine(reason, 600)} (see ${folder.path(OUTPUTS.blocked)})`;
  return { outcome: 'blocked', reason: message, remedy };
}
