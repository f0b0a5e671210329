import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { hasTurnEnded } from '../../src/state/conversation/transcript.ts';
import { AWKWARD, conversation, pathWithCli, runProgram } from '../plugin/support.ts';
import { angryRalph, BASE_FILES, expectExit, feature, honestScript } from '../support/product.ts';
import { folder, git, repository, writeFiles } from '../support/repository.ts';
import { claude } from './support/claude.ts';
import { startClis } from './support/clis.ts';

const CLEAN = { summary: 'Sound.', findings: [] };
const shell = (command) => ({ tool: claude.shell(command) });
/** The command that a command file tells the model to run. */
const toldToRun = ({ userTexts }) => shell(/^ +(angry-ralph slash \S+)$/m.exec(userTexts.join('\n'))[1]);

/** `main` and `subagent` are generators that play the model. Each yields a move and is given the next request. */
async function start({ main = undefined, subagent = undefined } = {}) {
  const playing = {};
  const clis = await startClis(
    () => ({ reply: CLEAN }),
    (request) => {
      const isSubagent = JSON.stringify(request.inView.system).includes('step of an angry-ralph run');
      if (isSubagent && request.toolOutput === undefined) playing.subagent = subagent(request);
      playing.main ??= main(request);
      return (isSubagent ? playing.subagent : playing.main).next(request).value ?? { text: 'Nothing more.' };
    },
  );
  onTestFinished(clis.close);
  const env = { ...clis.env, PATH: pathWithCli(clis.env.PATH) };
  const run = (...call) => runProgram(env, ...call);
  return { env, run, calls: clis.calls };
}

describe('Claude Code', () => {
  it.each(['plugin', '.'])('validates %s strictly', async (path) => {
    const { run } = await start();
    expect(expectExit(await run('.', 'claude', 'plugin', 'validate', '--strict', path), 0).stdout).toContain('passed');
  });

  it('installs the plugin, and runs a file loop for three iterations, to its promise', async () => {
    const root = repository({ 'my task.md': `${AWKWARD}\n` });
    const given = [];
    const { env, run } = await start({
      *main(first) {
        given.push((yield toldToRun(first)).toolOutput);
        given.push((yield { text: 'I will print <promise>ALL DONE</promise> later.' }).userTexts.at(-1));
        writeFiles(root, { 'my task.md': `${AWKWARD}\nAnd more.\n` });
        given.push((yield { text: 'Nearly.' }).userTexts.at(-1));
        given.push(yield { text: 'Checked.\n<promise>ALL DONE</promise>' });
      },
    });
    for (const _ of ['first', 'again']) expectExit(await angryRalph(root, ['plugin', 'install'], { env }), 0);
    const typed = '/angry-ralph:ralph-loop-file "my task.md" --max-iterations 9 --completion-promise "ALL DONE"';
    expect(expectExit(await run(root, 'claude', '-p', typed), 0).stdout).toContain('Checked.');
    expect(given).toEqual([AWKWARD, AWKWARD, `${AWKWARD}\nAnd more.`].map((text) => expect.stringContaining(text)));
    expect(conversation(root).loop()).toBeUndefined();
    expect(git(root, 'status', '--porcelain')).toBe(' M "my task.md"');
  });

  it('brings typed text unchanged, and a loop that it cuts short shows as interrupted', async () => {
    const root = repository(BASE_FILES);
    const { status } = conversation(root);
    let seen;
    const { run } = await start({
      *main(first) {
        yield toldToRun(first);
        const { userTexts } = yield { text: 'Working.' };
        seen = [userTexts.at(-1), (yield shell('angry-ralph status')).toolOutput];
      },
    });
    const typed = `/angry-ralph:ralph-loop "${AWKWARD}" --max-iterations=20`;
    const allowed = ['--allowedTools', 'Bash(angry-ralph status)'];
    expectExit(await run(root, 'claude', '-p', typed, '--plugin-dir', resolve('plugin'), ...allowed), 0);
    expect(seen).toEqual([expect.stringContaining(AWKWARD), expect.stringContaining('State:  running')]);
    expect(await status()).toMatchObject({ state: 'interrupted', kind: 'loop', iteration: 11 });
    expect(hasTurnEnded(conversation(root).loop().transcript_path)).toBe(true);
    expect(existsSync(join(root, 'ran'))).toBe(false);
  });

  it('takes one section to a commit, with a subagent a step and gemini and codex as reviewers', async () => {
    const { root, ending, steps, calls } = await build(['--permission-mode', 'acceptEdits']);
    expect(ending).toContain('The run has ended: complete');
    expect(git(root, 'log', '-1', '--format=%s')).toBe('feat(section-01): double');
    expect(git(root, 'status', '--porcelain')).toBe('');
    expect(steps).toEqual([
      ['decompose', false],
      ['plan', false],
      ['red', true],
      ['green', true],
    ]);
    expect([...new Set(calls.map(({ cli }) => cli))].sort()).toEqual(['codex', 'gemini']);
  });
});

