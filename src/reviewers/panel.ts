import { AgentFailed, AgentUnavailable, type Ask, type Request } from '../agents/calls/ask.ts';
import type { ReplyOf, ReviewReply, Step } from '../agents/replies/index.ts';
import { isSameProgram, type Roles, reviewersFor, type Team } from '../agents/team.ts';
import type { Emit, Tier } from '../state/events.ts';
import { Rejected } from '../system/errors.ts';

export type ReviewStep = 'review-plan' | 'review-section' | 'review-final' | 'review-fix';

export interface PanelPorts {
  ask: Ask;
  emit: Emit;
  team: Roles;
}

export interface Panel<Reply = ReviewReply> {
  tier: Tier;
  reviews: { reviewer: string; reply: Reply }[];
  /** Reviewers that gave no review, and why. */
  absences: { reviewer: string; reason: string }[];
}

export function tierOf(outsideReviewers: number): Tier {
  if (outsideReviewers >= 2) return 'adversarial';
  return outsideReviewers === 1 ? 'partial' : 'self-reflection';
}

export function describeTier(otherReviewers: readonly string[], team: Team): string {
  const { builder, profiles } = team;
  const described = otherReviewers.map((name) => {
    const profile = profiles.get(name);
    if (!profile?.adapter?.install || !profile.model) return name;
    const isSameCli = isSameProgram(profiles.get(builder), profile.adapter.name);
    return isSameCli ? `${name}, which is the builder's CLI with the model ${profile.model},` : name;
  });
  const joined = [...described, ...(isEnough(team, otherReviewers) ? [] : [`${builder} in a fresh context`])];
  return `${tierOf(otherReviewers.length)} (${joined.join(' and ').replace(/,$/, '')})`;
}

/** The agents to ask first. The builder joins them if there are too few other reviewers. */
export function panelFor(team: Roles, step: Step): string[] {
  const otherReviewers = reviewersFor(team, step);
  return isEnough(team, otherReviewers) ? otherReviewers : [...otherReviewers, team.builder];
}

function isEnough(team: Roles, otherReviewers: readonly string[]): boolean {
  return otherReviewers.length >= (team.isOneReviewerEnough ? 1 : 2);
}

/** Asks the reviewers in parallel. The builder replaces any that fails. */
export async function askPanel<S extends Step>(
  { ask, emit, team }: PanelPorts,
  request: Pick<Request<S>, 'step' | 'section' | 'turn' | 'prompt' | 'files'>,
): Promise<Panel<ReplyOf<S>>> {
  const panel: Panel<ReplyOf<S>> = { tier: 'self-reflection', reviews: [], absences: [] };
  const askAll = async (agents: string[]) => {
    const calls = agents.map((agent) => ask({ ...request, agent, hasAlternative: agent !== team.builder }));
    const results = await Promise.allSettled(calls);
    for (const [index, result] of results.entries()) {
      const reviewer = agents[index] as string;
      if (result.status === 'fulfilled')
        panel.reviews.push({ reviewer: result.value.agent, reply: result.value.reply });
      else panel.absences.push({ reviewer, reason: reasonForAbsence(result.reason, reviewer === team.builder) });
    }
  };

  const asked = panelFor(team, request.step);
  await askAll(asked);
  // Counted by who answered, since one fallback may have stood in for both reviewers.
  const answeredBy = () => [...new Set(panel.reviews.map(({ reviewer }) => reviewer))];
  const isShort = team.isOneReviewerEnough
    ? answeredBy().length === 0
    : panel.absences.length > 0 || answeredBy().length < 2;
  if (!asked.includes(team.builder) && isShort && !answeredBy().includes(team.builder)) await askAll([team.builder]);
  for (const { reviewer, reason } of panel.absences) {
    emit({ type: 'notice', level: 'warning', text: `No review from ${reviewer}: ${reason}` });
  }
  if (panel.reviews.length === 0) {
    throw new Rejected(
      `No reviewer answered, so nothing is approved.\n${panel.absences.map(({ reason }) => reason).join('\n')}`,
      'Fix what stopped the reviewers, then run `angry-ralph resume`.',
    );
  }

  return { ...panel, tier: tierOf(answeredBy().filter((name) => name !== team.builder).length) };
}

/** A reviewer that cannot log in, or is at a long usage limit, is replaced. Without the builder nothing can go on. */
function reasonForAbsence(error: unknown, isBuilder: boolean): string {
  if (error instanceof AgentFailed) return error.message;
  if (error instanceof AgentUnavailable && !isBuilder) return `${error.message} ${error.remedy}`;
  throw error;
}
