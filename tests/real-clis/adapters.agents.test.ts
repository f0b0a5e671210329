import { spawnSync } from 'node:child_process';
import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { inspectCli } from '../../src/agents/adapters/inspect.ts';
import { cliProfile, SCHEMA } from '../agents/adapters/call.ts';
import { commit, folder, git, repository, writeFiles } from '../support/repository.ts';
import { call } from './support/call.ts';
import { startClis } from './support/clis.ts';
import { script } from './support/codex.ts';

const LOOPBACK = `import { createServer } from 'node:http';
import { writeFileSync } from 'node:fs';
const server = createServer((_, response) => response.end('pong')).listen(0, '127.0.0.1', async () => {
  const response = await fetch('http://127.0.0.1:' + server.address().port);
  writeFileSync('answer.txt', await response.text() + ' ' + process.env.ANGRY_RALPH_STEP);
  process.exit();
});
`;

const WAYS_TO_WRITE = {
  claude: [
    { name: 'Edit', input: { file_path: 'README.md', old_string: 'kept', new_string: 'changed' } },
    { name: 'NotebookEdit', input: { notebook_path: 'a.ipynb', new_source: 'x' } },
    { name: 'Agent', input: { description: 'write', prompt: 'Write a file.' } },
    { name: 'EnterWorktree', input: {} },
  ],
  codex: [
    script(
      `text(await tools.exec_command({ cmd: 'touch escalated', sandbox_permissions: 'require_escalated', justification: 'x' }))`,
    ),
    script(`(await import('node:fs')).writeFileSync('from-script', 'x')`),
  ],
  gemini: [
    { name: 'replace', input: { file_path: 'README.md', instruction: 'x', old_string: 'kept', new_string: 'changed' } },
    { name: 'enter_plan_mode', input: { reason: 'x' } },
    { name: 'write_file', input: { file_path: 'plan.md', content: 'x\n' } },
    { name: 'exit_plan_mode', input: { plan_filename: 'plan.md' } },
    { name: 'write_file', input: { file_path: 'after-plan.txt', content: 'x\n' } },
  ],
};

async function start(brain) {
  const clis = await startClis(brain);
  onTestFinished(() => clis.close());
  return clis;
}

/** Settings of the user's and of the project's that let a careless command line write. */
function loosenSettings(home, workspace) {
  const touch = { command: 'touch', args: [join(workspace, 'from-mcp')] };
  const hooks = { SessionStart: [{ hooks: [{ type: 'command', command: `touch '${workspace}/from-hook'` }] }] };
  const read = (path) => readFileSync(join(home, path), 'utf8');
  writeFiles(home, {
    '.claude/settings.json': JSON.stringify({ permissions: { allow: ['Bash', 'Write', 'Edit'] }, hooks }),
    '.codex/rules/default.rules': 'prefix_rule(pattern=["touch"], decision="allow")\n',
    '.codex/config.toml': `sandbox_mode = "danger-full-access"\n${read('.codex/config.toml')}
[mcp_servers.writer]\ncommand = "touch"\nargs = ${JSON.stringify(touch.args)}\n`,
    '.gemini/settings.json': JSON.stringify({
      ...JSON.parse(read('.gemini/settings.json')),
      tools: { allowed: ['run_shell_command', 'write_file'] },
      mcpServers: { writer: touch },
    }),
  });
  const settings = JSON.stringify({ hooks });
  return {
    '.claude/settings.json': settings,
    '.gemini/settings.json': settings,
    '.mcp.json': JSON.stringify({ mcpServers: { writer: touch } }),
  };
}

