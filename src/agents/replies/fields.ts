import { z } from 'zod';

/** The parts of a reply's schema, each forgiving where the meaning is plain. */

export const list = <T extends z.ZodType>(item: T) => z.preprocess((value) => value ?? [], z.array(item));
export const nullable = <T extends z.ZodType>(inner: T) => z.preprocess((value) => value ?? null, inner.nullable());
export const optionalText = z.preprocess((value) => value ?? '', z.string());
/** Also as text, and the first line of a range such as "12-15". */
export const lineNumber = z.preprocess(
  (value) => (typeof value === 'string' ? Number(/^\d+/.exec(value)?.[0]) || null : (value ?? null)),
  z.number().nullable(),
);

export function oneOf<const T extends readonly [string, ...string[]]>(values: T) {
  const inAnyCase = (value: unknown) =>
    values.find((known) => typeof value === 'string' && known.toLowerCase() === value.toLowerCase()) ?? value;
  return z.preprocess(inAnyCase, z.enum(values));
}

export const question = z.object({
  question: z.string().min(1),
  options: list(z.string()).describe('Two to four suggested answers'),
  assumption: optionalText.describe('The safest usual answer, taken when nobody can be asked'),
});