describe("Claude Code's permissions in the workspace", () => {
  const permissions = { allow: ['Bash(npm test:*)'], ask: ['Bash(git log:*)', 'Read(ask.md)'], deny: ['Read(./.env)'] };
  const READS = ['read', 'cd', 'npm test', 'ls', 'git status --short && git diff HEAD -- spec.md'];

  it.each([
    ['default', READS],
    ['acceptEdits', [...READS, 'write', 'mkdir made', 'echo x > out.txt']],
  ])('are those of the checkout in %s mode', async (mode, expected) => {
    const outside = folder({ 'a.md': 'A\n' });
    for (const typed of ['--no-worktree', '']) {
      const allowed = await tryTools(['--permission-mode', mode], permissions, typed, (workspace) => ({
        cd: claude.shell(`cd "${workspace}"`),
        read: claude.read(join(workspace, 'spec.md')),
        'read by an ask rule': claude.read(join(workspace, 'ask.md')),
        'read by a deny rule': claude.read(join(workspace, '.env')),
        'read outside': claude.read(join(outside, 'a.md')),
        write: claude.write(join(workspace, 'new.js'), ''),
        'write settings': claude.write(join(workspace, '.claude/settings.json'), '{}'),
        'write hooks': claude.write(join(workspace, 'lefthook.yml'), ''),
        'write beside': claude.write(join(workspace, '../beside.js'), ''),
        ...Object.fromEntries(
          [...READS.slice(2), 'mkdir made', 'echo x > out.txt', 'node -e 1', 'git log', 'git stash'].map((command) => [
            command,
            claude.shell(`cd '${workspace}' && ${command}`),
          ]),
        ),
      }));
      expect(allowed.sort(), typed).toEqual([...expected].sort());
    }
  });

  it('follow rules that start at the checkout', async () => {
    const rules = { allow: ['Read', 'Edit(./src/**)'], deny: ['Read(./secrets/**)'], ask: ['Edit(./src/db/**)'] };
    const allowed = await tryTools(['--permission-mode', 'default'], rules, '', (workspace) => ({
      secret: claude.read(join(workspace, 'secrets/key')),
      db: claude.write(join(workspace, 'src/db/a.js'), ''),
      src: claude.write(join(workspace, 'src/a.js'), ''),
      'src again': claude.write(join(workspace, 'src/b.js'), ''),
      'secret by shell': claude.shell(`cat '${workspace}/secrets/key'`),
      read: claude.read(join(workspace, 'spec.md')),
      other: claude.write(join(workspace, 'other.js'), ''),
    }));
    expect(allowed).toEqual(['src', 'src again', 'read']);
  });

  it('allow an edit that comes first, and none in the checkout', async () => {
    const flags = ['--permission-mode', 'acceptEdits'];
    const allowed = await tryTools(flags, { allow: ['Bash', 'Read'] }, '', (workspace) => ({
      hooks: claude.write(join(workspace, 'lefthook.yml'), ''),
      settings: claude.write(join(workspace, '.claude/settings.json'), '{}'),
      workspace: claude.write(join(workspace, 'new.js'), ''),
      checkout: claude.write('new.js', ''),
    }));
    expect(allowed).toEqual(['workspace']);
  });
});