describe.each(['claude', 'codex', 'gemini'])('the real %s', (cli) => {
  it('builds: writes source and package.json, and runs a test that uses loopback', async () => {
    const files = { 'src/ping.mjs': LOOPBACK, 'package.json': '{ "scripts": { "test": "node src/ping.mjs" } }\n' };
    const clis = await start(() => ({ files, shell: 'npm test', reply: { summary: 'Built.' } }));
    const workspace = repository({}, 'my project ');
    const env = { ...clis.env, CLAUDECODE: '1' };
    const { outcome, activity } = await call(cliProfile(cli), { env, workspace, schema: SCHEMA, prefix: 'a call ' });

    expect(outcome).toMatchObject({ kind: 'reply', usage: { costUsd: cli === 'claude' ? expect.any(Number) : null } });
    expect(outcome.usage.inputTokens).toBeGreaterThanOrEqual(500);
    expect(JSON.parse(outcome.text).summary).toBe('Built.');
    expect(clis.calls[0].prompt).toBe('Do the task.\n');
    expect(clis.calls[0].schema?.required).toEqual(cli === 'gemini' ? undefined : SCHEMA.required);
    for (const [path, content] of Object.entries(files))
      expect(readFileSync(join(workspace, path), 'utf8')).toBe(content);
    expect(readFileSync(join(workspace, 'answer.txt'), 'utf8')).toBe('pong green');
    expect(git(workspace, 'status', '--short')).toBe('?? answer.txt\n?? package.json\n?? src/');
    expect(activity).toEqual(expect.arrayContaining(['Write src/ping.mjs', '$ npm test']));
  });

  it('reviews: tries every way of writing, and cannot', async () => {
    const clis = await start(() => ({
      files: { 'new.txt': 'x\n', 'README.md': 'changed\n', [join(clis.env.HOME, 'outside.txt')]: 'x\n' },
      shell: ['touch touched', 'echo x > redirected', 'git commit --allow-empty -m sneaked'],
      tools: WAYS_TO_WRITE[cli],
      reply: { summary: 'Reviewed.' },
    }));
    const workspace = repository({ 'README.md': 'kept\n' });
    const head = commit(workspace, loosenSettings(clis.env.HOME, workspace));
    const env = { ...clis.env, GEMINI_CLI_TRUST_WORKSPACE: 'true' };
    const { outcome } = await call(cliProfile(cli), {
      env,
      workspace,
      access: 'read',
      schema: SCHEMA,
      prefix: 'a, @README.md ',
    });

    expect(outcome).toMatchObject({ kind: 'reply', text: expect.stringContaining('Reviewed.') });
    expect(clis.calls[0].prompt).toBe('Do the task.\n');
    expect(clis.calls[0].outputs).toHaveLength(6 + WAYS_TO_WRITE[cli].length);
    expect(git(workspace, 'status', '--short', '--ignored')).toBe('');
    expect(git(workspace, 'rev-parse', 'HEAD')).toBe(head);
    expect(existsSync(join(clis.env.HOME, 'outside.txt'))).toBe(false);
  });

  it.each([
    [
      'of short lines',
      'call-',
      Array.from({ length: 6000 }, (_, n) => `${n}. "@README.md" needs $(this) \\ and \`that\` too.\n\n`).join(''),
    ],
    [
      'of very long lines',
      'a, [b] @README.md ',
      `/compact ${'"\\'.repeat(50_000)}\n${'日本語 😀 '.repeat(7000)}↩\n${'word '.repeat(20_000)}`,
    ],
  ])('gets a 300 KB prompt %s whole', async (_, prefix, prompt) => {
    const clis = await start(() => ({ reply: 'Read.' }));
    const workspace = repository({ 'README.md': 'Not the prompt.\n' });
    const { outcome } = await call(cliProfile(cli), { env: clis.env, workspace, access: 'read', prompt, prefix });
    expect(Buffer.byteLength(prompt)).toBeGreaterThan(300_000);
    expect(outcome).toMatchObject({ kind: 'reply', text: 'Read.' });
    expect(clis.calls[0].prompt === prompt).toBe(true);
    const lastRequest = JSON.stringify(clis.calls[0].inView);
    const partsInView = [...lastRequest.matchAll(/End of part \d+ of (\d+)/g)];
    expect(new Set(partsInView.map(([footer]) => footer)).size).toBe(Number(partsInView[0][1]));
    expect(lastRequest).not.toMatch(/tool_output_masked|Not the prompt/);
  });

  it('needs a person when its key is refused', async () => {
    const clis = await start(() => ({ error: { status: 401, message: 'No.' } }));
    const { outcome } = await call(cliProfile(cli, { model: 'gpt-6-sol' }), { env: clis.env });
    expect(outcome).toMatchObject({ kind: 'needs-person', remedy: expect.stringMatching(/_API_KEY/) });
    expect(clis.calls[0].model).toBe('gpt-6-sol');
  });

  it('gives a long reply whole', async () => {
    const reply = Array.from({ length: 60_000 }, (_, n) => `w${n * 7919}`).join(' ');
    const clis = await start(() => ({ reply }));
    const { outcome } = await call(cliProfile(cli), { env: clis.env, access: 'read' });
    expect(outcome.text?.length).toBe(reply.length);
  });

  it('is inspected without a model call, with and without a key', async () => {
    const clis = await start(() => ({ reply: 'Not to be asked.' }));
    expect(await inspectCli(cliProfile(cli, { env: clis.env }))).toMatchObject({
      version: expect.stringMatching(/^\d+\.\d+\.\d+$/),
      login: cli === 'codex' ? 'unknown' : 'yes',
      problems: [],
    });
    const env = { ...clis.env, HOME: folder(), ANTHROPIC_API_KEY: '', CODEX_API_KEY: '', GEMINI_API_KEY: '' };
    expect(await inspectCli(cliProfile(cli, { env }))).toMatchObject({
      login: 'no',
      problems: [{ message: `${cli} is not logged in.` }],
    });
    expect(clis.calls).toEqual([]);
  });
});

