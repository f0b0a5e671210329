import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { issue, onGitHub } from '../../support/github.ts';
import { expectExit, feature, planOf, project, until } from '../../support/product.ts';
import { folder } from '../../support/repository.ts';

/** Each spec names one function. The builder is the scripted agent, but for the plan, which it takes from the spec. */
function queueProject(names, script = {}) {
  const features = names.map((name, index) => feature(name, { factor: index + 2 }));
  const plans = Object.fromEntries(features.map((one) => [one.section.name, planOf([one])]));
  const plan = `const text = require('fs').readFileSync(0, 'utf8');
    console.log(JSON.stringify(${JSON.stringify(plans)}[/# Add (\\w+)/.exec(text)[1]]));`;
  const config = { agents: { planner: { command: [process.execPath, '-e', plan] } }, steps: { plan: 'planner' } };
  const demo = project({ features, script, config });
  const items = async () => (await demo.status()).queue.items;
  const states = async () => Object.fromEntries((await items()).map(({ id, state }) => [id, state]));
  return { ...demo, items, states };
}

it('takes three labelled issues to three pull requests, through a kill and a question', async () => {
  const blocked = { reply: { status: 'blocked', summary: 'Which rounding?' }, once: true };
  const demo = queueProject(['double', 'triple', 'quadruple'], {
    'green:double': [blocked, feature('double').green],
    'green:triple': [{ hang: true, once: true }, feature('triple', { factor: 3 }).green],
    'red:quadruple': { ...feature('quadruple', { factor: 4 }).red, shell: 'test -z "$GH_TOKEN"' },
  });
  const hub = await onGitHub(demo);
  hub.issues.push(issue(1, 'Add double'), issue(2, 'Add triple'), issue(3, 'Add evil', 'stranger'));
  hub.issues.push({ ...issue(4, 'Add pull'), pull_request: {} }, issue(5, 'Add quadruple'));
  hub.limited = '/issues';
  const main = demo.git('rev-parse', 'HEAD');

  const first = hub.cli('queue', '--label', 'ralph', '--pr', '--auto');
  await Promise.race([demo.untilHanging(), first.then((result) => expectExit(result, 'none yet'))]);
  first.child.kill('SIGKILL');
  expect((await first).stderr).toMatch(/rate limit.*#3 is passed over, since its author has no write access/s);
  expect(await demo.states()).toEqual({ 'issue-1': 'waiting', 'issue-2': 'interrupted', 'issue-5': 'pending' });

  const { stdout } = expectExit(await hub.cli('resume'), 3);
  expect(stdout).toMatch(/issue-1 +waiting.*Which rounding.*issue-2 +done +Add triple +Yes\. +\S+pull\/101/s);
  const answers = join(demo.root, /Answer in (\S+),/.exec(stdout)[1]);
  writeFileSync(answers, readFileSync(answers, 'utf8').replace(/Answer: \n$/, 'Answer: None at all.\n'));
  expectExit(await hub.cli('queue'), 0);

  expect(hub.pulls.map(({ headRefName, title, body }) => [headRefName, title, /Closes.*/.exec(body)[0]])).toEqual([
    ['angry-ralph/issue-2', 'Add triple', 'Closes #2.'],
    ['angry-ralph/issue-5', 'Add quadruple', 'Closes #5.'],
    ['angry-ralph/issue-1', 'Add double', 'Closes #1.'],
  ]);
  expect(hub.git('log', '--format=%s', 'main..angry-ralph/issue-5')).toBe('feat(section-01): quadruple');
  expect(demo.calls('red').map(({ name }) => name)).toEqual(['double', 'triple', 'quadruple']);
  expect(demo.calls('green').at(-1).prompt).toContain('None at all.');
  expect([demo.git('rev-parse', 'HEAD'), demo.git('status', '--short', '--branch')]).toEqual([main, '## main']);
  expect(demo.git('worktree', 'list').split('\n')).toHaveLength(1);
  expect((await demo.items()).map(({ verdict }) => verdict.answer)).toEqual(['yes', 'yes', 'yes']);

  // As in CI, where no state is left but GitHub's.
  const calls = demo.calls().length;
  const clone = join(folder(), 'clone');
  demo.git('clone', '-q', '--single-branch', '.', clone);
  demo.git('-C', clone, 'remote', 'set-url', 'origin', 'git@github.com:o/r.git');
  for (const cwd of [demo.root, clone]) expectExit(await hub.cli('queue', '--label', 'ralph', '--pr', '--cwd', cwd), 0);
  expect([demo.calls().length, hub.pulls.length]).toEqual([calls, 3]);
  demo.git('switch', 'angry-ralph/issue-2');
  expect(await demo.report()).toMatchObject({ title: 'Add triple', verdict: { answer: 'yes' } });
  demo.git('switch', 'main');
  demo.git('merge', '--quiet', 'angry-ralph/issue-5');
  expect(await demo.report()).toMatchObject({ title: 'Add quadruple', verdict: { answer: 'yes' } });
  demo.git('update-ref', 'refs/remotes/origin/main', 'HEAD');
  demo.git('commit', '--quiet', '--allow-empty', '--message', 'chore: mine');
  expect(await demo.report()).toMatchObject({ title: 'Add quadruple' });
});

it('shares a budget and its jobs, takes more while it watches, and leaves the checkout free', async () => {
  const note = 'echo $ANGRY_RALPH_SLOT $(cat .env) >> "$XDG_CONFIG_HOME/seen"';
  const demo = queueProject(['double', 'triple', 'quadruple'], {
    'red:double': { ...feature('double').red, shell: note },
    'red:triple': { ...feature('triple', { factor: 3 }).red, shell: note },
    'green:triple': {},
    green: { files: { 'NOTES.md': 'Notes.\n' } },
  });
  const hub = await onGitHub(demo);
  demo.write({ 'a.md': '# Add double\n', 'b.md': '# Add triple\n', '.env': 'A=1\n', '.git/info/exclude': '.env\n' });
  expect(expectExit(await hub.cli('queue', 'a.md', 'nowhere.md'), 2).stderr).toContain('nowhere.md');
  expect(expectExit(await hub.cli('queue'), 2).stderr).toContain('The queue is empty.');

  const flags = ['--auto', '--jobs', '2', '--max-tdd-iterations', '1'];
  const paused = expectExit(await hub.cli('queue', 'a.md', 'b.md', ...flags, '--max-calls', '2'), 4);
  expect(paused.stderr).toContain('angry-ralph queue --max-calls <more>');
  demo.write({ 'c.md': '# Add nothing\n' });
  expectExit(await hub.cli('queue', 'c.md'), 4);
  expectExit(await hub.cli('queue', '--drop', 'c'), 0);
  expect(demo.steps()).toEqual(['decompose', 'decompose']);

  const watching = hub.cli('queue', '--watch', '--max-calls', 'none');
  const reach = (wanted) => until(async () => Object.values(await demo.states()).join() === wanted, wanted);
  await reach('done,failed');
  expect(readFileSync(join(demo.stage, 'seen'), 'utf8').trim().split('\n').sort()).toEqual(['2 A=1', '3 A=1']);
  expect(expectExit(await hub.cli('queue', 'a.md', '--label', 'ralph', '--drop', 'b'), 0).stderr).toContain('Handed');
  await until(() => hub.requests.some((request) => request.includes('/issues?')), 'a search');
  hub.issues.push(issue(7, 'Add quadruple'));
  expectExit(await demo.cli('do', 'Write notes.'), 0);
  await reach('done,done');
  expect(expectExit(await demo.cli('cancel'), 0).stdout).toContain('`queue` is cancelled');
  expectExit(await watching, 143);

  expect(expectExit(await demo.cli('status'), 0).stdout).toMatch(
    /Run: +do.*Queue: +stopped.*issue-7 +done.*cancelled/s,
  );
  expect(demo.git('diff', '--name-only', 'main...angry-ralph/issue-7')).toBe(
    'src/quadruple.js\ntest/quadruple.test.js',
  );
  expect(demo.calls('red').filter(({ name }) => name === 'double')).toHaveLength(1);
  expect(existsSync(join(demo.root, '.git/worktrees'))).toBe(false);
});

it("offers its items' requests to a host agent, through next and reply", async () => {
  const double = feature('double');
  const demo = project({ config: { steps: { decompose: 'host' } }, files: { 'other.md': '# Other\n\nMultiply.\n' } });
  const next = async () => JSON.parse((await demo.cli('next', '--json')).stdout);
  expectExit(await demo.cli('queue', 'spec.md', 'other.md', '--auto', '--detach'), 0);
  for (let item = 0; item < 2; item++) {
    const { step, id } = await next();
    expect(step).toBe('decompose');
    expectExit(await demo.cli('reply', id, '{"summary":"Functions."}'), 0);
  }
  const end = await until(async () => [await next()].find(({ type }) => type !== 'working'));
  expect(end).toMatchObject({ type: 'end', exit_code: 0, message: 'Done: 2 items.' });
  expect(demo.git('show', `angry-ralph/other:${double.source}`)).toContain('n * 2');
});
