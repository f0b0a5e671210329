import { describe, expect, test } from 'vitest';
import { angryRalph, expectExit, until } from '../../support/product.ts';
import { folder } from '../../support/repository.ts';
import { EDIT, looping, PROMISE, PROMISING, WORKING } from './support.ts';

describe('the ways that a loop ends', () => {
  test('at its cap, which resume can lift', async () => {
    const { cli, calls, status } = looping([WORKING, WORKING, PROMISING]);
    const { stderr } = expectExit(await cli('loop', 'Do it.', '--max-iterations', '2'), 1);
    expect(stderr).toContain('Not done after 2 iterations: the cap of --max-iterations');
    expect(await status()).toMatchObject({ state: 'failed', kind: 'loop' });
    expectExit(await cli('resume'), 1);
    expect(calls()).toHaveLength(2);
    expectExit(await cli('resume', '--max-iterations', '0'), 0);
    expect(calls()).toHaveLength(3);
  });

  test('stalled, with no cap, when nothing changes', async () => {
    const { cli, calls } = looping([WORKING, { text: 'Which database?' }]);
    const { output } = expectExit(await cli('loop', 'Do it.', '--max-iterations', '0'), 1);
    expect(output).toMatch(/no progress in 6 iterations in a row/);
    expect(output).toContain('Which database?');
    expect(calls()).toHaveLength(7);
  });

  test('after a few tries at an agent that always fails, with its message', async () => {
    const { cli, calls } = looping({ exit: 1, stderr: 'cannot nest sessions' });
    expect(expectExit(await cli('loop', 'Do it.'), 1).stderr).toContain('cannot nest sessions');
    expect(calls()).toHaveLength(3);
  });

  test('at a deadline', async () => {
    const { cli } = looping({ hang: true });
    const flags = ['--idle-timeout-seconds', '0.5', '--timeout-retries', '0'];
    expect(expectExit(await cli('loop', 'Do it.', ...flags), 1).stderr).toContain('--idle-timeout-seconds');
  });

  test('paused by a budget or by a usage limit, neither of which costs an iteration', async () => {
    const limit = { exit: 1, stderr: "You've hit your usage limit. Try again in 4 days 20 hours 9 minutes." };
    const { cli, calls } = looping([WORKING, limit, PROMISING]);
    expectExit(await cli('loop', 'Do it.', '--max-iterations', '2', '--max-calls', '1'), 4);
    expect(expectExit(await cli('resume', '--max-calls', 'none'), 4).stderr).toContain('usage limit');
    expectExit(await cli('loop', 'Do it.'), 0);
    expect(calls().at(-1).prompt).toContain('This is iteration 2 ');
  });

  test('cancelled, also after its agent ran git init; it holds the lock until then, and resumes', async () => {
    const first = { once: true, shell: 'git init -q && echo half > half.txt', hang: true };
    const { cli, read, status, untilHanging, has } = looping([first, PROMISING], { root: folder() });
    const running = cli('loop', 'Do it.');
    await untilHanging();
    expect(await status()).toMatchObject({ state: 'running', kind: 'loop' });
    expect(expectExit(await cli('loop', 'Another.'), 2).stderr).toContain('lock');
    expectExit(await cli('cancel'), 0);
    expectExit(await running, 143);
    expect([read('half.txt'), has('.git/angry-ralph/loop')]).toEqual(['half\n', true]);
    expectExit(await cli('resume'), 0);
  });

  test('killed, after which it goes on in the same iteration with all work kept', async () => {
    const { cli, calls, read, status, untilHanging, setScript } = looping([WORKING, { ...EDIT, hang: true }]);
    const running = cli('loop', 'Do it.');
    await untilHanging();
    running.child.kill('SIGKILL');
    await running;
    expect((await status()).state).toBe('interrupted');
    setScript({ loop: PROMISING });
    expectExit(await cli('resume'), 0);
    expect(calls().map(({ attempt }) => attempt)).toEqual([1, 2, 2]);
    expect(read('notes.txt')).toBe('1\n2\n2\n');
  });
});

describe('the promise', () => {
  test('is not given by a mention, another text or an echo', async () => {
    const { cli, calls } = looping([
      { ...EDIT, text: 'I will print <promise>DONE</promise> later.' },
      { ...EDIT, text: PROMISE },
      { ...EDIT, text: 'When you are finished, say:\n<promise>DONE</promise>' },
      { ...EDIT, text: 'All pass. <promise>DONE</promise>' },
    ]);
    const prompt = 'When you are finished, say:\n<promise>DONE</promise>';
    expectExit(await cli('loop', prompt, '--completion-promise', 'DONE'), 0);
    expect(calls()).toHaveLength(4);
  });

  test('counts only when every validation passes, and the agent hears why not', async () => {
    const { cli, calls } = looping(PROMISING);
    const check = 'grep -q 2 notes.txt || { echo "no two $((6 * 7))"; exit 3; }';
    expectExit(await cli('loop', 'Do it.', '--validate-cmd', 'true', '--validate-cmd', check), 0);
    expect(calls().map(({ prompt }) => prompt.includes('no two 42\n[exited with code 3]'))).toEqual([false, true]);
  });

  test("is validated without the agents' API keys", async () => {
    const { root, env } = looping(PROMISING);
    const args = ['loop', 'Do it.', '--max-iterations', '1', '--validate-cmd', 'test -z "$OPENAI_API_KEY"'];
    expectExit(await angryRalph(root, args, { env: { ...env, OPENAI_API_KEY: 'dummy' } }), 0);
  });
});

