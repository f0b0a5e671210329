import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { expectExit, project } from '../support/product.ts';
import { folder, git, repository, writeFiles } from '../support/repository.ts';
import { AWKWARD, conversation, heard, jsonLines, LOOP_FILE, loopText, transcriptOf } from './support.ts';

describe('/ralph-loop', () => {
  it('writes the task and its limits, out of git, and echoes them', async () => {
    const root = repository({ 'a.md': 'A\n' });
    const { type, loop, stop } = conversation(root);
    const typed = `"${AWKWARD}" --max-iterations=3 --completion-promise 'ALL: "DONE"'`;
    const { stdout } = expectExit(await type('ralph-loop', typed), 0);
    expect(stdout).toContain('iteration 1 of at most 3');
    expect(stdout).toContain(AWKWARD);
    expect(loop()).toMatchObject({ active: true, iteration: 1, max_iterations: 3, session_id: 'A' });
    expect(git(root, 'status', '--porcelain')).toBe('');

    const { reason } = await stop();
    expect(reason.startsWith(`${AWKWARD}\n`)).toBe(true);
    expect(reason).toContain('<promise>ALL: "DONE"</promise>');
    expect(await stop(reason)).toHaveProperty('decision');
    await stop('<promise>ALL: "DONE"</promise>');
    expect(loop()).toBeUndefined();
  });

  it('has no report, and says where to look', async () => {
    const { cli } = conversation(folder({ [LOOP_FILE]: loopText() }));
    expect(expectExit(await cli('report'), 2).stderr).toContain('is in a Claude Code conversation');
  });

  it('stays out of a repository that is made later', async () => {
    const root = folder();
    expectExit(await conversation(root).type('ralph-loop', 'Start a project.'), 0);
    git(root, 'init');
    expect(git(root, 'status', '--porcelain')).toBe('');
  });

  it.each([
    ['', 2, 'No task'],
    ['--help', 0, '--completion-promise'],
    ['go --max-iterations many', 2, '--max-iterations must'],
    ['go --completion-promise ""', 2, '--completion-promise must'],
    ['go --prompt-file a.md', 2, 'exclude one another'],
    ['--prompt-file gone.md', 2, 'gone.md does not exist'],
    ['--resume', 2, 'no loop to resume'],
  ])('starts nothing for "%s"', async (typed, code, words) => {
    const { type, loop } = conversation(folder());
    expect(expectExit(await type('ralph-loop', typed), code).output).toContain(words);
    expect(loop()).toBeUndefined();
  });

  it('says where to write arguments that no hook has brought', async () => {
    const root = folder();
    const { cli, loop } = conversation(root);
    const [, file] = /in \S*?(\.ralph-state\S+),/.exec(expectExit(await cli('slash', 'ralph-loop'), 2).stderr);
    writeFiles(root, { [file]: 'Go.\n' });
    expectExit(await cli('slash', 'ralph-loop'), 0);
    expect(loop()).toMatchObject({ max_iterations: 30, completion_promise: 'TASK_COMPLETE' });
  });

  it.each([
    ['ralph-loop-file', 'my task.md'],
    ['ralph-loop', '--prompt-file "my task.md"'],
  ])('reads the file again every iteration: %s %s', async (name, typed) => {
    const root = folder({ 'my task.md': 'First.\n' });
    const { type, stop } = conversation(root);
    expectExit(await type(name, typed), 0);
    writeFiles(root, { 'my task.md': 'Second.\r\n' });
    expect((await stop()).reason).toMatch(/^Second\.\n/);
    writeFiles(root, { 'my task.md': '' });
    expect(await stop()).toMatchObject({
      reason: expect.stringMatching(/^Second/),
      systemMessage: expect.stringContaining('is empty'),
    });
  });

  it('belongs to its session while that lives, and then to whoever resumes it', async () => {
    const root = folder();
    const host = spawn(process.execPath, ['-e', 'process.stdin.resume()']);
    onTestFinished(() => void host.kill());
    const [first, second] = [conversation(root, 'A', { CLAUDE_PID: host.pid }), conversation(root, 'B')];
    await first.type('ralph-loop', 'Go.');
    await first.stop();
    expect(await second.status()).toMatchObject({ state: 'running', kind: 'loop', iteration: 2 });
    expect(expectExit(await second.type('ralph-loop', 'Mine.'), 2).stderr).toContain('Another Claude Code session');

    host.kill();
    await once(host, 'exit');
    expect(await second.status()).toMatchObject({ state: 'interrupted', iteration: 2 });
    expect(expectExit(await second.type('ralph-loop', '--resume'), 0).stdout).toContain('iteration 2 of');
    expect([await first.stop(), (await second.stop()).decision]).toEqual([undefined, 'block']);
  });

  it('is interrupted by Esc, although its host lives', async () => {
    const { hook, cli, status } = conversation(folder(), 'A', { CLAUDE_PID: process.pid });
    const transcript_path = transcriptOf(heard('Go.'));
    await hook('command', { command_name: 'angry-ralph:ralph-loop', command_args: 'Go.', transcript_path });
    await cli('slash', 'ralph-loop');
    expect(await status()).toMatchObject({ state: 'running' });
    appendFileSync(transcript_path, jsonLines([heard('[Request interrupted by user]')]));
    expect(await status()).toMatchObject({ state: 'interrupted', iteration: 1 });
  });

  it('can be cancelled, and resumed past its cap only with a higher one', async () => {
    const { type, cli, stop, loop, status } = conversation(folder());
    await type('ralph-loop', 'Go. --max-iterations 1');
    expect((await cli('cancel', '--json')).stdout).toBe('{"cancelled":true}\n');
    expect(await stop()).toBeUndefined();
    expect(await status()).toMatchObject({ state: 'interrupted' });
    expectExit(await cli('resume'), 0);
    expect((await stop()).systemMessage).toContain('max iterations');
    expect(expectExit(await type('ralph-loop', '--resume'), 2).stderr).toContain('higher cap');
    expectExit(await type('ralph-loop', '--resume --max-iterations 4'), 0);
    expect(loop()).toMatchObject({ active: true, iteration: 2, max_iterations: 4 });
  });

  it('goes on in a terminal, with the iterations that are left', async () => {
    const demo = project({ script: { loop: { reply: 'Not yet.' } } });
    demo.write({ [LOOP_FILE]: loopText({ iteration: 9, max_iterations: 10 }) });
    expect(await demo.status()).toMatchObject({ state: 'interrupted', kind: 'loop', iteration: 9 });
    expectExit(await demo.cli('resume', '--builder', 'codex'), 2);
    expect(readFileSync(join(demo.root, LOOP_FILE), 'utf8')).toContain('Make it work.');

    expectExit(await demo.cli('resume'), 1);
    const given = expect.stringMatching(/^Make it work\..*<promise>DONE</s);
    expect(demo.calls('loop').map(({ prompt }) => prompt)).toEqual([given, given]);
    expect(demo.has(LOOP_FILE)).toBe(false);
  });
});
