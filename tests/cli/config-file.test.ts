import { join } from 'node:path';
import { expect, it } from 'vitest';
import { readConfigFile } from '../../src/cli/config/read.ts';
import { angryRalph, expectExit } from '../support/product.ts';
import { folder, repository } from '../support/repository.ts';

const read = (text) => readConfigFile(join(folder({ 'a.yaml': text }), 'a.yaml'));
const CLEAN = 'jobs: 2\nsetup: npm ci\n';
const laughs = Array.from({ length: 9 }, (_, n) => `a${n + 1}: &a${n + 1} [${`*a${n}, `.repeat(9)}]\n`).join('');

it.each([`---\n${CLEAN}---\n`, `${CLEAN}...\n`, `${CLEAN}branch:\n`, CLEAN.replace(' ci', '\u00a0ci')])(
  'reads %j as the clean file',
  (text) => expect(read(text)).toEqual({ jobs: 2, setup: 'npm ci' }),
);

it.each([
  ['a no-break space after a key', 'jobs: 2\nsetup:\u00a0npm ci\nauto: true\n', /line 2: .*no-break space/],
  ['a no-break space in its only line', 'jobs:\u00a02\n', /line 1: .*no-break space/],
  ['no-break spaces to indent', 'agents:\n\u00a0\u00a0claude: {}\n', /line 2: .*no-break space/],
  ['a code fence round it', `\`\`\`yaml\n${CLEAN}\`\`\`\n`, /line 1: .*code fence/],
  ['a zero-width space', 'jobs: 2\n\u200bauto: true\n', /line 2: .*invisible character/],
  ['a full-width colon', 'jobs: 2\nauto：true\n', /line 2: .*full-width colon/],
  ['curly quotes', 'jobs: 2\nsetup: “npm ci”\n', /line 2: .*curly quotes/],
  ['a second document', `${CLEAN}---\nauto: true\n`, /line 3: .*second document/],
  ['an alias with no anchor', 'setup: *all\n', /Unresolved alias/],
  ['an alias in itself', 'checks: &a [*a]\n', /holds itself/],
  ['aliases that multiply', `a0: &a0 x\n${laughs}`, /Excessive alias count/],
  ['lists in lists', '- '.repeat(500_000), /nested more than 100 levels/],
  ['endless keys', Array.from({ length: 200_000 }, (_, n) => `k${n}: 1\n`).join(''), /more than 10000 keys/],
])('names the cause for %s', (_, text, cause) => expect(() => read(text)).toThrow(cause));

it('refuses a megabyte of brackets in little memory', async () => {
  const root = repository({ 'angry-ralph.yaml': '['.repeat(2 ** 20), 'spec.md': 'A' });
  const result = await angryRalph(root, ['architect', 'spec.md'], { env: { NODE_OPTIONS: '--max-old-space-size=64' } });
  expect(expectExit(result, 2).stderr).toContain('nested more than 100 levels');
});
