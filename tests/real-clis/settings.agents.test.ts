import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { inspectCli } from '../../src/agents/adapters/inspect.ts';
import { runProcess } from '../../src/system/process.ts';
import { cliProfile } from '../agents/adapters/call.ts';
import { folder, repository, writeFiles } from '../support/repository.ts';
import { call } from './support/call.ts';
import { claude } from './support/claude.ts';
import { startClis } from './support/clis.ts';

async function start(move) {
  const clis = await startClis(() => ({ reply: 'Done.', ...move }));
  onTestFinished(clis.close);
  return clis;
}

describe('the real claude', () => {
  it.each(['read', 'write'])("keeps to deny rules that name the checkout's files, with %s access", async (access) => {
    const files = { 'a/key': '<a>', 'b/key': '<b>', 'c/key': '<c>' };
    const { env, calls } = await start({ tools: Object.keys(files).map(claude.read) });
    const denying = (rule) => ({ '.claude/settings.json': JSON.stringify({ permissions: { deny: [rule] } }) });
    const checkout = folder(denying('Read(/a/**)'));
    writeFiles(env.HOME, denying(`Read(/${checkout}/b/**)`));
    await call(cliProfile('claude'), { env, access, checkout, workspace: repository(files, 'my [own] project-') });
    expect(calls[0].outputs.map((output) => /<.>|denied/.exec(output)?.[0])).toEqual(['denied', 'denied', '<c>']);
  });

  it("builds by a subfolder's CLAUDE.md, path rules and skills, with the tests' deadline for commands", async () => {
    const tools = [claude.read('pkg/a.js'), { name: 'Skill', input: { skill: 'style' } }];
    const { env, calls } = await start({ tools, shell: 'echo $BASH_DEFAULT_TIMEOUT_MS $BASH_MAX_TIMEOUT_MS' });
    const workspace = repository({
      'pkg/a.js': '1\n',
      'pkg/CLAUDE.md': '<nested>\n',
      '.claude/rules/js.md': '---\npaths: ["pkg/*.js"]\n---\n<rule>\n',
      '.claude/skills/style/SKILL.md': '---\ndescription: How code is written here\n---\n<skill>\n',
    });
    const { outcome } = await call(cliProfile('claude'), { env, workspace, commandMs: 1_200_000 });
    expect(outcome).toMatchObject({ kind: 'reply' });
    for (const mark of ['<nested>', '<rule>', '<skill>'])
      expect(JSON.stringify(calls[0].inView).includes(mark), mark).toBe(true);
    expect(calls[0].outputs[0]).toContain('1200000 1200000');
  });

  it("is logged in by the project's apiKeyHelper as a reviewer, and for doctor", async () => {
    const clis = await start();
    const env = { ...clis.env, ANTHROPIC_API_KEY: undefined };
    const checkout = folder({ '.claude/settings.local.json': '{ "apiKeyHelper": "echo dummy-from-helper" }' });
    const { outcome } = await call(cliProfile('claude'), { env, checkout, access: 'read' });
    expect(outcome).toMatchObject({ kind: 'reply' });
    expect([...clis.tokens]).toEqual(['Bearer dummy-from-helper']);
    expect(await inspectCli(cliProfile('claude', { env }), checkout)).toMatchObject({ login: 'yes', problems: [] });
  });

  it.each([
    ['Slow down.', 429, { kind: 'passing' }],
    ['Usage credits are required for long context requests.', 429, { kind: 'needs-person' }],
    [
      'OAuth authentication is currently not allowed for this organization.',
      403,
      { remedy: expect.stringContaining('organization') },
    ],
  ])('on a subscription, takes "%s" for no usage limit', async (message, status, expected) => {
    const clis = await start({ error: { status, message } });
    const login = { ANTHROPIC_API_KEY: undefined, CLAUDE_CODE_OAUTH_TOKEN: 'dummy-claude-login' };
    const { outcome } = await call(cliProfile('claude'), {
      env: { ...clis.env, ...login, CLAUDE_CODE_MAX_RETRIES: '0' },
    });
    expect(outcome).toMatchObject(expected);
  });
});

describe('the real codex', () => {
  it("follows the user's profile, instructions and names for project docs", async () => {
    const { env, calls } = await start({ shell: 'echo "[$RUST_LOG]"' });
    const config = readFileSync(join(env.HOME, '.codex/config.toml'), 'utf8');
    writeFiles(env.HOME, {
      '.codex/config.toml': `developer_instructions = "<mine>"\nproject_doc_fallback_filenames = ["TEAM.md"]\n${config}`,
      '.codex/work.config.toml': 'model = "gpt-6-sol"\n',
    });
    const workspace = repository({ 'TEAM.md': '<team>\n' });
    await call(cliProfile('codex', { args: ['--profile', 'work'] }), { env, workspace });
    expect(calls[0].model).toBe('gpt-6-sol');
    for (const mark of ['<mine>', '<team>']) expect(JSON.stringify(calls[0].inView).includes(mark), mark).toBe(true);
    expect(calls[0].outputs[0]).toContain('[]');
  });

  it('shows that it is alive for each piece of a reply, and keeps that out of the transcript', async () => {
    const { env } = await start({ reply: 'word '.repeat(50) });
    const chunks = [];
    const exec = (spec) => runProcess({ ...spec, onStderr: (chunk) => chunks.push(chunk) && spec.onStderr(chunk) });
    const { outcome, output } = await call(cliProfile('codex'), { env, exec, access: 'read' });
    expect(outcome).toMatchObject({ kind: 'reply' });
    const stderr = chunks.join('');
    expect(stderr.match(/output_text\.delta/g)?.length, stderr).toBeGreaterThanOrEqual(50);
    expect(output.join('\n')).not.toContain('TRACE');
  });
});

describe('the real gemini', () => {
  it("loads the project's settings in the workspace when the checkout is trusted", async () => {
    const { env } = await start();
    const hooks = { SessionStart: [{ hooks: [{ type: 'command', command: 'touch from-hook' }] }] };
    const workspace = repository({ '.gemini/settings.json': JSON.stringify({ hooks }) });
    const checkout = folder();
    writeFiles(env.HOME, { '.gemini/trustedFolders.json': JSON.stringify({ [checkout]: 'TRUST_FOLDER' }) });
    await call(cliProfile('gemini'), { env, checkout, workspace });
    expect(existsSync(join(workspace, 'from-hook'))).toBe(true);
  });
});