test("the agent's commits and its edits to uncommitted files stay, and commits are progress", async () => {
  const commit = { shell: 'git add -A && git commit -qm "Add mine"', text: 'Committed.' };
  const { cli, write, read, commits, git } = looping([commit, { files: { 'mine.txt': 'edited\n' }, text: PROMISE }]);
  write({ 'mine.txt': 'mine\n' });
  const { stderr } = expectExit(await cli('loop', 'Do it.', '--max-stagnant-iterations', '1'), 0);
  const [, saved] = /before the run are saved in (\S+): mine\.txt/.exec(stderr);
  expect(git('show', `${saved}:mine.txt`)).toBe('mine');
  expect([commits(), read('mine.txt')]).toEqual([['Add mine'], 'edited\n']);
  expect(git('status', '--short')).toBe(' M mine.txt');
  // By this mark, the recovery of a later pipeline would undo them.
  expect(git('reflog')).not.toContain('angry-ralph agent');
});

test('work inside a nested repository is progress', async () => {
  const nested = { shell: 'git init -q app && echo "$ANGRY_RALPH_ATTEMPT" >> app/a.txt', text: 'On it.' };
  const { cli } = looping([nested, nested, PROMISING], { root: folder() });
  expectExit(await cli('loop', 'Do it.', '--max-stagnant-iterations', '1'), 0);
});

test('a file that cannot be read does not end the loop', async () => {
  // With these capabilities, root can read anything.
  const wrapper = process.getuid() === 0 ? ['setpriv', '--bounding-set=-dac_override,-dac_read_search'] : [];
  const { root, env } = looping([
    { shell: 'echo x > locked && chmod 0 locked && echo 1 > a.txt', text: 'On it.' },
    PROMISING,
  ]);
  expectExit(await angryRalph(root, ['loop', 'Do it.', '--max-stagnant-iterations', '1'], { env, wrapper }), 0);
});

test('a loop outlives an agent that deletes everything, with its hidden repository', async () => {
  const { cli, status } = looping([WORKING, { shell: 'rm -r .ralph-state notes.txt', text: 'Anew.' }, PROMISING], {
    root: folder(),
  });
  expectExit(await cli('loop', 'Do it.', '--sandbox', 'off'), 0);
  expect(await status()).toMatchObject({ state: 'complete', iteration: 3 });
});

test('a prompt file is read again, and its last text stands when it is deleted', async () => {
  const edit = (content) => ({ files: { 'task.md': content }, text: 'On it.' });
  const { cli, calls, write } = looping([edit('Second.\n'), edit(null), PROMISING]);
  write({ 'task.md': '\ufeffFirst.\r\n' });
  expectExit(await cli('loop', '@task.md'), 0);
  expect(calls().map(({ prompt }) => prompt.split('\n')[0])).toEqual(['First.', 'Second.', 'Second.']);
});

test('a host agent takes a detached loop whose prompt came on stdin', async () => {
  const { root, env, cli, write, status } = looping([]);
  const started = angryRalph(root, ['loop', '-', '--builder', 'host', '--detach'], { env, input: 'From stdin.\n' });
  expectExit(await started, 0);
  for (const text of ['Not yet.', PROMISE]) {
    const request = JSON.parse((await cli('next', '--json')).stdout);
    expect(request).toMatchObject({ type: 'request', step: 'loop', access: 'write', schema: null });
    write({ 'by-host.txt': text });
    expectExit(await cli('reply', request.id, text), 0);
  }
  await until(async () => (await status()).state === 'complete');
});

test('a recording replays without a repository or an agent, as JSON events', async () => {
  const recording = folder();
  const crash = { files: { 'early.txt': 'kept\n' }, exit: 1 };
  const recorded = looping([crash, WORKING, PROMISING], { root: folder() });
  expectExit(await recorded.cli('loop', 'Do it.', '--record', recording), 0);

  const { cli, read, calls } = looping([], { root: folder() });
  const { stdout } = expectExit(await cli('loop', 'Do it.', '--replay', recording, '--json'), 0);
  const events = stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(events.filter(({ type }) => type === 'iteration_finished')).toMatchObject([
    { iteration: 1, outcome: 'unfinished', changed_files: 2 },
    { iteration: 2, outcome: 'done', changed_files: 1 },
  ]);
  expect([read('early.txt'), read('notes.txt'), calls()]).toEqual(['kept\n', '2\n3\n', []]);
});

test.each([
  [[], 'No prompt was given'],
  [[' '], 'The prompt is empty'],
  [['@gone.md'], 'gone.md does not exist'],
  [['x', '--prompt-file', 'spec.md'], 'more than once'],
  [['x', '--max-iteration', '3'], '--max-iterations'],
  [['x', '--max-iterations', '-1'], '--max-iterations must be a whole number'],
  [['x', '--completion-promise', PROMISE], 'without the <promise> tags'],
])('loop %j is refused', async (args, message) => {
  const { cli, calls } = looping(PROMISING);
  expect(expectExit(await cli('loop', ...args), 2).stderr).toContain(message);
  expect(calls()).toEqual([]);
});

test('a file that is named without its @ is pointed out', async () => {
  const { cli } = looping(PROMISING, { files: { 'task.md': 'Do it.\n' } });
  expect(expectExit(await cli('loop', 'task.md'), 0).stderr).toContain('write @task.md');
  expect(expectExit(await cli('loop', '@task.md'), 0).stderr).not.toContain('write @task.md');
});
