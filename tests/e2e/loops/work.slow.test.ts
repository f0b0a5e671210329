import { describe, expect, test } from 'vitest';
import { expectExit } from '../../support/product.ts';
import { folder } from '../../support/repository.ts';
import { COMPLETE, IN_PROGRESS, report, review, STATE, working } from './support.ts';

const SHIP = review('SHIP');

describe('done takes all four conditions', () => {
  test.each([
    ['the work', IN_PROGRESS, SHIP, [], 'The work is IN_PROGRESS.'],
    ['the review', COMPLETE, review('REVISE'), [], 'The review says REVISE.'],
    ['the validation', COMPLETE, SHIP, ['--validate-cmd', 'exit 7'], '`exit 7` exited with code 7'],
    ['a change', report('COMPLETE'), SHIP, ['--validate-cmd', 'date > made.txt'], 'Nothing has changed'],
    ['a change in scope', COMPLETE, SHIP, ['--progress-scope', 'src'], 'Nothing has changed'],
  ])('without %s, the cap ends it', async (_, agent, reviews, flags, reason) => {
    const { work, has, state, calls } = working(agent, reviews);
    expect(expectExit(await work('--max-iterations', '2', ...flags), 1).stderr).toContain(reason);
    expect(calls('work')[1].prompt).toContain(reason);
    expect(state('run-summary.md')).toContain('--max-iterations');
    expect(has(`${STATE}/.ralph-complete`)).toBe(false);
  });

  test('a mistyped scope is named, with what changed outside it', async () => {
    const { work } = working(COMPLETE);
    const { stderr } = expectExit(await work('--progress-scope', 'note', '--max-stagnant-iterations', '1'), 1);
    expect(stderr).toContain('changed no file in the progress scope (note).');
    expect(stderr).toContain('Changed outside the scope (note): notes.txt (added).');
  });

  test('a justification stands in for a change', async () => {
    const { work } = working(report('COMPLETE', { no_change_justification: 'It was already so.' }));
    expect(expectExit(await work(), 0).stderr).toContain('It was already so.');
  });

  test('a commit in any scope counts, and stays', async () => {
    const shell = 'mkdir lib && echo 1 > lib/a.py && git add -A && git commit -qm "Add a"';
    const { work, commits, state } = working({ shell, ...report('COMPLETE') });
    expectExit(await work('--progress-scope', 'src', '--progress-scope', '*.py', '--progress-artifact'), 0);
    expect([commits(), state('progress/iteration-1.txt')]).toEqual([['Add a'], 'added\tlib/a.py\n']);
  });

  test('what the validation wrote does not, also across a pause', async () => {
    const { work, cli } = working(report('COMPLETE'));
    expectExit(await work('--validate-cmd', 'date > made.txt', '--max-calls', '1', '--max-iterations', '1'), 4);
    expect(expectExit(await cli('resume', '--max-calls', 'none'), 1).stderr).toContain('Nothing has changed');
  });

  test('a change that was taken back does not', async () => {
    const { work } = working([IN_PROGRESS, { files: { 'notes.txt': null }, ...report('COMPLETE') }]);
    expectExit(await work('--max-iterations', '2'), 1);
  });
});

