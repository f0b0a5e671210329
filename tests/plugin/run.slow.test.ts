import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { installPacked } from '../packaging/npm.ts';
import { angryRalph, expectExit, feature, honestScript, project, until } from '../support/product.ts';
import { folder, writeFiles } from '../support/repository.ts';
import { AWKWARD, conversation, heard, transcriptOf } from './support.ts';

function hosted(features = [feature('double')]) {
  const demo = project({ features });
  onTestFinished(() => demo.cli('cancel'));
  const owner = conversation(demo.root, 'A', demo.env);
  const script = honestScript(features);
  const next = async () => {
    const found = JSON.parse(expectExit(await owner.cli('next', '--json'), 0).stdout);
    return found.type === 'working' ? next() : found;
  };
  /** As one of the plugin's subagents, whose reply only the hook saves. */
  const work = async (request, changes = {}) => {
    const { files = {}, reply } = script[request.step] ?? script[`${request.step}:${request.section?.slice(11)}`] ?? {};
    writeFiles(request.workspace, files);
    const agent_transcript_path = transcriptOf(heard(`Prompt: ${request.prompt_file}`));
    const message = JSON.stringify({ ...(reply ?? { status: 'done', findings: [] }), ...changes });
    const subagent = { agent_id: 'a1', agent_type: 'angry-ralph:reader', agent_transcript_path };
    expect(await owner.stop(message, subagent)).toBeUndefined();
    expectExit(await owner.cli('reply', request.id, '--file', request.reply_file), 0);
  };
  const serve = async (last) => {
    const request = await next();
    if (request.type !== 'request' || request.step === last) return request;
    await work(request);
    return serve(last);
  };
  return { demo, owner, other: conversation(demo.root, 'B', demo.env), next, work, serve };
}

