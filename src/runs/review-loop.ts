import type { Finding } from '../reviewers/findings.ts';
import {
  afterAnswers,
  afterPanel,
  afterProbes,
  afterRepair,
  questionsKey,
  type Repair,
  type ReviewState,
} from '../reviewers/loop.ts';
import { askReviewers, type Round, reportRound } from '../reviewers/round.ts';
import { update } from '../system/update.ts';
import type { Run } from './run.ts';

/** A review that is no part of a build: of the plan, of the whole work, or on demand. `review` is changed in place. */
export interface ReviewTarget extends Omit<Round, 'thorough'> {
  /** `earlier` tells the reviewers about the rounds before this one. */
  prompt(earlier: string): Promise<string>;
  /** Runs the probes, and returns the updated findings. */
  probe?(): Promise<Finding[]>;
}

export interface RepairableTarget extends ReviewTarget {
  passesOnWarnings?: boolean;
  /** Called again with the same review after a restart. */
  repair(): Promise<Repair>;
}

/** Reviews and repairs until no finding is open, a repair changes nothing, or the round limit is reached. */
export async function runReviewLoop(run: Run, target: RepairableTarget): Promise<void> {
  const { step, section, review, passesOnWarnings } = target;
  const rules = { maxRounds: run.settings.maxReviewIterations, thorough: run.settings.thorough, passesOnWarnings };
  while (review.stage !== 'done') {
    if (review.stage === 'repair') advance(run, review, afterRepair(review, await target.repair(), rules));
    else if (review.stage === 'ask') {
      const answers = await run.questions.ask(questionsKey(step, section, review), review.questions);
      const hasNewAnswer = answers.some(({ assumed }) => !assumed);
      advance(run, review, afterAnswers(review, hasNewAnswer, rules));
    } else await runRound(run, target);
  }
}

/** The reviews of one round, and their probes. */
export async function runRound(run: Run, target: ReviewTarget): Promise<void> {
  const { session, caller, team, prompts, settings } = run;
  const { review } = target;
  const round = { ...target, thorough: settings.thorough };
  if (review.stage === 'review') {
    const panel = await askReviewers({ ask: caller.ask, emit: session.report, team, prompts }, round, target.prompt);
    const settled = session.record.decisions.map(({ question }) => question);
    advance(run, review, afterPanel(review, panel, team.builder, settled));
  }
  const findings = (await target.probe?.()) ?? review.findings;
  reportRound(session.report, round, findings);
  advance(run, review, afterProbes(review, findings));
}

function advance({ session }: Run, review: ReviewState, next: ReviewState): void {
  update(review, next);
  session.save();
}
