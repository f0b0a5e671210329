import type { Prompts } from '../agents/prompts.ts';
import type { FindingDecision } from '../agents/replies/index.ts';
import type { Attachment } from '../state/attachments.ts';
import type { OpenQuestion, Questions } from '../state/questions.ts';
import { fenced } from '../system/markdown.ts';
import { update } from '../system/update.ts';
import { type Finding, fateOf, openFindings, renderFindings } from './findings.ts';
import { isSameTitle } from './likeness.ts';
import { mergeRound } from './merge.ts';
import { convene, type Panel, type PanelContext, type ReviewStep } from './panel.ts';

export interface ReviewState {
  stage: 'review' | 'probe' | 'ask' | 'mend' | 'done';
  /** The last round that was heard. */
  round: number;
  /** The cap counts from here. It moves when more rounds are granted. */
  countFrom: number;
  /** Numbers the mends, of which a round has two where the first came back with questions. */
  mends: number;
  hasAsked: boolean;
  findings: Finding[];
  questions: OpenQuestion[];
  panel?: Attachment<Panel>;
}

export interface Mended {
  changed: boolean;
  decisions: FindingDecision[];
}

/** What is reviewed: a plan, a section, a fix or the whole work. */
export interface ReviewTarget {
  step: ReviewStep;
  section?: string;
  state: ReviewState;
  maxRounds: number;
  /** `earlier` tells the reviewers about the rounds before this one. */
  prompt(earlier: string): Promise<string>;
  savePrompt(round: number, prompt: string): void;
  saveReviews(round: number, panel: Panel, findings: readonly Finding[]): void;
  tryProbes?(panel: Panel): Promise<void>;
  /** Called again with the same `id` after a restart. Undefined where the builder could not do it. */
  mend(id: number, findings: readonly Finding[]): Promise<Mended | undefined>;
}

interface ReviewContext extends PanelContext {
  prompts: Prompts;
  questions: Questions;
}

/** `afterRound` continues the numbering of an earlier review of the same thing. */
export function newReview(afterRound = 0): ReviewState {
  return {
    stage: 'review',
    round: afterRound,
    countFrom: afterRound,
    mends: 0,
    hasAsked: false,
    findings: [],
    questions: [],
  };
}

export function grantMoreRounds(state: ReviewState): void {
  update(state, { stage: 'mend', countFrom: state.round, hasAsked: false });
}

/** Review, mend and review again, until nothing is open, nothing moves, or the cap is reached. */
export async function runReviewLoop(context: ReviewContext, target: ReviewTarget): Promise<void> {
  const stages = { review: hearRound, probe: weighRound, ask, mend };
  const { state } = target;
  while (state.stage !== 'done') {
    state.stage = await stages[state.stage](context, target);
    context.session.save();
  }
}

/** One round with no mending, for a review that only reports. */
export async function runOneRound(
  context: ReviewContext,
  target: Omit<ReviewTarget, 'mend' | 'maxRounds'>,
): Promise<void> {
  const { state } = target;
  if (state.stage === 'review') state.stage = await hearRound(context, target);
  context.session.save();
  await weighRound(context, target);
}

async function hearRound(context: ReviewContext, target: Omit<ReviewTarget, 'mend' | 'maxRounds'>): Promise<'probe'> {
  const { session, caller, prompts, team } = context;
  const { state, step, section } = target;
  const round = state.round + 1;
  const history = fenced(renderFindings(state.findings));
  const prompt = await target.prompt(history && prompts.render('review-again', { findings: history }));
  target.savePrompt(round, caller.fullPrompt(step, prompt));
  const panel = await convene(context, { step, section, turn: round, prompt });

  const asked = new Map(panel.reviews.flatMap(({ reply }) => reply.questions).map((open) => [open.question, open]));
  for (const { question } of session.record.decisions) asked.delete(question);
  state.findings = mergeRound(state.findings, panel, team.builder);
  update(state, {
    round,
    hasAsked: false,
    questions: [...asked.values()],
    panel: session.attachments.put(panel),
  });
  return 'probe';
}

async function weighRound(
  { session }: ReviewContext,
  target: Omit<ReviewTarget, 'mend' | 'maxRounds'>,
): Promise<'ask'> {
  const { state, step, section } = target;
  const panel = session.attachments.get(state.panel as Attachment<Panel>);
  await target.tryProbes?.(panel);
  target.saveReviews(state.round, panel, state.findings);
  const reviewers = panel.reviews.map(({ reviewer }) => reviewer);
  const findings = state.findings.map((finding) => ({ ...finding, status: fateOf(finding) }));
  session.emit({ type: 'review_finished', step, section, round: state.round, tier: panel.tier, reviewers, findings });
  return 'ask';
}

async function ask({ questions }: ReviewContext, target: ReviewTarget): Promise<'mend' | 'done'> {
  const { state, step, section } = target;
  const answers = await questions.ask(`${step}/${section}/${state.round}/${state.mends}`, state.questions);
  state.questions = [];
  const open = openFindings(state.findings);
  // An opinion is not mended after the last round, since nobody would check the mend. A probe checks its own.
  const mustMend = state.hasAsked || answers.some(({ assumed }) => !assumed) || open.some(({ probe }) => probe);
  return mustMend || (open.length > 0 && !isAtCap(target)) ? 'mend' : 'done';
}

async function mend(_context: ReviewContext, target: ReviewTarget): Promise<'ask' | 'review' | 'done'> {
  const { state } = target;
  const open = openFindings(state.findings);
  const mended = await target.mend(state.mends + 1, open);
  state.mends += 1;
  if (!mended) return 'done';

  let hasNewReason = false;
  for (const finding of open) {
    const { action, reason } = mended.decisions.findLast((decision) => isAbout(decision, finding)) ?? {};
    if (finding.probe) finding.status = 'closed';
    if (!action || reason === undefined) continue;
    const isNew = reason.trim() !== '' && reason.trim() !== finding.decision?.reason.trim();
    hasNewReason ||= isNew && finding.status === 'open';
    finding.decision = { action, reason };
    if (action === 'ask' && !state.hasAsked) {
      state.questions.push({
        question: reason || finding.title,
        detail: `About: ${finding.title}\n${finding.detail}`,
        options: [],
      });
    }
  }
  if (state.questions.length > 0) {
    state.hasAsked = true;
    return 'ask';
  }
  const hasMoved = mended.changed || hasNewReason || state.hasAsked;
  return hasMoved && !isAtCap(target) ? 'review' : 'done';
}

/** Builders write `F1`, `f1`, `F1: its title`, or the title alone. */
function isAbout({ finding: named }: FindingDecision, { id, title }: Finding): boolean {
  const namedId = /^\W*(F\d+)\b/i.exec(named)?.[1];
  return namedId ? namedId.toUpperCase() === id : isSameTitle(named, title);
}

function isAtCap({ state, maxRounds }: ReviewTarget): boolean {
  return state.round - state.countFrom >= maxRounds;
}
