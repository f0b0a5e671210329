import type { AnySession } from '../state/session.ts';
import { bullets, fillDocument } from '../system/markdown.ts';
import { fileAndLine } from '../system/text.ts';
import { type Finding, type Review, renderFindings } from './findings.ts';
import type { ReviewTarget } from './loop.ts';
import type { Panel } from './panel.ts';

export const REVIEWS_FOLDER = '.planning/reviews';

type Minutes = Pick<ReviewTarget, 'savePrompt' | 'saveReviews'>;

/** A folder a round, with a file a reviewer. `latestIn` also gets each reviewer's most recent review. */
export function minutesByReviewer(
  session: AnySession,
  folderOf: (round: number) => string,
  latestIn?: string,
): Minutes {
  return {
    savePrompt: (round, prompt) => session.writeDocument(`${folderOf(round)}/prompts.md`, prompt),
    saveReviews(round, panel, findings) {
      for (const review of panel.reviews) {
        for (const folder of [folderOf(round), latestIn].filter(Boolean)) {
          session.writeDocument(`${folder}/${review.reviewer}-review.md`, renderReview(review));
        }
      }
      session.writeDocument(`${folderOf(round)}/findings.md`, renderRound(round, panel, findings, ''));
    },
  };
}

/** One file a round, for the many small reviews of sections. */
export function minutesByRound(session: AnySession, folder: string): Minutes {
  return {
    savePrompt: (round, prompt) => session.writeDocument(`${folder}/prompts-${round}.md`, prompt),
    saveReviews: (round, panel, findings) =>
      session.writeDocument(
        `${folder}/review-${round}.md`,
        renderRound(round, panel, findings, panel.reviews.map(renderReview).join('\n')),
      ),
  };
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
