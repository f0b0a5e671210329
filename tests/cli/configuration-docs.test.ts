import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { parse } from 'yaml';
import { configJsonSchema } from '../../src/cli/config/json-schema.ts';
import { configSchema } from '../../src/cli/config/schema.ts';
import { DEFAULTS } from '../../src/cli/options.ts';

const manual = readFileSync('docs/configuration.md', 'utf8');

/** Every key at any depth, with its schema. */
function keysOf({ properties = {}, additionalProperties, items, anyOf = [] }) {
  const inner = [...Object.values(properties), additionalProperties, items, ...anyOf].filter(Boolean);
  return [...Object.entries(properties), ...inner.flatMap(keysOf)];
}

const keys = keysOf(configJsonSchema());

it('documents every key and step in docs/configuration.md', () => {
  expect(keys.map(([key]) => key)).toEqual(expect.arrayContaining(['builder', 'needs_person', 'cwd', 'red']));
  expect(keys.map(([key]) => key).filter((key) => !manual.includes(`\`${key}\``))).toEqual([]);
});

it('describes every key to editors, in src/cli/config/key-help.ts', () => {
  expect(keys.filter(([, { description }]) => !description).map(([key]) => key)).toEqual([]);
});

it('gives the true defaults', () => {
  const documented = Object.keys(DEFAULTS).map((key) => [
    key,
    new RegExp(`^- \`${key}\`†? \\((\`.*?\`|\\d+)\\)`, 'm').exec(manual)?.[1].replaceAll('`', ''),
  ]);
  expect(configSchema.parse(Object.fromEntries(documented))).toEqual(DEFAULTS);
});

it('has only valid examples, as have the pages that explain its keys', () => {
  const pages = ['configuration', 'projects', 'overnight', 'gates', 'agents', 'protocol', 'security'];
  const examples = pages.flatMap((page) => [
    ...readFileSync(`docs/${page}.md`, 'utf8').matchAll(/```yaml\n(.*?)```/gs),
  ]);
  expect(examples.length).toBeGreaterThan(3);
  for (const [, example] of examples) expect(configSchema.safeParse(parse(example)).error).toBeUndefined();
});
