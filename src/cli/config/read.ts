import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { isNode, isPair, isScalar, visit } from 'yaml';
import { z } from 'zod';
import { readTextFile } from '../../system/decode.ts';
import { UsageError } from '../../system/errors.ts';
import { isObject } from '../../system/files.ts';
import { didYouMean } from '../../system/suggest.ts';
import { lineAt } from '../../system/text.ts';
import { dataOf, findPasteError, parseYamlDocument, YamlError } from '../../system/yaml.ts';
import { type Config, configSchema } from './schema.ts';

/** What holds for all of this user's projects. */
export function readUserConfig(): Config {
  const path = join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'angry-ralph', 'config.yaml');
  return existsSync(path) ? readConfigFile(path) : {};
}

export function readConfigFile(path: string): Config {
  const text = readTextFile(path, { label: 'configuration', mayBeEmpty: true });
  try {
    return parseConfig(text, path);
  } catch (error) {
    const fault = error instanceof UsageError ? findPasteError(text) : error;
    if (!(fault instanceof YamlError)) throw error;
    const place = `${path}, line ${lineAt(text, fault.offset)}`;
    throw new UsageError(`${place}: the YAML is not valid. ${fault.message}.`, fault.remedy);
  }
}

function parseConfig(text: string, path: string): Config {
  const at = (offset = 0) => `${path}, line ${lineAt(text, offset)}`;
  const document = parseYamlDocument(text);
  const offsets = new Map<string, number | undefined>();
  visit(document, {
    Scalar(_, scalar) {
      if (scalar.type !== 'PLAIN' || typeof scalar.value !== 'string') return;
      if (/^[“‘„].*[”’“]$/.test(scalar.value))
        throw new YamlError(scalar.range?.[0] ?? 0, 'It has curly quotes around a value', 'Type straight quotes.');
      // A command copied from a web page may have no-break spaces, which the shell does not split on. Quoted values keep them.
      scalar.value = scalar.value.replace(/(?<=\S)\u00a0(?=\S)/g, ' ');
    },
    Pair(_, pair, ancestors) {
      const keys = [...ancestors, pair].filter(isPair).map(({ key }) => String(key));
      if (isNode(pair.key) && !offsets.has(keys.join('.'))) offsets.set(keys.join('.'), pair.key.range?.[0]);
      // A key with nothing after it is one that the user has not filled in.
      return isScalar(pair.value) && pair.value.value === null ? visit.REMOVE : undefined;
    },
  });
  const offsetOf = (keys: string[]): number | undefined =>
    keys.length > 0 ? (offsets.get(keys.join('.')) ?? offsetOf(keys.slice(0, -1))) : 0;
  const values: unknown = dataOf(document) ?? {};
  if (!isObject(values))
    throw new UsageError(`${path} does not hold "key: value" lines.`, 'Write it as in docs/configuration.md.');
  return validate(values, (keys) => `${at(offsetOf(keys))}: ${keys.join('.')}`);
}

export function readFlags(flags: Record<string, unknown>): Config {
  return validate(flags, ([key = '']) => `--${key.replaceAll('_', '-')}`);
}

function validate(values: Record<string, unknown>, name: (keys: string[]) => string): Config {
  const result = configSchema.safeParse(values);
  if (result.success) return result.data;
  const { issues } = result.error;
  const issue = issues.find(({ code }) => code === 'unrecognized_keys') ?? (issues[0] as z.core.$ZodIssue);
  const keys = issue.path.filter((key) => typeof key === 'string');
  if (issue.code === 'unrecognized_keys') {
    const [unknown = ''] = issue.keys;
    throw new UsageError(
      `${name([...keys, unknown])} is an unknown key.`,
      didYouMean(unknown, knownKeysAt(configSchema, issue.path)),
    );
  }
  const remedy: unknown = issue.code === 'custom' && issue.params?.remedy;
  const problem = issue.message.replace(/^Invalid input: expected (\w+).*/, 'must hold "key: value" lines');
  throw new UsageError(
    `${name(keys)} ${problem}.`,
    typeof remedy === 'string' ? remedy : 'Correct it, then run again.',
  );
}

function knownKeysAt(schema: z.core.$ZodType, path: readonly PropertyKey[]): string[] {
  const [key, ...rest] = path;
  if (schema instanceof z.ZodOptional) return knownKeysAt(schema.unwrap(), path);
  if (schema instanceof z.ZodPipe) return knownKeysAt(schema.out, path);
  if (schema instanceof z.ZodArray) return knownKeysAt(schema.element, rest);
  if (schema instanceof z.ZodRecord) return knownKeysAt(schema.valueType, rest);
  if (!(schema instanceof z.ZodObject)) return [];
  return key === undefined ? Object.keys(schema.shape) : knownKeysAt(schema.shape[String(key)], rest);
}
