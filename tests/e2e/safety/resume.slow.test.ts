import { execSync, spawn } from 'node:child_process';
import { existsSync, renameSync } from 'node:fs';
import { describe, expect, it, onTestFinished } from 'vitest';
import { identify } from '../../../src/system/process-table.ts';
import { angryRalph, expectExit, project, until } from '../../support/product.ts';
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
    const detach = `require('child_process').spawn('sleep', ['600'], { detached: true, stdio: 'ignore' })`;
    const shell = `node -e "const child = ${detach}; child.unref(); console.log(child.pid)" > ../stray.pid`;
    const { demo, running, agent } = await hangingRun({ action: { shell } });
    const stray = Number(demo.read('../stray.pid'));
    expect(isRunning(stray)).toBe(true);
    running.child.kill('SIGKILL');
    await until(() => !isRunning(agent) && !isRunning(stray), 'their end');
    expect(await demo.status()).toMatchObject({ state: 'interrupted', phase: 'execute' });
  });

  it('ends the agent itself where the reaper died too, and names the way back for what may be yours', async () => {
    const { demo, running, agent } = await hangingRun({
      action: { ...HALF_DONE, shell: 'echo theirs > notes.txt' },
      prepare: addNotes,
    });
    const children = execSync(`ps -o pid=,args= --ppid ${running.child.pid}`, { encoding: 'utf8' });
    process.kill(Number(/(\d+) .*reaper/.exec(children)[1]), 'SIGKILL');
    running.child.kill('SIGKILL');
    await running;
    demo.write({ 'pages/[id].txt': 'mine\n' });
    expect(isRunning(agent)).toBe(true);

    const { stderr } = expectExit(await demo.run(), 0);
    expect(isRunning(agent)).toBe(false);
    expect(stderr).toContain('set aside: pages/[id].txt, src/half.js.');
    expect(demo.git('status', '--porcelain')).toBe('?? notes.txt');
    execSync(/cp -R .*/.exec(stderr)[0], { cwd: demo.root });
    expect(demo.read('notes.txt')).toBe('mine\n');
    execSync(
      /git restore .*/.exec(
        demo
          .events('notice')
          .map(({ text }) => text)
          .join('\n'),
      )[0],
      { cwd: demo.root },
    );
    expect(demo.read('pages/[id].txt')).toBe('mine\n');
    expect(demo.git('ls-files', 'src', 'pages')).toBe('src/double.js');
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

  it("undoes all that the dead agent did to the user's work, the branch, the plan and ignored files", async () => {
    let before;
    const shell = [
      `sed -i.bak 's/expected_output: .*/expected_output: 7/' ${PLAN} && rm ${PLAN}.bak`,
      'git checkout -qb rogue && git add -A && git commit -qm rogue',
      'echo theirs > edited.txt && rm .env && mkdir -p built && echo x > built/.env',
      'git rev-parse main > .git/MERGE_HEAD',
    ].join(' && ');
    const prepare = (demo) => {
      addUserWork(demo);
      before = { work: uncommitted(demo) };
    };
    const demo = await killedRun({ action: { shell }, files: TRACKED_USER_FILES, prepare });
    expect(demo.read(PLAN)).toContain('expected_output: 7');

    const { stderr } = expectExit(await demo.run(), 0);
    expect(demo.git('show', `${/--source=(\S+) -- edited.txt/.exec(stderr)[1]}:edited.txt`)).toBe('theirs');
    expect(demo.has('built/.env')).toBe(false);
    expect(demo.git('branch', '--show-current')).toBe('main');
    expect(demo.git('log', '--format=%s', '--branches')).not.toContain('rogue');
    expect(demo.commits()).toEqual([DOUBLE]);
    expect(uncommitted(demo)).toEqual(before.work);
    expect(demo.read(PLAN)).not.toContain('expected_output: 7');
  });

  it('brings back an untracked file that a read-only step deleted', async () => {
    const demo = await killedRun({
      step: 'review-plan',
      action: { shell: 'git clean -fdxq' },
      next: {},
      prepare: addNotes,
    });
    expectExit(await demo.cli('resume'), 0);
    expect(demo.read('notes.txt')).toBe('mine\n');
    expect(demo.calls('plan')).toHaveLength(1);
  });

  it('finishes a section whose failing tests the user has committed along with all else', async () => {
    const demo = await killedRun();
    commit(demo.root, { 'mine.txt': 'mine\n' }, 'docs: mine');
    expectExit(await demo.cli('resume'), 0);
    expect(demo.commits()).toEqual(['docs: mine', DOUBLE]);
    expect(demo.git('status', '--porcelain')).toBe('');
  });

  it('goes on in a checkout that was moved', async () => {
    const { root, env } = await killedRun({ action: { ...HALF_DONE, shell: 'rm notes.txt' }, prepare: addNotes });
    renameSync(root, `${root}-moved`);
    expectExit(await angryRalph(`${root}-moved`, ['resume'], { env }), 0);
    expect(git(`${root}-moved`, 'status', '--porcelain')).toBe('?? notes.txt');
    expect(existsSync(root)).toBe(false);
  });

  it('commits once where it was killed inside a commit hook', async () => {
    const demo = project();
    const hook = `#!/bin/sh\n[ -e ${demo.stage}/hanging ] && exit\necho $$ > ${demo.stage}/hanging\nexec sleep 600\n`;
    demo.write({ '.git/hooks/post-commit': hook });
    const running = demo.run();
    await demo.untilHanging();
    running.child.kill('SIGKILL');
    await running;
    expectExit(await demo.run(), 0);
    expect(demo.commits()).toEqual([DOUBLE]);
    expect(demo.git('status', '--porcelain')).toBe('');
    expect(demo.calls('green')).toHaveLength(1);
  });
});
