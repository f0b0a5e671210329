import type { AttachedFile } from '../agents/port.ts';
import type { Prompts } from '../agents/prompts.ts';
import type { RequirementIds } from '../plan/plan.ts';
import type { Emit } from '../state/events.ts';
import { fenced } from '../system/markdown.ts';
import { discountAssumptions } from './assumptions.ts';
import { describeFindingStatus, type Finding, renderFindings } from './findings.ts';
import type { ReviewState } from './loop.ts';
import { askPanel, type Panel, type PanelPorts, type ReviewStep } from './panel.ts';

/** Keeps each round's prompt and replies for people to read. */
export interface ReviewLog {
  savePrompt(round: number, step: ReviewStep, prompt: string): void;
  saveReviews(round: number, panel: Panel, findings: readonly Finding[]): void;
}

/** What is reviewed: a plan, a section, a fix or the whole work. */
export interface Round {
  step: ReviewStep;
  section?: string;
  review: ReviewState;
  thorough: boolean;
  isSmall?: boolean;
  requirementIds?: RequirementIds;
  /** Files to attach for the reviewers. Called after the prompt is rendered. */
  files?(): AttachedFile[] | undefined;
  log?: ReviewLog;
}

/** Asks the reviewers for the next round. `render` is given what they should know of the earlier ones. */
export async function askReviewers(
  ports: PanelPorts & { prompts: Prompts },
  { step, section, review, thorough, isSmall, requirementIds, files, log }: Round,
  render: (earlier: string) => Promise<string>,
): Promise<Panel> {
  const turn = review.round + 1;
  const history = fenced(renderFindings(review.findings));
  const task = await render(history && ports.prompts.render('review-again', { findings: history }));
  const usualEffort = isSmall ? 'effort-small' : 'effort';
  const prompt = `${task}\n${ports.prompts.render(thorough ? 'effort-thorough' : usualEffort)}`;
  log?.savePrompt(turn, step, prompt);
  const panel = await askPanel(ports, { step, section, turn, prompt, files: files?.() });
  return requirementIds ? discountAssumptions(panel, requirementIds) : panel;
}

/** `findings` are the round's, after its probes have run. */
export function reportRound(emit: Emit, { step, section, review, log }: Round, findings: readonly Finding[]): void {
  const { round, panel, reviewers = [] } = review;
  if (!panel) return;
  log?.saveReviews(round, panel, findings);
  const statuses = findings.map((finding) => ({ ...finding, status: describeFindingStatus(finding) }));
  emit({ type: 'review_finished', step, section, round, tier: panel.tier, reviewers, findings: statuses });
}
