import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { billedKey, findProgram, inspectCli } from '../../../src/agents/adapters/inspect.ts';
import { folder } from '../../support/repository.ts';
import { cliProfile, ownProfile } from './call.ts';
import { standIn } from './stand-in.ts';

const geminiHome = (type) =>
  folder({ '.gemini/settings.json': `// mine\n{"security":{"auth":{"selectedType":"${type}"}}}` });

describe('findProgram', () => {
  it("looks in the workspace and on the profile's PATH", () => {
    const root = folder({ 'bin/claude': '#!/bin/sh\n' });
    const found = join(root, 'bin/claude');
    expect(findProgram(ownProfile('command', ['bin/claude']), root)).toBe(found);
    expect(findProgram(cliProfile('claude', { env: { PATH: join(root, 'bin') } }), '/')).toBe(found);
    expect(findProgram(cliProfile('claude'), root)).toBeUndefined();
  });
});

describe('billedKey', () => {
  it.each([
    ['claude', () => ({ ANTHROPIC_API_KEY: 'k' }), 'ANTHROPIC_API_KEY'],
    ['claude', () => ({ ANTHROPIC_API_KEY: 'k', CLAUDE_CODE_USE_BEDROCK: '1' }), undefined],
    ['codex', () => ({ CODEX_API_KEY: 'k' }), 'CODEX_API_KEY'],
    ['codex', () => ({ OPENAI_API_KEY: 'k' }), undefined],
    ['gemini', () => ({ GEMINI_API_KEY: 'k' }), 'GEMINI_API_KEY'],
    ['gemini', () => ({ GEMINI_API_KEY: 'k', HOME: geminiHome('oauth-personal') }), undefined],
    ['gemini', () => ({ GOOGLE_API_KEY: 'k', HOME: geminiHome('vertex-ai') }), 'GOOGLE_API_KEY'],
  ])('%s (%#)', (cli, env, expected) => {
    expect(billedKey(cliProfile(cli), env())).toBe(expected);
  });

  it('names none when the profile blanks the key', () => {
    expect(
      billedKey(cliProfile('claude', { env: { ANTHROPIC_API_KEY: '' } }), { ANTHROPIC_API_KEY: 'k' }),
    ).toBeUndefined();
  });
});

describe('inspectCli', () => {
  it('says how to install a CLI that is missing or broken', async () => {
    const remedy = expect.stringContaining('npm install -g @openai/codex');
    expect(await inspectCli(cliProfile('codex'))).toMatchObject({ login: 'unknown', problems: [{ remedy }] });
    const { bin } = standIn({ stderr: 'Missing optional dependency', exitCode: 1 });
    expect(await inspectCli(cliProfile('codex', { bin }))).toMatchObject({
      path: bin,
      problems: [{ message: 'codex does not run: Missing optional dependency', remedy }],
    });
  });

  it('does not guess at a login from an answer that it does not know', async () => {
    const { bin } = standIn({ stdout: '9.0.1-beta.2 (Claude Code)\n' });
    expect(await inspectCli(cliProfile('claude', { bin }))).toEqual({
      path: bin,
      version: '9.0.1-beta.2',
      login: 'unknown',
      problems: [],
    });
  });
});
