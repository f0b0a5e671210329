import { readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { Ajv } from 'ajv';
import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { configJsonSchema } from '../../../src/cli/config/json-schema.ts';
import { readConfigFile } from '../../../src/cli/config/read.ts';
import { configSchema } from '../../../src/cli/config/schema.ts';
import { angryRalph, expectExit } from '../../support/product.ts';
import { folder } from '../../support/repository.ts';

const editorAccepts = new Ajv({ strict: false }).compile(configJsonSchema());
const read = (root, path) => readFileSync(join(root, path), 'utf8');

describe('init', () => {
  it('sets what it detects, and points editors at a schema beside it', async () => {
    const root = folder({
      'package.json': JSON.stringify({ scripts: { test: 'node --test', lint: 'eslint .' }, dependencies: { a: '1' } }),
      'pnpm-lock.yaml': '',
    });
    const bin = folder({ codex: '#!/bin/sh\nexit 1', gemini: '#!/bin/sh\nexit 1' });
    const env = { PATH: `${bin}${delimiter}${process.env.PATH}` };
    expect(expectExit(await angryRalph(root, ['init'], { env }), 0).stdout).toContain('angry-ralph <spec>');
    expect(readConfigFile(join(root, 'angry-ralph.yaml'))).toMatchObject({
      builder: 'codex',
      reviewers: ['gemini'],
      test: [{ run: expect.stringMatching(/^pnpm .*test/) }],
      setup: expect.stringMatching(/^pnpm install/),
      checks: ['pnpm run lint'],
    });
    const [, schema] = /^# yaml-language-server: \$schema=(.*)/.exec(read(root, 'angry-ralph.yaml'));
    expect(JSON.parse(read(root, schema))).toEqual(configJsonSchema());
  });

  it('asks for a builder, and suggests no run, where it finds none', async () => {
    const { stdout } = expectExit(await angryRalph(folder({}), ['init']), 0);
    expect(stdout).toContain('A run needs a builder');
    expect(stdout).not.toContain('<spec>');
  });

  it.each([
    ['builder: mine', {}, /builder +mine, from your own[\s\S]*angry-ralph <spec>/],
    ['reviewers: none', { builder: 'codex' }, /reviewers +none, from your own/],
    ['bulder: mine', { builder: 'codex', reviewers: ['gemini'] }, /warning: .*bulder is an unknown key/],
  ])("does not override the user's own %s", async (own, written, said) => {
    const root = folder({});
    const bin = folder({ codex: '#!/bin/sh\nexit 1', gemini: '#!/bin/sh\nexit 1' });
    const env = {
      PATH: `${bin}${delimiter}${process.env.PATH}`,
      XDG_CONFIG_HOME: folder({ 'angry-ralph/config.yaml': own }),
    };
    expect(expectExit(await angryRalph(root, ['init'], { env }), 0).output).toMatch(said);
    expect(readConfigFile(join(root, 'angry-ralph.yaml'))).toEqual(written);
  });

  it('replaces a file only when told to, and its examples are valid', async () => {
    const root = folder({ 'angry-ralph.yaml': 'builder: mine\n' });
    expect(expectExit(await angryRalph(root, ['init']), 2).stderr).toContain('--force');
    expectExit(await angryRalph(root, ['init', '--schema']), 0);
    expect(read(root, 'angry-ralph.yaml')).toBe('builder: mine\n');

    expectExit(await angryRalph(root, ['init', '--force']), 0);
    expect(readConfigFile(join(root, 'angry-ralph.yaml'))).toEqual({});
    const examples = parse(read(root, 'angry-ralph.yaml').replace(/^# ( *[a-z_]+:)/gm, '$1'));
    expect(Object.keys(configSchema.parse(examples))).toContain('notify');
    expect(editorAccepts(examples)).toBe(true);
  });
});

describe('the JSON Schema', () => {
  it.each([
    ['test: npm test', true],
    ['test: { run: go test, cwd: api }', true],
    ['test: [npm test, { run: pytest, report: out.xml }]', true],
    ['checks: npm run lint', true],
    ['reviewers: none', true],
    ['max_wait: 1h 30m', true],
    ['max_cost: $20', true],
    ['max_cost: none', true],
    ['max_tokens: 2_000_000', true],
    ['agents: { a: { command: [x, 1], env: { DEBUG: true }, errors: { limit: quota } } }', true],
    ['waivers: [{ rule: stubs, paths: legacy }]', true],
    ['bulder: claude', false],
    ['max_tdd_iterations: many', false],
    ['max_tdd_iterations: 0', false],
    ['max_wait: soon', false],
    ['steps: { plann: claude }', false],
    ['agents: { a: { use: gpt } }', false],
    ['test: { cwd: api }', false],
  ])('agrees with the program on %s', (text, isValid) => {
    expect([configSchema.safeParse(parse(text)).success, editorAccepts(parse(text))]).toEqual([isValid, isValid]);
  });
});