/** Plays the conversation that drives a run, until it ends or `isOver()`. Gives what `next` said last. */
function* drive(isOver = () => false) {
  let said = '';
  while (!said.includes('The run has ended') && !isOver()) {
    said = (yield shell('angry-ralph next')).toolOutput;
    if (!said.startsWith('Request:')) continue;
    const subagent_type = said.includes('read-only') ? 'angry-ralph:reader' : 'angry-ralph:builder';
    const prompt = said.match(/^(Workspace|Prompt):.*/gm).join('\n');
    yield {
      tool: { name: 'Agent', input: { description: 'A step', prompt, subagent_type, run_in_background: false } },
    };
    if (!isOver()) expect((yield shell(/angry-ralph reply .*/.exec(said)[0])).toolOutput).toContain('Accepted');
  }
  return said;
}

const workspaceOf = ({ userTexts }) => /^Workspace: +(.*)$/m.exec(userTexts.join('\n'))[1];

async function build(flags) {
  const root = repository(BASE_FILES);
  const script = honestScript([feature('double')]);
  const steps = [];
  let ending;
  const { env, run, calls } = await start({
    *main(first) {
      yield toldToRun(first);
      const held = (yield { text: 'I stop too early.' }).userTexts.at(-1);
      expect(held).toContain('angry-ralph next');
      ending = yield* drive();
    },
    *subagent(first) {
      const [, file, step] = /^Prompt: +(.*\/([\w-]+)\.[^/]*\/prompt\.md)$/m.exec(first.userTexts.join('\n'));
      const workspace = workspaceOf(first);
      const canWrite = first.inView.tools.some(({ name }) => ['Write', 'Edit', 'Bash'].includes(name));
      // The examiner works beside the others, so it has no fixed place in the list.
      if (step === 'examine') return yield { text: '{"scenarios":[]}' };
      steps.push([step, canWrite]);
      expect((yield { tool: claude.read(file) }).toolOutput).toContain('# Your reply');
      for (const [name, pattern] of canWrite ? [] : Object.entries({ Glob: '*.md', Grep: 'multiply' }))
        expect((yield { tool: { name, input: { pattern, path: workspace } } }).toolOutput).toContain('spec.md');
      const { files = {}, reply = { status: 'done', summary: 'Done.' } } = script[step] ?? script[`${step}:double`];
      for (const [path, content] of Object.entries(files)) yield { tool: claude.write(join(workspace, path), content) };
      yield { text: JSON.stringify(reply) };
    },
  });
  onTestFinished(() => angryRalph(root, ['cancel'], { env }));
  const typed = '/angry-ralph:angry-ralph spec.md --auto';
  expectExit(await run(root, 'claude', '-p', typed, '--plugin-dir', resolve('plugin'), ...flags), 0);
  return { root, ending, steps, calls };
}

/** Has the first builder of a fix make these calls. Gives the names of those that needed no approval. */
async function tryTools(flags, permissions, typed, callsIn) {
  const root = repository(
    { ...BASE_FILES, 'ask.md': 'A\n', 'secrets/key': 'K\n', '.gitignore': '.env\n' },
    'my project-',
  );
  writeFiles(root, { '.env': 'DUMMY=1\n' });
  const allowed = [];
  let isOver = false;
  const { env, run } = await start({
    *main(first) {
      yield toldToRun(first);
      yield* drive(() => isOver);
      yield shell('angry-ralph cancel');
    },
    *subagent(first) {
      for (const [name, tool] of Object.entries(callsIn(workspaceOf(first)))) {
        const { toolOutput } = yield { tool };
        if (!/approv|permission|blocked|denied|user's checkout/i.test(toolOutput)) allowed.push(name);
      }
      isOver = true;
    },
  });
  onTestFinished(() => angryRalph(root, ['cancel'], { env }));
  writeFiles(env.HOME, { '.claude/settings.json': JSON.stringify({ permissions }) });
  const command = `/angry-ralph:angry-fix It is broken --auto --test "node --test" ${typed}`;
  const plugin = ['--plugin-dir', resolve('plugin'), '--allowedTools', 'Bash(angry-ralph cancel)'];
  expectExit(await run(root, 'claude', '-p', command, ...plugin, ...flags), 0);
  return allowed;
}
