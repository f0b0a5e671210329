import { z } from 'zod';
import { CLI_NAMES } from '../../agents/adapters/registry.ts';
import { REPLY_SCHEMAS } from '../../agents/replies/index.ts';
import { remedyForUnknownRule } from '../../gates/waivers.ts';
import { promiseProblem } from '../../loops/promise.ts';
import { isLocalUrl } from '../../plan/check.ts';

/** The configuration file. Flags pass through the same schema, so every value may arrive as text. */

const SECONDS_PER_UNIT: Record<string, number> = { '': 1, s: 1, m: 60, h: 3600, d: 86_400 };
const SUBJECT_PLACEHOLDERS = ['number', 'name', 'section', 'type'];

const asNumber = (value: unknown) =>
  typeof value === 'string' && value.trim() !== '' ? Number(value.replace(/^\$|_/g, '')) : value;
const asList = (value: unknown) => (Array.isArray(value) ? value : [value]);

const text = z.preprocess(
  (value) => (typeof value === 'number' ? String(value) : value),
  z.string('must be text').trim().min(1, 'must not be empty'),
);
const yesOrNo = z.boolean('must be true or false');
const number = (least: number, error: string) => z.number(error).min(least, error);
const whole = (least: number) =>
  z.preprocess(asNumber, number(least, `must be a whole number, ${least} or more`).int('must be a whole number'));
const positive = z.preprocess(asNumber, number(0.001, 'must be a number above 0'));
const duration = z.preprocess(parseDuration, number(0, 'must be a time such as 45s, 90m or 6h'));
const orNone = <T extends z.ZodType>(inner: T) =>
  z.preprocess((value) => (value === 'none' ? null : value), inner.nullable());
const listOf = <T extends z.ZodType>(item: T) => z.preprocess(asList, z.array(item));
const word = z.preprocess(
  (value) => (typeof value === 'number' || typeof value === 'boolean' ? String(value) : value),
  z.string('must be text'),
);
const words = z.array(word, 'must be a list, such as [my-agent, --flag]');
const names = z.preprocess(
  (value) => (typeof value === 'string' ? value.split(/[\s,]+/).filter((name) => name && name !== 'none') : value),
  z.array(text, 'must be a list of agent names'),
);
const patterns = listOf(text.refine(isRegExp, 'must be a regular expression'));
const insideRepository = text.refine(
  (path) => !/^\/|(^|\/)\.\.(\/|$)/.test(path),
  'must be a folder inside the repository',
);

const filledPath = text.refine((path) => path.trim() !== '', 'must be a path');

const agentSchema = z.strictObject({
  use: z.enum([...CLI_NAMES, 'host'], `must be one of ${CLI_NAMES.join(', ')} and host`).optional(),
  command: words.min(1, 'must name a program').optional(),
  acp: words.min(1, 'must name a program').optional(),
  model: text.optional(),
  bin: text.optional(),
  args: words.optional(),
  allow_overage: yesOrNo.optional(),
  env: z.record(z.string(), word).optional(),
  sandbox_write: listOf(filledPath).optional(),
  errors: z.strictObject({ limit: patterns, passing: patterns, needs_person: patterns }).partial().optional(),
});

const testCommand = z.preprocess(
  (value) => (typeof value === 'object' ? value : { run: typeof value === 'boolean' ? String(value) : value }),
  z.strictObject({ run: text, cwd: insideRepository.optional(), report: text.optional() }),
);

const waiver = z.strictObject({
  rule: text.superRefine((rule, context) => {
    const remedy = remedyForUnknownRule(rule);
    if (remedy)
      context.addIssue({ code: 'custom', message: `"${rule}" is not a gate or gate/rule`, params: { remedy } });
  }),
  paths: listOf(text),
  reason: text.optional(),
});

const subject = text
  .refine((template) => !template.includes('\n'), 'must be one line')
  .refine(
    (template) => [...template.matchAll(/\{(\w+)\}/g)].every(([, key = '']) => SUBJECT_PLACEHOLDERS.includes(key)),
    `may only use ${SUBJECT_PLACEHOLDERS.map((key) => `{${key}}`).join(', ')}`,
  );

const promise = word.refine((value) => !promiseProblem(value), { error: ({ input }) => promiseProblem(String(input)) });
const filledWord = word.refine((value) => value.trim() !== '', 'must not be empty');

export const configSchema = z
  .strictObject({
    auto: yesOrNo,
    builder: text,
    reviewers: names,
    fallback: names,
    agents: z.record(
      z.string().regex(/^[A-Za-z0-9][\w-]*$/),
      agentSchema,
      'must map names, of letters, digits and dashes, to agents',
    ),
    steps: z.strictObject(Object.fromEntries(Object.keys(REPLY_SCHEMAS).map((step) => [step, text.optional()]))),
    record: text,
    replay: text,
    test: listOf(testCommand),
    test_report: text,
    setup: text,
    checks: listOf(word),
    start: z.strictObject(
      { command: text, url: text.refine(isLocalUrl, 'must be on this machine, such as http://localhost:{port}/') },
      'must be {command, url}',
    ),
    test_timeout_seconds: positive,
    allow_failing_baseline: yesOrNo,
    waivers: z.array(waiver, 'must be a list of {rule, paths}'),
    branch: text,
    jobs: whole(1),
    worktree: yesOrNo,
    sandbox: z.preprocess(
      (value) => (value === false ? 'off' : value),
      z.enum(['auto', 'required', 'off'], 'must be auto, required or off'),
    ),
    sandbox_write: listOf(filledPath),
    test_concurrency: whole(1),
    temporal: orNone(
      text.refine((address) => /^[^\s/]+:\d+$/.test(address), 'must be HOST:PORT, such as localhost:7233, or none'),
    ),
    exchange: text,
    commit_message: subject,
    pr: yesOrNo,
    notify: text,
    thorough: yesOrNo,
    scenarios: yesOrNo,
    max_review_iterations: whole(1),
    max_section_review_iterations: whole(1),
    max_tdd_iterations: whole(1),
    max_hypotheses: whole(1),
    max_iterations: whole(0),
    max_stagnant_iterations: whole(0),
    max_consecutive_failures: whole(1),
    sleep_seconds: duration,
    completion_promise: promise,
    validate_cmd: listOf(filledWord),
    progress_scope: listOf(filledWord),
    progress_artifact: yesOrNo,
    events_format: z.enum(['tsv', 'jsonl', 'both'], 'must be tsv, jsonl or both'),
    idle_timeout_seconds: positive,
    hard_timeout_seconds: positive,
    timeout_retries: whole(0),
    max_wait: duration,
    max_cost: orNone(positive),
    max_tokens: orNone(whole(1)),
    max_duration: orNone(duration),
    max_calls: orNone(whole(1)),
  })
  .partial();

export type Config = z.output<typeof configSchema>;

/** In seconds. A bare number is seconds too. */
function parseDuration(value: unknown): unknown {
  if (typeof value !== 'string' || !/^(\d+(\.\d+)?\s*[smhd]\s*)+$|^\d+(\.\d+)?$/.test(value.trim())) return value;
  const parts = [...value.matchAll(/([\d.]+)\s*([smhd]?)/g)];
  return parts.reduce((sum, [, amount, unit = '']) => sum + Number(amount) * (SECONDS_PER_UNIT[unit] ?? 1), 0);
}

function isRegExp(source: string): boolean {
  try {
    return new RegExp(source) instanceof RegExp;
  } catch {
    return false;
  }
}
