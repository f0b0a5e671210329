import { type Finding, type Review, renderFindings } from '../reviewers/findings.ts';
import type { Panel } from '../reviewers/panel.ts';
import type { ReviewLog } from '../reviewers/round.ts';
import { bullets, fillDocument } from '../system/markdown.ts';
import { fileAndLine } from '../system/text.ts';
import { update } from '../system/update.ts';
import type { Run } from './run.ts';

export const REVIEWS_FOLDER = '.planning/reviews';

type Writer = Pick<Run, 'session' | 'caller' | 'team'>;

/** One folder per round, with one file per reviewer. `latestIn` also gets each reviewer's most recent review. */
export function logByReviewer(run: Writer, folderOf: (round: number) => string, latestIn?: string): ReviewLog {
  const { session, caller } = run;
  return {
    savePrompt: (round, step, prompt) =>
      session.writeDocument(`${folderOf(round)}/prompts.md`, caller.fullPrompt(step, prompt)),
    saveReviews(round, panel, findings) {
      recordTier(run, panel);
      for (const review of panel.reviews) {
        for (const folder of [folderOf(round), latestIn].filter(Boolean)) {
          session.writeDocument(`${folder}/${review.reviewer}-review.md`, renderReview(review));
        }
      }
      session.writeDocument(`${folderOf(round)}/findings.md`, renderRound(round, panel, findings, ''));
    },
  };
}

/** One file per round, for the many small reviews of sections. */
export function logByRound(run: Writer, folder: string): ReviewLog {
  const { session, caller } = run;
  return {
    savePrompt: (round, step, prompt) =>
      session.writeDocument(`${folder}/prompts-${round}.md`, caller.fullPrompt(step, prompt)),
    saveReviews(round, panel, findings) {
      recordTier(run, panel);
      const reviews = panel.reviews.map(renderReview).join('\n');
      session.writeDocument(`${folder}/review-${round}.md`, renderRound(round, panel, findings, reviews));
    },
  };
}

export function recordTier({ session, team }: Writer, { tier, reviews }: Panel<unknown>): void {
  const reviewers = [...new Set(reviews.map(({ reviewer }) => reviewer))].filter((name) => name !== team.builder);
  update(session.record, { tier, reviewers });
}

function renderRound(
  round: number,
  { tier, reviews, absences }: Panel,
  findings: readonly Finding[],
  full: string,
): string {
  return fillDocument('review-round', {
    round,
    tier,
    reviewers: reviews.map(({ reviewer }) => reviewer).join(', '),
    absences: bullets(absences.map(({ reviewer, reason }) => `${reviewer}: ${reason}`)),
    findings: renderFindings(findings) || 'None.',
    reviews: full,
  });
}

function renderReview({ reviewer, reply }: Review): string {
  const findings = reply.findings.map(
    (raised) =>
      `[${raised.severity}] ${raised.title}${raised.file ? ` (${fileAndLine(raised)})` : ''}\n${raised.detail}`,
  );
  return fillDocument('review', {
    reviewer,
    summary: reply.summary,
    findings: bullets(findings) || 'None.',
    questions: bullets(reply.questions.map(({ question }) => question)),
    probes: bullets(reply.probes.map(({ path, finding }) => (finding ? `${path}, for: ${finding}` : path))),
  });
}
