import { z } from 'zod';
import { lineNumber, list, nullable, optionalText, question } from './fields.ts';

/** What the steps of `diagnose` answer. None of them may write. */

const MIN_HYPOTHESES = 3;

const testFile = z.object({
  path: z.string().min(1).describe('A new test file, from the repository root'),
  content: z.string().min(1),
});

const investigation = z.object({
  summary: z.string(),
  expected: optionalText,
  actual: optionalText,
  reproduction: optionalText,
  code: list(z.object({ file: z.string(), role: optionalText })),
  observations: list(z.string()),
  questions: list(question),
});

const hypothesis = z.object({
  title: z.string().min(1).describe('The cause, in one plain sentence'),
  explanation: optionalText.describe('How it leads to the symptom'),
  file: nullable(z.string()),
  line: lineNumber,
  unobvious: z.preprocess((value) => value ?? false, z.boolean()),
  evidence_for: list(z.string()),
  evidence_against: list(z.string()),
  test: nullable(testFile).describe('Null only where you can think of no test that would decide it'),
});

// Refinements, since not every CLI takes `minItems` in a schema.
const rivals = z
  .array(hypothesis)
  .refine(({ length }) => length >= MIN_HYPOTHESES, `Give ${MIN_HYPOTHESES} or more rival causes`)
  .refine((causes) => causes.some(({ unobvious }) => unobvious), 'One of the causes must be unobvious');

export const DIAGNOSIS_REPLIES = {
  investigate: investigation,
  hypothesize: z.object({ hypotheses: rivals }),
  experiment: z.object({
    test: nullable(testFile),
    reason: optionalText.describe('Without a test: why there is none'),
  }),
};
