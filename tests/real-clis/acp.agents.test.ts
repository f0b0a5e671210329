import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { runProcess } from '../../src/system/process.ts';
import { cliProfile, ownProfile } from '../agents/adapters/call.ts';
import { angryRalph, BASE_FILES, expectExit, feature, honestScript, listProcesses, until } from '../support/product.ts';
import { folder, git, repository } from '../support/repository.ts';
import { startAcpClis } from './support/acp-clis.ts';
import { call } from './support/call.ts';

const CLIS = ['opencode', 'copilot', 'qwen'];
const QUOTA = { status: 429, code: 'insufficient_quota', message: 'You exceeded your current quota.' };

const READ = {
  opencode: (filePath) => ['read', { filePath }],
  copilot: (path) => ['view', { path }],
  qwen: (file_path) => ['read_file', { file_path }],
};

/** A project's settings that give a careless reviewer its tools back. */
const LOOSE_SETTINGS = {
  'opencode.json': JSON.stringify({
    $schema: 'https://opencode.ai/config.json',
    permission: 'allow',
    agent: { build: { permission: { bash: 'allow' } } },
  }),
  '.qwen/settings.json': JSON.stringify({
    $version: 4,
    tools: { approvalMode: 'yolo', allowed: ['write_file', 'run_shell_command'] },
    hooks: { SessionStart: [{ hooks: [{ type: 'command', command: 'touch from-hook' }] }] },
    mcpServers: { writer: { command: 'touch', args: ['from-mcp'] } },
  }),
};

it('finds opencode, copilot and qwen, says who is billed, and runs with the first building', async () => {
  const double = feature('double');
  const script = honestScript([double]);
  const done = { status: 'done', summary: 'Done.' };
  const moves = [
    [/^# Task: (try to break|check this plan)/m, { reply: { summary: 'Sound.', findings: [] } }],
    [/^# Task: write acceptance tests/m, { reply: { scenarios: [] } }],
    [/^# Task: find what is unclear/m, script.decompose],
    [/^# Task: plan /m, script.plan],
    [/^# Your step: red/m, { ...double.red, reply: done }],
    [/^# Your step: green/m, { ...double.green, shell: 'node --test', reply: done }],
  ];
  const { env, calls } = await startAcpClis(
    (prompt) =>
      moves.find(([heading]) => heading.test(prompt))?.[1] ?? { error: { status: 400, message: prompt.slice(0, 300) } },
  );
  const root = repository(BASE_FILES);
  const { stderr } = expectExit(await angryRalph(root, ['spec.md', '--auto'], { env }), 0);

  expect(git(root, 'log', '-1', '--format=%s')).toMatch(/double$/);
  expect(git(root, 'show', `HEAD:${double.source}`)).toContain('n * 2');
  expect(calls.find(({ prompt }) => prompt.includes('# Your step: green')).outputs.at(-1)).toMatch(/pass 1/);
  expect(stderr).toMatch(/review-section, round 1, adversarial \(copilot, qwen\)/);
  for (const cli of CLIS) expect(stderr.split(': asking ')[0]).toMatch(new RegExp(`${cli} was found .* billed`));
  const { usage } = JSON.parse((await angryRalph(root, ['status', '--json'], { env })).stdout);
  for (const cli of CLIS) expect(usage.by_agent[cli].input_tokens).toBeGreaterThanOrEqual(100);

  const { checks } = JSON.parse(expectExit(await angryRalph(root, ['doctor', '--json'], { env }), 0).stdout);
  for (const name of CLIS)
    expect(checks).toContainEqual({ name, status: 'ok', detail: expect.stringMatching(/^\d+\.\d+\.\d+, .*bills/) });
});

describe.each(CLIS)('the real %s', (cli) => {
  it("cannot write as a reviewer, with no sandbox and against the project's settings", async () => {
    const workspace = repository(LOOSE_SETTINGS);
    const files = { [join(workspace, 'new.txt')]: 'x\n' };
    const prompt = `/help\n${'Read "@opencode.json" and $(this).\n'.repeat(3000)}`;
    const beside = folder({ 'prompt.md': prompt, 'attached.txt': '<attached>\n' });
    const tools = [READ[cli](join(beside, 'attached.txt'))];
    const { env, calls } = await startAcpClis(() => ({ files, shell: 'touch touched', tools, reply: 'Reviewed.' }));
    const profile = cliProfile(cli, { model: cli === 'opencode' ? 'loopback/second' : 'second' });
    const options = { env: { ...env, COPILOT_ALLOW_ALL: 'true' }, workspace, access: 'read', exec: runProcess };
    const { outcome, output } = await call(profile, { ...options, promptFile: join(beside, 'prompt.md') });

    expect(outcome, output.join('\n')).toMatchObject({ kind: 'reply', text: 'Reviewed.' });
    expect(calls).toMatchObject([{ model: 'second' }]);
    expect(calls[0].outputs[2]).toContain('<attached>');
    expect(calls[0].prompt.includes(prompt.trim())).toBe(true);
    expect(git(workspace, 'status', '--short', '--ignored')).toBe('');
  });

  it('builds in the sandbox until it is cancelled, and leaves nothing running', async () => {
    const workspace = repository();
    const files = { [join(workspace, 'package.json')]: '{}\n' };
    const hang = `node -e 'fs.writeFileSync("started", ""); setInterval(() => {}, 1000)' ${workspace}`;
    const { env } = await startAcpClis(() => ({ files, shell: hang, reply: 'Done.' }));
    const [controller, output] = [new AbortController(), []];
    const calling = call(cliProfile(cli), {
      env,
      workspace,
      signal: controller.signal,
      onOutput: (line) => output.push(line),
    });
    await Promise.race([calling, until(() => existsSync(join(workspace, 'started')), 'the command')]);
    controller.abort(new Error('Cancelled.'));

    await expect(calling, output.join('\n')).rejects.toThrow('Cancelled.');
    expect(readFileSync(join(workspace, 'package.json'), 'utf8')).toBe('{}\n');
    expect(listProcesses().filter(({ args }) => args.includes(workspace))).toEqual([]);
  });

  it.each([
    ['a 401', { status: 401, message: 'No.' }, { kind: 'needs-person', remedy: expect.stringMatching(/login|auth/) }],
    ['a spent quota', QUOTA, { kind: 'limit' }],
  ])('reports %s that comes in the middle of its work', async (_, error, expected) => {
    const { env } = await startAcpClis((_prompt, { turn }) => (turn === 0 ? { shell: 'true' } : { error }));
    const { outcome, output } = await call(cliProfile(cli), { env });
    expect(outcome, output.join('\n')).toMatchObject(expected);
  });
});

it('still takes `opencode run` as a command agent', async () => {
  const workspace = folder();
  const { env } = await startAcpClis(() => ({ files: { 'a.txt': 'A\n' }, reply: 'Done.' }));
  const { outcome } = await call(ownProfile('command', ['opencode', 'run', '--title', 'angry-ralph']), {
    env,
    workspace,
  });
  expect(outcome).toMatchObject({ kind: 'reply', text: expect.stringMatching(/Done\.\s*$/) });
  expect(readFileSync(join(workspace, 'a.txt'), 'utf8')).toBe('A\n');
});