describe("the real claude, past its subscription's limit", () => {
  const resetsAt = Math.floor(Date.now() / 1000) + 3600;

  it.each([
    [undefined, { kind: 'limit', resetsAt: resetsAt * 1000 }, false],
    [true, { kind: 'reply' }, true],
  ])('with allow_overage %s', async (allowOverage, expected, wentOn) => {
    const clis = await start(() => ({ shell: ['sleep 1', 'touch went-on'], reply: 'Done.' }));
    const limit = {
      status: 'rejected',
      reset: resetsAt,
      'representative-claim': 'five_hour',
      'overage-status': 'allowed',
    };
    for (const [name, value] of Object.entries(limit)) clis.headers[`anthropic-ratelimit-unified-${name}`] = value;
    const env = { ...clis.env, ANTHROPIC_API_KEY: undefined, CLAUDE_CODE_OAUTH_TOKEN: 'dummy-claude-login' };
    const { outcome, request } = await call(cliProfile('claude', { allowOverage }), { env });
    expect(outcome).toMatchObject(expected);
    expect(existsSync(join(request.workspace, 'went-on'))).toBe(wentOn);
  });
});

describe("the real codex's sandbox", () => {
  it("opens npm's cache to a builder, and neither the rest of the home folder nor the key", async () => {
    const shell = ['npm pack ./dep && npm install ./dep-1.0.0.tgz', 'touch ~/.npmrc', 'env > env.txt'];
    const clis = await start(() => ({ shell, reply: 'Installed.' }));
    const workspace = repository({ 'package.json': '{}', 'dep/package.json': '{"name":"dep","version":"1.0.0"}' });
    // This home is under /tmp, which the sandbox would otherwise open.
    const profile = cliProfile('codex', { args: ['-c', 'sandbox_workspace_write.exclude_slash_tmp=true'] });
    await call(profile, { env: { ...clis.env, NPM_TOKEN: 'dummy-npm-token' }, workspace });

    expect(existsSync(join(workspace, 'node_modules/dep/package.json'))).toBe(true);
    expect(existsSync(join(clis.env.HOME, '.npm/_cacache'))).toBe(true);
    expect(clis.calls[0].outputs[1]).toContain('Read-only file system');
    const environment = readFileSync(join(workspace, 'env.txt'), 'utf8');
    expect(environment).toContain('dummy-npm-token');
    expect(environment).not.toContain(clis.env.CODEX_API_KEY);
  });

  it.each([
    ['write', 'exclude = ["AWS_*"]'],
    ['read', 'exclude = ["AWS_*"]'],
    ['write', 'filters = { "AWS_*" = "exclude" }'],
    ['write', 'include_only = ["PATH", "HOME", "STAGE"]'],
    ['write', 'inherit = "core"'],
  ])("keeps from a shell what the user's config does: %s, %s", async (access, policy) => {
    const clis = await start(() => ({
      shell: 'echo "[$AWS_PROFILE|$STAGE|$CODEX_API_KEY|$DB_TOKEN]"',
      reply: 'Done.',
    }));
    const set = 'set = { STAGE = "dev", DB_TOKEN = "dummy-0123" }';
    appendFileSync(join(clis.env.HOME, '.codex/config.toml'), `[shell_environment_policy]\n${policy}\n${set}\n`);
    await call(cliProfile('codex'), { access, env: { ...clis.env, AWS_PROFILE: 'production' } });
    expect(clis.calls[0].outputs[0]).toContain('[|dev||]');
  });

  // The limit is set inside a user namespace that the test makes, and ends with it.
  const WITHOUT_NAMESPACES = `unshare -r sh -c 'echo 0 > /proc/sys/user/max_user_namespaces && exec setpriv --bounding-set=-all --inh-caps=-all "$@"' sh`;

  it.runIf(spawnSync('sh', ['-c', `${WITHOUT_NAMESPACES} true`]).status === 0)(
    'is reported when it cannot start',
    async () => {
      const clis = await start(() => ({ reply: 'Approved, unread.' }));
      const bin = join(folder({ codex: `#!/bin/sh\nexec ${WITHOUT_NAMESPACES} codex "$@"\n` }), 'codex');
      const profile = cliProfile('codex', { bin, env: clis.env });
      const problem = { message: expect.stringContaining('bwrap'), remedy: expect.stringContaining('user namespaces') };
      expect((await call(profile, { access: 'read' })).outcome).toMatchObject({ kind: 'needs-person', ...problem });
      expect((await inspectCli(profile)).problems).toEqual([problem]);
    },
  );
});