describe('the other ends', () => {
  test.each([
    ['work', report('BLOCKED', { blocker_reason: 'No API key.' }), SHIP],
    ['review', COMPLETE, review('BLOCKED', { feedback: 'No API key.' })],
  ])('a BLOCKED %s waits for a person, whose feedback the resumed run gets', async (_, agent, reviews) => {
    const { work, cli, state, has, write, calls, status, setScript } = working(agent, reviews);
    expectExit(await work(), 3);
    expect(state('RALPH-BLOCKED.md')).toContain('No API key.');
    expect(await status()).toMatchObject({ state: 'waiting', kind: 'work' });

    write({ [`${STATE}/feedback.md`]: 'The key is in the vault.\n' });
    setScript({ work: COMPLETE, 'work-review': SHIP });
    expectExit(await cli('work', '--resume'), 0);
    expect(calls('work')[1].prompt).toContain('The key is in the vault.');
    expect(has(`${STATE}/RALPH-BLOCKED.md`)).toBe(false);
  });

  test('stagnation, for which the state folder is no progress', async () => {
    const { work, calls } = working({ shell: `date +%N >> ${STATE}/mine.txt`, ...report('IN_PROGRESS') });
    expect(expectExit(await work('--max-stagnant-iterations', '2'), 1).stderr).toContain('no progress in 2 iterations');
    expect(calls('work')).toHaveLength(2);
  });

  test('failures in a row, whose count a good iteration resets', async () => {
    const crash = { exit: 1, stderr: 'segfault in the model' };
    const { work, calls } = working([crash, IN_PROGRESS, crash]);
    const { stderr } = expectExit(await work('--max-consecutive-failures', '2'), 1);
    expect(stderr).toMatch(/2 consecutive failures.*segfault in the model/s);
    expect(calls('work')).toHaveLength(4);
  });

  test('failures in a row, whose limit resume can change', async () => {
    const { work, cli, calls } = working({ exit: 1, stderr: 'segfault in the model' });
    expectExit(await work('--max-consecutive-failures', '1'), 1);
    const { stderr } = expectExit(await cli('resume', '--max-consecutive-failures', '2'), 1);
    expect(stderr).toContain('2 consecutive failures');
    expect(calls('work')).toHaveLength(3);
  });

  test('a review that says nothing, which is never a SHIP', async () => {
    const { work } = working(COMPLETE, { text: '' });
    expect(expectExit(await work('--max-consecutive-failures', '1'), 1).stderr).toContain('The reply was empty');
  });

  test('a STOP file, a budget and a cancel, each of which resumes without repeating a work call', async () => {
    const stop = { ...IN_PROGRESS, files: { [`${STATE}/STOP`]: '' } };
    const hang = { files: { 'meddled.txt': 'x' }, hang: true };
    const { work, cli, calls, has, untilHanging, setScript } = working([stop, COMPLETE], [SHIP, hang]);
    expect(expectExit(await work(), 4).stderr).toContain('STOP');
    expectExit(await cli('resume', '--max-calls', '3'), 4);
    const running = cli('resume', '--max-calls', 'none');
    await untilHanging();
    expect(has(`${STATE}/.lock/meta.env`)).toBe(true);
    await cli('cancel');
    expectExit(await running, 143);
    expect([has('meddled.txt'), has(`${STATE}/.lock`)]).toEqual([false, false]);
    setScript({ 'work-review': SHIP });
    expectExit(await cli('resume'), 0);
    expect(calls('work')).toHaveLength(2);
  });
});

test('a reply without evidence, or BLOCKED without its reason, is asked for again', async () => {
  const { work, calls, has } = working([report('COMPLETE', { evidence: [' '] }), report('BLOCKED'), COMPLETE]);
  expectExit(await work('--max-iterations', '1'), 0);
  expect(calls('work')[1].prompt).toContain('must not be empty');
  expect(calls('work')[2].prompt).toContain('BLOCKED needs its reason');
  expect(has(`${STATE}/maker/iteration-1-work-attempt-3.jsonl`)).toBe(true);
});

describe('a review is read-only', () => {
  const files = { 'notes.txt': 'spoilt\n', 'extra.txt': 'x\n', 'mine.txt': null };

  test("its edits and commits are undone and reported; the user's files and index are as they were", async () => {
    const shell = 'echo > .gitignore && git commit -qam "Meddle"';
    const { work, read, has, git, write, commits } = working(
      COMPLETE,
      { ...SHIP, shell, files: { ...files, [`${STATE}/feedback.md`]: 'Typed meanwhile.\n' } },
      { files: { '.gitignore': '.env\n' } },
    );
    write({ '.env': 'KEY=1\n', 'mine.txt': 'mine\n', 'staged.txt': 'staged\n' });
    git('add', 'staged.txt');
    expect(expectExit(await work(), 0).stderr).toMatch(/read-only step; that was undone: .*extra\.txt/);
    expect([read('notes.txt'), read('mine.txt'), read('.env')]).toEqual(['1\n', 'mine\n', 'KEY=1\n']);
    expect([has('extra.txt'), commits()]).toEqual([false, []]);
    expect(git('status', '--short')).toBe('A  staged.txt\n?? mine.txt\n?? notes.txt');
    expect(read(`${STATE}/feedback.md`)).toBe('Typed meanwhile.\n');
  });

  test('also where there is no repository', async () => {
    const { work, read, has } = working(COMPLETE, { ...SHIP, files }, { root: folder({ 'mine.txt': 'mine\n' }) });
    expectExit(await work(), 0);
    expect([read('notes.txt'), read('mine.txt'), has('extra.txt')]).toEqual(['1\n', 'mine\n', false]);
  });
});

test('status shows the latest run, and not a loop that was given up on before it', async () => {
  const { work, cli, status } = working(COMPLETE);
  expectExit(await cli('loop', 'Do it.', '--max-iterations', '1'), 1);
  expectExit(await work(), 0);
  expect(await status()).toMatchObject({ kind: 'work', state: 'complete' });
});

test('a named reviewer reviews, and a recording of both replays', async () => {
  const recording = folder();
  const { work, calls } = working([IN_PROGRESS, COMPLETE]);
  expectExit(await work('--reviewers', 'critic', '--record', recording), 0);
  expect(calls().map(({ agent }) => agent)).toEqual(['maker', 'critic', 'maker', 'critic']);
  const replayed = working([]);
  expectExit(await replayed.work('--replay', recording), 0);
  expect([replayed.read('notes.txt'), replayed.calls()]).toEqual(['1\n2\n', []]);
});
