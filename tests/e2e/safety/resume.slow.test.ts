import { execSync, spawn } from 'node:child_process';
import { existsSync, renameSync } from 'node:fs';
import { describe, expect, it, onTestFinished } from 'vitest';
import { identify } from '../../../src/system/process-table.ts';
import { angryRalph, expectExit, listProcesses, project, until } from '../../support/product.ts';
import { commit, git } from '../../support/repository.ts';
import {
  addUserWork,
  DOUBLE,
  double,
  hangingRun,
  isRunning,
  killedRun,
  TRACKED_USER_FILES,
  TRIPLE,
  triple,
  uncommitted,
} from './support.ts';

const HALF_DONE = { files: { 'src/half.js': 'export const half =' } };
const PLAN = '.planning/angry-ralph-plan.md';
const addNotes = (demo) => demo.write({ 'notes.txt': 'mine\n' });

describe('after SIGKILL', () => {
  it('ends the agent and what it started in a session of its own, with no further command', async () => {
    const shell = `node -e "require('child_process').spawn('sleep', ['600.5'], { detached: true, stdio: 'ignore' }).unref()"`;
    const { demo, running, agent } = await hangingRun({ action: { shell } });
    const { pid: stray } = listProcesses().find(({ args }) => args === 'sleep 600.5');
    running.child.kill('SIGKILL');
    await until(() => !isRunning(agent) && !isRunning(stray), 'their end');
    expect(await demo.status()).toMatchObject({ state: 'interrupted', phase: 'execute' });
  });

  it('ends an unconfined agent itself where the reaper died too, and keeps its work under a ref', async () => {
    const { demo, running, agent } = await hangingRun({ action: HALF_DONE, config: { sandbox: 'off' } });
    const children = execSync(`ps -o pid=,args= --ppid ${running.child.pid}`, { encoding: 'utf8' });
    process.kill(Number(/(\d+) .*reaper/.exec(children)[1]), 'SIGKILL');
    running.child.kill('SIGKILL');
    await running;
    demo.write({ 'notes.txt': 'mine\n' });
    expect(isRunning(agent)).toBe(true);

    const { stderr } = expectExit(await demo.run(), 0);
    expect(isRunning(agent)).toBe(false);
    expect(demo.git('show', `${/git show (\S+)/.exec(stderr)[1]}:src/half.js`)).toBe('export const half =');
    expect([demo.git('status', '--porcelain'), demo.git('ls-files', 'src')]).toEqual(['?? notes.txt', 'src/double.js']);
  });

  it('spares a process that has taken over the pid of a dead agent', async () => {
    const bystander = spawn('sleep', ['600'], { detached: true, stdio: 'ignore' });
    onTestFinished(() => void bystander.kill());
    const demo = project();
    const started = String(Number(identify(bystander.pid).started) - 1);
    const children = [{ leader: { pid: bystander.pid, started }, since: started, tag: 'of-a-dead-run' }];
    demo.write({ '.git/angry-ralph/processes/1/children.jsonl': JSON.stringify(children) });
    expectExit(await demo.cli('architect', 'spec.md', '--auto'), 0);
    expect(isRunning(bystander.pid)).toBe(true);
  });

  it("keeps the user's later commits and edits, also past a start that is refused", async () => {
    const demo = await killedRun({ action: HALF_DONE, features: [double, triple], files: TRACKED_USER_FILES });
    demo.write({ 'mine.txt': 'committed\n', 'edited.txt': 'edited later\n', 'new.txt': 'new\n', 'other.md': 'Other.' });
    demo.git('add', 'mine.txt');
    demo.git('commit', '-qm', 'docs: mine');
    demo.write({ [PLAN]: demo.read(PLAN).replace('gives n times 3', 'gives thrice n') });
    expectExit(await demo.cli('other.md', '--auto'), 2);

    expectExit(await demo.cli('resume'), 0);
    expect(demo.commits()).toEqual(['docs: mine', DOUBLE, TRIPLE]);
    expect(demo.git('status', '--porcelain')).toBe(' M edited.txt\n?? new.txt\n?? other.md');
    expect(demo.read('edited.txt')).toBe('edited later\n');
    expect(demo.calls('red').map(({ name }) => name)).toEqual(['double', 'triple']);
    expect(demo.calls('red')[1].prompt).toContain('gives thrice n');
  });

  it('leaves no trace of what the dead agent did to its branch, its files and its git folder', async () => {
    let before;
    const shell = [
      'git checkout -qb rogue && git add -A && git commit -qm rogue',
      'echo theirs > edited.txt && rm .env && mkdir -p built && echo x > built/.env',
      'git rev-parse main > .git/MERGE_HEAD',
    ].join(' && ');
    const prepare = (demo) => {
      addUserWork(demo);
      before = uncommitted(demo);
    };
    const demo = await killedRun({ action: { shell }, files: TRACKED_USER_FILES, prepare });
    expectExit(await demo.run(), 0);
    expect(demo.git('log', '--format=%s', '--branches')).not.toContain('rogue');
    expect(demo.commits()).toEqual([DOUBLE]);
    expect(demo.git('show', '--format=', '--name-only').split('\n')).toEqual([double.source, double.test]);
    expect(uncommitted(demo)).toEqual(before);
  });

  it('finishes a section whose failing tests the user has committed along with all else', async () => {
    const demo = await killedRun();
    commit(demo.root, { 'mine.txt': 'mine\n' }, 'docs: mine');
    expectExit(await demo.cli('resume'), 0);
    expect(demo.commits()).toEqual(['docs: mine', DOUBLE]);
    expect(demo.git('status', '--porcelain')).toBe('');
  });

  it('goes on in a checkout that was moved', async () => {
    const { root, env } = await killedRun({ action: HALF_DONE, prepare: addNotes });
    renameSync(root, `${root}-moved`);
    expectExit(await angryRalph(`${root}-moved`, ['resume'], { env }), 0);
    expect(git(`${root}-moved`, 'status', '--porcelain')).toBe('?? notes.txt');
    expect(existsSync(root)).toBe(false);
  });

  it('commits once where it was killed inside a commit hook', async () => {
    const demo = project();
    const hook = `#!/bin/sh\n[ -e ${demo.stage}/hanging ] && exit\ntouch ${demo.stage}/hanging\nexec sleep 600.7\n`;
    demo.write({ '.git/hooks/post-commit': hook });
    const running = demo.run();
    await until(() => listProcesses().some(({ args }) => args === 'sleep 600.7'), 'the hook');
    running.child.kill('SIGKILL');
    await running;
    expectExit(await demo.run(), 0);
    expect(demo.commits()).toEqual([DOUBLE]);
    expect(demo.git('status', '--porcelain')).toBe('');
    expect(demo.calls('green')).toHaveLength(1);
  });
});
