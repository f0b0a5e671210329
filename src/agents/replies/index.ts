import { z } from 'zod';
import { COMMIT_TYPES } from '../../plan/plan.ts';
import { DIAGNOSIS_REPLIES } from './diagnosis.ts';
import { lineNumber, list, nullable, oneOf, optionalText, question } from './fields.ts';
import { LOOP_REPLIES, WRITING_LOOP_STEPS } from './loops.ts';

/** What each step answers. A missing list is empty and a missing nullable is null. */

/** Models write `"expected": 3` where text was asked for, and the meaning is plain. */
const valueAsText = z.preprocess(
  (value) => (typeof value === 'string' || value === undefined ? value : JSON.stringify(value)),
  z.string(),
);

const requirement = z.object({
  id: z.string().min(1),
  text: z.string(),
  source: nullable(z.string()).describe("The spec's words, quoted exactly. Empty for what you add yourself"),
});

const requirementIds = list(z.string()).describe('The ids of the requirements that it tries');

const start = nullable(z.object({ command: z.string(), url: z.string() })).describe(
  'Only for an app that serves HTTP. `{port}` stands for its port in both',
);

const section = z.object({
  name: z.string().describe('kebab-case'),
  kind: oneOf(['feature', 'chore']),
  type: nullable(oneOf(COMMIT_TYPES)).describe("Its commit's type"),
  breaking: nullable(z.boolean()).describe("Whether it breaks what the project's users rely on"),
  scope: z.string(),
  size: lineNumber.describe('Roughly how many lines it adds or changes, tests included'),
  depends_on: list(z.string()).describe('Names of other sections'),
  files: list(z.string()).describe('Paths from the repository root that it creates or changes'),
  requirements: list(z.string()).describe('Requirement ids'),
  acceptance: list(z.string()),
  contracts: list(
    z.object({
      name: z.string().describe("The test's name"),
      input: valueAsText,
      expected: valueAsText,
      requirements: requirementIds,
    }),
  ),
});

const decision = z.object({
  finding: z.string().describe('Its id, such as F1'),
  action: oneOf(['fixed', 'dismissed', 'ask']),
  reason: optionalText,
});

const decomposeReply = z.object({
  summary: z.string(),
  units: list(z.object({ name: z.string().min(1), scope: z.string() })),
  questions: list(question),
});

const planReply = z.object({
  spec: optionalText.describe('Notes on the spec, if any. Never a restatement'),
  overview: optionalText.describe('Markdown'),
  test_command: nullable(z.string()),
  setup_command: nullable(z.string()),
  checks: list(z.string()).describe('Commands that lint, check types or build'),
  start,
  requirements: list(requirement),
  sections: list(section),
});

export const reviewReply = z.object({
  summary: optionalText,
  // Never defaulted: a reply without it is no review, and must not pass for a clean one.
  findings: z.array(
    z.object({
      severity: oneOf(['CRITICAL', 'WARNING', 'INFO']),
      title: z.string().min(1),
      detail: optionalText,
      file: nullable(z.string()),
      line: lineNumber,
    }),
  ),
  questions: list(question),
  probes: list(
    z.object({
      path: z.string().describe('A new test file, from the repository root'),
      content: z.string(),
      finding: nullable(z.string()).describe('The title of the finding that it proves'),
    }),
  ),
});

const reviseReply = z.object({
  decisions: list(decision),
  sections: list(section).describe('New sections, and whole replacements by name'),
  remove: list(z.string()).describe('Names of sections to drop'),
  requirements: list(requirement).describe('New requirements, and replacements by id'),
  overview: nullable(z.string()),
  test_command: nullable(z.string()),
  checks: nullable(z.array(z.string())),
  start,
});

export const workReply = z.object({
  status: oneOf(['done', 'blocked', 'dispute', 'too-large']),
  summary: optionalText,
  subject: nullable(z.string()).describe('Only where your step asks for one'),
  decisions: list(decision).describe('One for each review finding that you were given'),
  test: nullable(z.string()).describe('With dispute: the name of the disputed test'),
  covers: list(z.object({ contract: z.string(), test: z.string() })).describe(
    'Only for a contract whose test has another name',
  ),
});

const examineReply = z.object({
  scenarios: list(
    z.object({
      path: z.string().describe('A new test file, from the repository root'),
      content: z.string(),
      requirements: requirementIds,
    }),
  ),
});

const judgeReply = z.object({ test_is_wrong: z.boolean(), reason: z.string() });

export const REPLY_SCHEMAS = {
  decompose: decomposeReply,
  plan: planReply,
  'review-plan': reviewReply,
  'review-section': reviewReply,
  'review-final': reviewReply,
  'review-fix': reviewReply,
  revise: reviseReply,
  examine: examineReply,
  red: workReply,
  green: workReply,
  repair: workReply,
  merge: workReply,
  judge: judgeReply,
  ...DIAGNOSIS_REPLIES,
  ...LOOP_REPLIES,
};

export type Step = keyof typeof REPLY_SCHEMAS;
export type ReplyOf<S extends Step> = z.output<(typeof REPLY_SCHEMAS)[S]>;
export type WorkReply = z.output<typeof workReply>;
export type ReviewReply = z.output<typeof reviewReply>;
export type FindingDecision = z.output<typeof decision>;

export function mayWrite(step: Step): boolean {
  return REPLY_SCHEMAS[step] === workReply || WRITING_LOOP_STEPS.includes(step);
}

/** In the strict form that every CLI accepts. Undefined for a step whose reply is text. */
export function jsonSchemaOf(step: Step): object | undefined {
  const schema = REPLY_SCHEMAS[step];
  if (schema instanceof z.ZodString) return undefined;
  return z.toJSONSchema(schema, { target: 'draft-7', io: 'output' });
}
