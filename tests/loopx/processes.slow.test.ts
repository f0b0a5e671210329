import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { describe, expect, test } from 'vitest';
import { expectExit, until } from '../support/product.ts';
import { isRunning, says, usePackedLoopx } from './support/loopx.ts';

const project = usePackedLoopx();
const HANG = 'echo $$ > pid; exec sleep 600';

describe('signals', () => {
  test.each([
    ['INT', 130],
    ['TERM', 143],
    ['HUP', 129],
  ])("SIG%s reaches the script's whole group, and the exit code is %i", async (name, code) => {
    const inner = `trap "echo ${name} > got; exit" ${name}; echo $$ > pid; while :; do sleep 0.05; done`;
    const { loopx, pidIn, read } = project({ 'default.sh': `bash -c '${inner}'; exit 0` });
    const run = loopx();
    const pid = await pidIn('pid');
    run.child.kill(`SIG${name}`);
    expectExit(await run, code);
    expect([read('got'), isRunning(pid)]).toEqual([`${name}\n`, false]);
  });

  test('KILL follows after 5 s, also for what left the group', async () => {
    const stray = `node -e 'fs.writeFileSync("stray", "" + child_process.spawn("sleep", ["600"], { detached: true, stdio: "ignore" }).pid); process.exit()'`;
    const { loopx, pidIn } = project({ 'default.sh': `${stray}; trap "" TERM; ${HANG}` });
    const run = loopx();
    const pids = [await pidIn('pid'), await pidIn('stray')];
    const sentAt = Date.now();
    run.child.kill('SIGTERM');
    expectExit(await run, 143);
    expect(Date.now() - sentAt).toBeGreaterThanOrEqual(5000);
    expect(pids.filter(isRunning)).toEqual([]);
  });

  test('a script does not outlive a loopx that was killed', async () => {
    const { loopx, pidIn } = project({ 'default.sh': HANG });
    const run = loopx();
    const pid = await pidIn('pid');
    run.child.kill('SIGKILL');
    await until(() => !isRunning(pid));
    expect((await run).signal).toBe('SIGKILL');
  });

  test('a background process lives until the loop ends, and its output is never a result', async () => {
    const { loopx, pidIn } = project({
      'default.sh': `(until [ -e ask ]; do sleep 0.02; done; echo server; touch told; sleep 600) & echo $! > pid; ${says({ goto: 'use' })}`,
      'use.sh': `touch ask; until [ -e told ]; do sleep 0.02; done; ${says({ result: 'used', stop: true })}`,
    });
    expect(await loopx()).toMatchObject({ code: 0, stdout: 'used\n', stderr: 'server\n' });
    expect(isRunning(await pidIn('pid'))).toBe(false);
  });
});

describe('the library', () => {
  const library = ({ installed }) => import(pathToFileURL(join(installed, 'dist/loopx/index.js')).href);

  test('runPromise gives every output, under the options', async () => {
    const made = project({ 'default.sh': says({ goto: 'b' }), 'b.sh': 'printf $WORD' }, { vars: 'WORD=word' });
    const { runPromise } = await library(made);
    const options = { cwd: made.root, envFile: 'vars' };
    expect(await runPromise(undefined, { ...options, maxIterations: 3 })).toEqual([
      { goto: 'b' },
      { result: 'word' },
      { goto: 'b' },
    ]);
    expect(await runPromise('b', { ...options, maxIterations: 0 })).toEqual([]);
    await expect(runPromise('c', options)).rejects.toThrow('no script "c"');
    await expect(runPromise('b', { cwd: join(made.root, 'lost') })).rejects.toThrow('is not a folder');
    for (const maxIterations of [-1, 1.5, Number.NaN, '2'])
      await expect(runPromise('b', { maxIterations })).rejects.toThrow('whole number');
  });

  test('break runs no further script, and leaves no descriptor open', async () => {
    const made = project({ 'default.sh': `echo >> runs; ${says({ result: 'a', goto: 'default' })}` });
    const { run } = await library(made);
    const open = () => readdirSync('/dev/fd').length;
    const before = open();
    for (let loops = 0; loops < 20; loops++) for await (const _ of run('default', { cwd: made.root })) break;
    expect(made.read('runs')).toHaveLength(20);
    await until(() => open() < before + 5, 'descriptors to close');
  });

  test('leaving the generator ends a running script', async () => {
    const made = project({ 'default.sh': HANG });
    const generator = (await library(made)).run('default', { cwd: made.root });
    const pending = generator.next();
    const pid = await made.pidIn('pid');
    await generator.return();
    expect([isRunning(pid), (await pending).done]).toEqual([false, true]);
  });

  test("an abort ends the script and throws the signal's reason", async () => {
    const made = project({ 'default.sh': HANG });
    const controller = new AbortController();
    const outputs = (await library(made)).runPromise('default', { cwd: made.root, signal: controller.signal });
    const pid = await made.pidIn('pid');
    controller.abort(new Error('enough'));
    await expect(outputs).rejects.toThrow('enough');
    expect(isRunning(pid)).toBe(false);
  });

  test('a script runs a loop of its own', async () => {
    const { loopx } = project({
      'default.ts': `import { output, run, runPromise } from "loopx";
        const outputs = await runPromise("inner", { maxIterations: 2 });
        for await (const next of run("inner", { maxIterations: 1 })) outputs.push(next);
        output({ result: outputs.map(({ result }) => result).join(), stop: true });`,
      'inner.sh': 'printf in',
    });
    expect(await loopx()).toMatchObject({ code: 0, stdout: 'in,in,in\n' });
  });

  test('angry-ralph/loopx has types, and a program that uses it ends by itself', () => {
    const { root, installed, write } = project({ 'default.sh': says({ stop: true }) });
    mkdirSync(join(root, 'node_modules'));
    symlinkSync(installed, join(root, 'node_modules/angry-ralph'));
    write({
      'use.mjs': 'import { runPromise } from "angry-ralph/loopx"; console.log(JSON.stringify(await runPromise()));',
      'use.mts': `import { type Output, runPromise } from "angry-ralph/loopx";
        export const good: Output[] = await runPromise("a", { maxIterations: 1 });
        export const bad: number | undefined = good[0].goto;`,
    });
    expect(execFileSync(process.execPath, ['use.mjs'], { cwd: root, encoding: 'utf8' })).toBe('[{"stop":true}]\n');
    const { stdout } = spawnSync(
      resolve('node_modules/.bin/tsc'),
      ['--noEmit', '--strict', '--module', 'nodenext', 'use.mts'],
      { cwd: root, encoding: 'utf8' },
    );
    expect(stdout.match(/^\S+ error TS\d+/gm)).toEqual(['use.mts(3,22): error TS2322']);
  });
});