describe('a run through the plugin', () => {
  it('takes several specs, may write the reply without asking, and lets no loop start beside it', async () => {
    const { demo, owner, next } = hosted();
    demo.write({ 'more notes.md': 'Be brief.\n' });
    expectExit(await owner.type('angry-ralph', '@spec.md "more notes.md" --auto'), 0);
    const { reply_file } = await next();
    expect(JSON.parse(demo.read('.ralph-state/pipeline.json')).spec_file).toBe('spec.md, more notes.md');

    const [, pattern] = /Edit\(\/\/\*\*(.*reply.txt)\)/.exec(readFileSync('plugin/commands/angry-ralph.md', 'utf8'));
    expect(reply_file).toMatch(new RegExp(`${pattern.replaceAll('*', '[^/]*')}$`));

    expect(expectExit(await owner.type('ralph-loop', 'Tidy up'), 2).stderr).toContain('pipeline run is under way');
    expect(owner.loop()).toBeUndefined();
  });

  it("does not start until the conversation's loop has been cancelled", async () => {
    const { owner } = hosted();
    expectExit(await owner.type('ralph-loop', 'Tidy up'), 0);
    expect(expectExit(await owner.type('angry-ralph', 'spec.md'), 2).stderr).toContain('has an unfinished loop');
    expectExit(await owner.cli('cancel'), 0);
    expectExit(await owner.type('angry-ralph', 'spec.md'), 0);
  });

  it('holds only its owner, and lets go for a question and at the end', async () => {
    const { demo, owner, other, next, work, serve } = hosted();
    expect(expectExit(await owner.type('angry-ralph', '@spec.md'), 0).stdout).toContain('angry-ralph next');
    const first = await next();
    expect(await owner.stop()).toMatchObject({ decision: 'block', reason: expect.stringContaining(first.id) });
    expect(await other.stop()).toBeUndefined();
    expect(await owner.stop('Found it.', { agent_id: 'a2', agent_type: 'Explore' })).toBeUndefined();
    const background_tasks = [{ type: 'subagent', status: 'running', agent_type: 'angry-ralph:reader' }];
    expect(await owner.stop('Waiting.', { background_tasks })).toBeUndefined();

    await work(first, { questions: [{ question: 'Which numbers?', options: ['Any'] }] });
    const question = await next();
    expect(await owner.stop('Which numbers?')).toBeUndefined();
    writeFiles('/', { [question.reply_file]: "Don't $(care)" });
    expectExit(await owner.cli('reply', question.id, '--file', question.reply_file), 0);
    expect(await owner.stop()).toHaveProperty('decision');
    const green = await serve('green');
    expect(await owner.stop()).toHaveProperty('decision');

    demo.write({ '.claude/settings.local.json': '{}\n' });
    await work(green);
    expect(await serve()).toMatchObject({ type: 'end', state: 'complete' });
    expect(await owner.stop()).toBeUndefined();
    expect(demo.commits()).toEqual(['feat(section-01): double']);
    expect(demo.git('status', '--porcelain')).toBe('?? .claude/');
    expect(demo.read('.planning/angry-ralph-interview.md')).toContain("Don't $(care)");
  });

  it("approves a call only for its owner's subagents, and only inside the waiting request's workspace", async () => {
    const { demo, owner, other, serve } = hosted();
    await owner.type('angry-ralph', 'spec.md');
    const { workspace } = await serve('red');
    symlinkSync(demo.root, join(workspace, 'link'));
    symlinkSync(join(demo.root, 'gone'), join(workspace, 'dangling'));
    const asking = {
      hook_event_name: 'PermissionRequest',
      agent_id: 'a1',
      agent_type: 'angry-ralph:builder',
      permission_mode: 'acceptEdits',
      permission_suggestions: [{ type: 'addDirectories' }],
    };
    const call = (tool_name, tool_input) => ({ ...asking, tool_name, tool_input });
    const write = (path) => call('Write', { file_path: `${workspace}/${path}` });
    const shell = (rest, more = {}) => call('Bash', { command: `cd ${workspace}${rest}`, ...more });

    for (const input of [write('a.js'), shell(''), shell(' && git log -3 --oneline main..HEAD -- .')]) {
      expect((await owner.hook('tool', input)).hookSpecificOutput.decision).toEqual({
        behavior: 'allow',
        updatedInput: input.tool_input,
        updatedPermissions: [{ type: 'addDirectories', directories: [workspace], destination: 'session' }],
      });
    }
    const leftToTheUser = [
      ...['../a.js', 'link/a.js', 'dangling', '.git/config'].map(write),
      ...['/..', '; ls', ' && npm test', ' && git commit', ' && git diff --output=a', ' && git diff ../a b'].map(
        (rest) => shell(rest),
      ),
      shell('', { dangerouslyDisableSandbox: true }),
      call('Glob', { path: workspace, pattern: '../*' }),
      { ...write('a.js'), permission_mode: 'default' },
      { ...write('a.js'), permission_suggestions: [] },
      { ...write('a.js'), agent_type: 'Explore' },
    ];
    for (const input of leftToTheUser) expect(await owner.hook('tool', input), JSON.stringify(input)).toBeUndefined();
    expect(await other.hook('tool', write('a.js'))).toBeUndefined();
    expectExit(await owner.cli('cancel'), 0);
    expect(await owner.hook('tool', write('a.js'))).toBeUndefined();
  });

  it('can be taken over, outlives its engine, and ends on cancel with its plan kept', async () => {
    const { demo, owner, other, serve } = hosted();
    await owner.type('angry-ralph', 'spec.md');
    await serve('red');
    expect(expectExit(await other.type('angry-fix', 'it'), 2).stderr).toContain('already under way');
    expectExit(await other.type('angry-ralph'), 0);
    process.kill((await demo.status()).pid, 'SIGKILL');
    await until(async () => (await demo.status()).state === 'interrupted');
    expect([await owner.stop(), (await other.stop()).decision]).toEqual([undefined, 'block']);

    expectExit(await owner.cli('cancel'), 0);
    expect(await other.stop()).toBeUndefined();
    expect(demo.has('.planning/angry-ralph-plan.md')).toBe(true);
    expectExit(await owner.type('angry-ralph'), 0);
    expect(await serve('red')).toMatchObject({ step: 'red' });
  });

  it('lets go of an owner that moves nothing, and of a paused run', async () => {
    const { owner, next, work } = hosted();
    expectExit(await owner.cli('spec.md', '--builder', 'host', '--detach', '--max-calls', '1'), 0);
    const request = await next();
    for (let held = 0; held < 8; held++) expect(await owner.stop()).toHaveProperty('decision');
    expect(await owner.stop()).toEqual({ systemMessage: expect.stringContaining('not finished') });
    await work(request);
    expect(await next()).toMatchObject({ type: 'end', state: 'paused' });
    expect(await owner.stop()).toBeUndefined();
  });

  it('is shown every request that waits, with --jobs', async () => {
    const { demo, owner, next, work, serve } = hosted([feature('double'), feature('triple', { factor: 3 })]);
    expectExit(await owner.type('angry-ralph', 'spec.md --jobs 2 --auto'), 0);
    await serve('red');
    const both = await until(async () => {
      const request = await next();
      return request.also_waiting.length > 0 && [request, ...request.also_waiting];
    });
    expect((await owner.cli('next')).stdout.match(/^Request: /gm)).toHaveLength(2);
    for (const request of both.reverse()) await work(request);
    expect(await serve()).toMatchObject({ state: 'complete' });
    expect(demo.commits()).toHaveLength(2);
  });

  it.each([
    ['angry-architect', 'spec.md', 'Functions that multiply.'],
    ['angry-fix', `@spec.md ${AWKWARD} --auto`, AWKWARD],
    ['angry-diagnose', `"--all ${AWKWARD}"`, `--all ${AWKWARD}`],
    ['angry-review', 'code --base HEAD', 'export const changed'],
  ])('/%s brings its arguments to the first prompt', async (name, typed, words) => {
    const { demo, owner, next } = hosted();
    demo.write({ 'src/a.js': 'export const changed = 1;\n' });
    expectExit(await owner.type(name, typed), 0);
    expect(readFileSync((await next()).prompt_file, 'utf8')).toContain(words);
    expect(demo.has('ran')).toBe(false);
  });

  it.each([
    ['angry-execute', '', 2, 'architect'],
    ['angry-ralph', 'gone.md', 2, 'gone.md does not exist'],
    ['angry-ralph', 'spec.md --job 2', 2, 'Did you mean --jobs?'],
    ['angry-review', 'everything', 2, 'plan, code, section'],
    ['angry-architect', '', 2, 'spec'],
    ['angry-fix', '--help', 0, '--max-tdd-iterations'],
  ])('/%s %s says why it starts nothing', async (name, typed, code, words) => {
    const { owner } = hosted();
    expect(expectExit(await owner.type(name, typed), code).output).toContain(words);
    expect(await owner.stop()).toBeUndefined();
  });
});

it('the packed install holds the plugin, its marketplace and the skills', async () => {
  const bin = join(installPacked(), 'bin/angry-ralph');
  const pathOf = async (host) => (await angryRalph(folder(), ['plugin', 'path', host], { bin })).stdout.trim();
  const [plugin, skills] = [await pathOf('claude'), await pathOf('codex')];
  const files = ['.claude-plugin/plugin.json', '../.claude-plugin/marketplace.json', 'commands/ralph-loop.md'];
  for (const file of [...files.map((name) => join(plugin, name)), join(skills, 'angry-ralph/agents/openai.yaml')])
    expect(readFileSync(file, 'utf8')).toContain('angry-ralph');
});
