import { z } from 'zod';
import { list, nullable, oneOf, optionalText } from './fields.ts';

/** What the steps of `loop`, `work` and `prompt` answer. */

const hasText = (text: string | null) => Boolean(text?.trim());
const nonEmptyText = z.string().refine(hasText, 'must not be empty');
const nonEmptyList = (what: string) =>
  list(z.string()).refine((items) => items.some(hasText), `must not be empty: give at least one ${what}`);

const progressReply = z
  .object({
    status: oneOf(['IN_PROGRESS', 'BLOCKED', 'COMPLETE']),
    assessment: optionalText.describe('Where the work stands against the objective and each criterion'),
    evidence: nonEmptyList('observation').describe('What you ran or read, and what it showed. At least one'),
    next_step: optionalText,
    blocker_reason: nullable(z.string()).describe('With BLOCKED: what only a person can supply or decide'),
    no_change_justification: nullable(z.string()).describe('Only where no file needed to change: why not'),
  })
  .refine(({ status, blocker_reason }) => status !== 'BLOCKED' || hasText(blocker_reason), {
    path: ['blocker_reason'],
    error: 'BLOCKED needs its reason',
  });

const verdictReply = z
  .object({
    decision: oneOf(['SHIP', 'REVISE', 'BLOCKED']),
    assessment: optionalText,
    feedback: optionalText.describe('With REVISE: what to change. With BLOCKED: what a person must supply or decide'),
    evidence: nonEmptyList('observation').describe('What you checked yourself, and what it showed. At least one'),
  })
  .refine(({ decision, feedback, assessment }) => decision !== 'BLOCKED' || hasText(feedback) || hasText(assessment), {
    path: ['feedback'],
    error: 'BLOCKED needs its reason',
  });

const promptPlanReply = z.object({
  name: optionalText.describe('Two to four words in kebab-case, for the file'),
  intent: nonEmptyText.describe('What the person wants to be true afterwards'),
  context: list(z.string()).describe('Facts from the project that bear on it, each with its file'),
  gaps: list(z.object({ question: z.string(), assumption: z.string() })).describe('What the request leaves open'),
  outline: list(z.string()).describe('What the prompt must cover, in order'),
});

const writtenPrompt = z.object({
  title: nonEmptyText,
  objective: nonEmptyText.describe('Markdown'),
  acceptance_criteria: nonEmptyList('criterion').describe('Each one can be checked, and can fail'),
  constraints: list(z.string()).describe('What must not change, and what is out of scope'),
  validate_commands: list(z.string()).describe('Shell commands of this project that must pass at the end'),
});

const critiqueReply = z.object({
  assessment: nonEmptyText,
  faults: list(z.object({ fault: z.string(), fix: z.string() })),
});

export const LOOP_REPLIES = {
  loop: z.string(),
  work: progressReply,
  'work-review': verdictReply,
  'prompt-plan': promptPlanReply,
  'prompt-draft': writtenPrompt,
  'prompt-critique': critiqueReply,
  'prompt-final': writtenPrompt.extend({
    changes: list(z.string()).describe('What you changed from the draft, and why'),
  }),
};

export const WRITING_LOOP_STEPS = ['loop', 'work'];
