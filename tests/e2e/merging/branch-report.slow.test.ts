import { expect, it } from 'vitest';
import { expectExit, project } from '../../support/product.ts';
import { commit } from '../../support/repository.ts';

it("gives one answer for a branch's runs and unjudged commits, and keeps each run's own report", async () => {
  const demo = project({ config: { reviewers: ['critic'] } });
  const report = async (...args) => JSON.parse(expectExit(await demo.cli('report', '--json', ...args), 0).stdout);
  const items = ({ concerns }, wanted) => concerns.find(({ topic }) => topic === wanted)?.items ?? [];
  const change = async (name) => {
    const reply = { status: 'done', summary: `Adds ${name}, and so fixes #3.`, subject: `docs: add ${name}` };
    demo.setScript({ green: { files: { [`${name}.md`]: `${name}\n` }, reply } });
    expectExit(await demo.cli('do', `Write ${name}.`), 0);
  };
  demo.git('switch', '-c', 'work');
  commit(demo.root, { 'mine.txt': 'mine\n' }, 'Add mine');
  expectExit(await demo.run(), 0);
  await change('one');
  await change('two');
  expect(demo.git('log', '-1', '--format=%b')).toMatch(/^Adds two, and so fixes issue #3\.\n\n.*Write two\.\n\nRalph-/);

  const whole = await report();
  expect(whole.commits.map(({ origin }) => origin)).toEqual(['other', 'run', 'run', 'run']);
  expect(whole).toMatchObject({
    title: 'Spec',
    verdict: { answer: 'look-first' },
    usage: { by_step: { green: { calls: 3 } } },
  });
  expect(items(whole, 'foreign').map(({ text }) => text)).toEqual(['Add mine']);
  expect(whole.requirements).toHaveLength(1);
  const [, earlier] = items(whole, 'runs');
  expect((await report('--run', earlier.where)).title).toBe('Change: Write one.');
  expect((await report('--kind', 'do')).commits).toHaveLength(1);
  expect(expectExit(await demo.cli('report', '--run', 'nope'), 2).stderr).toContain(earlier.where);

  demo.git('branch', '--force', 'main', 'HEAD~3');
  expect((await report()).verdict.answer).toBe('yes');

  demo.git('branch', '--force', 'main', 'HEAD~2');
  const changes = await report();
  expect(changes.title).toBe('Change: Write one. (and 1 more change)');
  expect(changes.overview).toMatch(/^Adds one.*\n\nAdds two/);
  const [first, second] = changes.timeline.spans.filter(({ step }) => step === 'green');
  expect([first.startMs, ...changes.timeline.resumedAtMs, second.startMs, changes.timeline.totalMs]).toSatisfy(
    (times) => times.length === 4 && times.every((ms, index) => index === 0 || ms > times[index - 1]),
  );

  demo.setScript({ green: { hang: true } });
  const running = demo.cli('do', 'Write three.');
  await demo.untilHanging();
  expectExit(await demo.cli('cancel'), 0);
  await running;
  expect((await demo.cli('status')).stdout).toMatch(/cancelled.*Run: +do.*The run was cancelled/s);
});
