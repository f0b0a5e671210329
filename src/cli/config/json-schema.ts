import { z } from 'zod';
import { CONFIG_FILE } from '../../system/paths.ts';
import { KEY_HELP } from './key-help.ts';
import { configSchema } from './schema.ts';

type JsonSchema = z.core.JSONSchema.JSONSchema;

/** Other ways to write a value. A key is tried with each sample, so the editor allows just what the program does. */
const OTHER_FORMS: { sample: unknown; form: JsonSchema }[] = [
  { sample: 'any text', form: { type: 'string' } },
  { sample: 'none', form: { const: 'none' } },
  { sample: '90m', form: { type: 'string', pattern: '^([0-9.]+ *[smhd] *)+$' } },
  { sample: '$1_000', form: { type: 'string', pattern: '^\\$?[0-9_.]+$' } },
  { sample: 1, form: { type: 'number' } },
  { sample: true, form: { type: 'boolean' } },
];

/** The configuration file, for editors. */
export function configJsonSchema(): JsonSchema {
  const schema = z.toJSONSchema(configSchema, { target: 'draft-7', io: 'input', override: allowOtherForms });
  describe(schema, '');
  return { ...schema, title: CONFIG_FILE, type: ['object', 'null'] } as JsonSchema;
}

function allowOtherForms({ zodSchema, jsonSchema }: { zodSchema: z.core.$ZodTypes; jsonSchema: JsonSchema }): void {
  if (!(zodSchema instanceof z.ZodPipe)) return;
  const takes = (schema: z.core.$ZodType, sample: unknown) => z.safeParse(schema, sample).success;
  const others = OTHER_FORMS.filter(({ sample }) => takes(zodSchema, sample) && !takes(zodSchema.out, sample));
  const takesOneItem = jsonSchema.items && Array.isArray(z.parse(zodSchema.in, {}));
  const forms = takesOneItem ? [jsonSchema.items as JsonSchema] : others.map(({ form }) => form);
  if (forms.length === 0) return;
  const own = { ...jsonSchema };
  for (const key of Object.keys(jsonSchema)) delete jsonSchema[key];
  jsonSchema.anyOf = [own, ...forms];
}

function describe(schema: unknown, path: string): void {
  if (typeof schema !== 'object' || schema === null) return;
  const { properties = {}, additionalProperties, items, anyOf = [] } = schema as JsonSchema;
  for (const inner of [additionalProperties, items, ...anyOf]) describe(inner, path);
  for (const [key, inner] of Object.entries(properties)) {
    const description = KEY_HELP[path + key] ?? (path === 'steps.' ? `Who takes the ${key} step.` : undefined);
    properties[key] = { description, ...(inner as JsonSchema) };
    describe(inner, `${path}${key}.`);
  }
}
