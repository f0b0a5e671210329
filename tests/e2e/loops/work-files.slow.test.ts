import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { angryRalph, expectExit } from '../../support/product.ts';
import { writeFiles } from '../../support/repository.ts';
import { COMPLETE, IN_PROGRESS, report, review, STATE, working } from './support.ts';

test("the state folder holds the runner's files, and ignores itself", async () => {
  const reviews = [review('REVISE', { feedback: 'Add a second line.' }), review('SHIP')];
  const { work, root, state, git, calls } = working(COMPLETE, reviews);
  expect(expectExit(await work('--validate-cmd', 'wc -l notes.txt'), 0).stderr).not.toContain('has changed');

  expect(readdirSync(join(root, STATE)).sort().join(' ')).toBe(
    '.gitignore .ralph-complete acceptance-criteria.md auto-feedback.md events.jsonl events.log feedback.md ' +
      'iteration-history.md maker objective.md progress review-feedback.md review-result.txt review-schema.json ' +
      'run-summary.md state.env validation work-schema.json work-summary.md',
  );
  expect(git('status', '--short')).toBe('?? notes.txt');
  expect([state('objective.md'), state('review-result.txt')]).toEqual(['Write the notes.', 'SHIP\n']);
  expect(state('validation/iteration-2/cmd-1.log')).toContain('2 notes.txt');
  expect(JSON.parse(state('maker/iteration-2-review-attempt-1.jsonl')).decision).toBe('SHIP');
  expect(JSON.parse(state('work-schema.json')).properties.status.enum).toEqual(['IN_PROGRESS', 'BLOCKED', 'COMPLETE']);
  const sourced = execFileSync('sh', ['-c', `. ${STATE}/state.env; echo $ACTIVE $ITERATION $MAX_ITERATIONS`], {
    cwd: root,
  });
  expect(`${sourced}`).toBe('0 2 20\n');
  expect(state('events.log')).toMatch(/^\S+\titeration=2\tevent=iteration_finished\tdetail=outcome=done;/m);
  const last = JSON.parse(state('events.jsonl').trim().split('\n').at(-1));
  expect(last).toMatchObject({ event: 'run_ended', iteration: 2, exit_code: 0 });
  expect(calls('work')[1].prompt).toMatch(/Add a second line\..*## Iteration 1/s);
  expect(calls('work-review')[1].prompt).toMatch(/\+2\n.*2 notes\.txt/s);
});

test('the three steering files are read again, and are no progress', async () => {
  const files = (word) => ({ 'o.md': `${word} objective`, 'a.md': `${word} criteria`, 'f.md': `${word} feedback` });
  const { cli, write, calls, state } = working({ ...report('COMPLETE'), files: files('New') });
  write(files('Old'));
  const flags = ['--objective-file', 'o.md', '--acceptance-file', 'a.md', '--feedback-file', 'f.md'];
  expectExit(await cli('work', ...flags, '--max-iterations', '2'), 1);
  const told = calls().map(({ prompt }) => prompt.match(/(Old|New)(?= objective| criteria| feedback)/g).join());
  expect(told).toEqual(['Old,Old,Old', 'Old,Old,Old', 'New,New,New', 'New,New,New']);
  expect(state('acceptance-criteria.md')).toBe('New criteria\n');
});

test('it survives git clean, in a subfolder with a state folder and an events format of its own', async () => {
  const clean = { ...IN_PROGRESS, shell: 'git clean -qfdx :/ && echo 1 > notes.txt' };
  const { cli, read, has, calls } = working([clean, COMPLETE], undefined, { files: { 'app/a.txt': '' } });
  const flags = ['--cwd', 'app', '--state-dir', 'loop', '--events-format', 'jsonl'];
  expectExit(await cli('work', '--prompt', 'Write the notes.', ...flags), 0);
  expect(calls('work')[1].prompt).toContain('Write the notes.');
  expect([read('app/notes.txt'), read('app/loop/.gitignore')]).toEqual(['1\n2\n', '*\n']);
  expect([has('app/loop/events.jsonl'), has('app/loop/events.log'), has('.codex')]).toEqual([true, false, false]);
});

test("a folder of the project's files is refused as the state folder, but one with the loop's inputs is not", async () => {
  const files = { 'lib/validation/rules.js': '', 'job/aim.txt': 'Write the notes.\n', 'job/feedback.md': '' };
  const { work, cli, has } = working(COMPLETE, undefined, { files });
  expect(expectExit(await work('--state-dir', 'lib'), 2).stderr).toContain('it holds validation');
  expect([has('lib/validation/rules.js'), has('lib/.gitignore')]).toEqual([true, false]);
  expectExit(await cli('work', '--objective-file', 'job/aim.txt', '--state-dir', 'job'), 0);
  expectExit(await work('--state-dir', 'job'), 0);
});

test("a new objective inherits neither the earlier run's verdict nor its feedback", async () => {
  const { work, cli, write, has, calls, setScript, root } = working(COMPLETE);
  write({ [`${STATE}/feedback.md`]: 'Use tabs.\n' });
  expectExit(await work(), 0);
  setScript({ work: IN_PROGRESS, 'work-review': review('REVISE') });
  expectExit(await cli('work', 'Something else.', '--max-iterations', '1'), 1);
  expect(calls('work').map(({ prompt }) => prompt.includes('Use tabs.'))).toEqual([true, false]);
  expect(has(`${STATE}/.ralph-complete`)).toBe(false);
  expect(readdirSync(join(root, STATE, 'archive'), { recursive: true }).join()).toContain('feedback.md');
});

test('--resume goes on from a state folder that another runner left', async () => {
  const { cli, write, calls } = working(COMPLETE);
  write({ [`${STATE}/state.env`]: "ITERATION=4\nOBJECTIVE_FILE=''\n", [`${STATE}/objective.md`]: 'The old aim.\n' });
  expectExit(await cli('work', '--resume'), 0);
  expect(calls()[0].prompt).toMatch(/iteration 4 .*The old aim\./s);
});

describe("the state folder's lock", () => {
  const locked = (meta) => {
    const made = working(COMPLETE);
    made.write({ [`${STATE}/.lock/meta.env`]: meta });
    return made;
  };

  test('is respected while its process lives', async () => {
    const { work, state } = locked(`PID=${process.pid}\n`);
    expect(expectExit(await work('--reclaim-stale-lock'), 2).stderr).toContain(`pid ${process.pid}`);
    expect(state('.lock/meta.env')).toBe(`PID=${process.pid}\n`);
  });

  test('is taken from a process that has ended', async () => {
    const { work } = locked(`PID=${spawnSync('true').pid}\n`);
    expect(expectExit(await work(), 0).stderr).toContain('Reclaimed a stale lock');
  });

  test('is taken only on request where its metadata is unreadable', async () => {
    const { work } = locked('???');
    expect(expectExit(await work(), 2).stderr).toContain('--reclaim-stale-lock');
    expectExit(await work('--reclaim-stale-lock'), 0);
  });

  /** Runs `work`, and kills it just after the first call of `fs[name]` on a path of the lock. */
  const killAfter = async ({ root, stage, env }, name) => {
    const preload = `const fs = require('node:fs'), original = fs.${name};
      fs.${name} = (...args) => {
        const result = original(...args);
        if (args.some((path) => /ralph-loop\\/\\.lock/.test(path))) process.kill(process.pid, 'SIGKILL');
        return result;
      };`;
    writeFiles(stage, { 'kill.cjs': preload });
    const options = { env: { ...env, NODE_OPTIONS: `--require ${join(stage, 'kill.cjs')}` } };
    expect((await angryRalph(root, ['work', 'Write the notes.'], options)).signal).toBe('SIGKILL');
  };

  test.each(['mkdirSync', 'renameSync', 'rmSync'])('is never left half made by a kill after %s', async (name) => {
    const made = working(COMPLETE);
    await killAfter(made, name);
    expect(made.has(`${STATE}/.lock`)).toBe(made.has(`${STATE}/.lock/meta.env`));
    expectExit(await made.work(), 0);
  });

  test('is taken where it is empty only after a run of ours was killed', async () => {
    const made = working(COMPLETE);
    const lock = join(made.root, STATE, '.lock');
    mkdirSync(lock, { recursive: true });
    expect(expectExit(await made.work(), 2).stderr).toContain('--reclaim-stale-lock');

    made.write({ [`${STATE}/.lock`]: null });
    await killAfter(made, 'mkdirSync');
    mkdirSync(lock);
    expect(expectExit(await made.work(), 0).stderr).toContain('Reclaimed a stale lock');
  });

  test('is taken where it is empty and the record is of a killed run, also after another command', async () => {
    const { work, cli, write, untilHanging } = working([{ hang: true, once: true }, COMPLETE]);
    const running = work();
    await untilHanging();
    running.child.kill('SIGKILL');
    await running;
    write({ [`${STATE}/.lock/meta.env`]: null });
    expectExit(await cli('loop', 'Do it.', '--max-iterations', '1'), 1);
    expectExit(await cli('work', '--resume'), 0);
  });
});

test.each([
  [[], 'No objective was given'],
  [['--resume'], 'no work run to go on with'],
  [['x', '--acceptance-file', 'gone.md'], 'gone.md does not exist'],
  [['x', '--events-format', 'xml'], 'must be tsv, jsonl or both'],
  [['x', '--state-dir', '.'], 'cannot be used'],
  [['x', '--progress-scope', ':(nonsense)src'], 'is not a git pathspec'],
  [['x', '--builder', 'codex', '--codex-bin', './gone'], 'gone was not found'],
])('work %j is refused', async (args, message) => {
  const { cli, calls, has, status } = working(COMPLETE);
  expect(expectExit(await cli('work', ...args), 2).stderr).toContain(message);
  expect([calls(), has(`${STATE}/.lock`)]).toEqual([[], false]);
  expect((await status()).state).toBe('none');
});
