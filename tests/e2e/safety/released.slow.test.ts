import { join } from 'node:path';
import { expect, it } from 'vitest';
import { unpack } from '../../fixtures/released/archive.ts';
import { RECORDINGS, RUNS, SCRIPT, TEAM, USER_WORK } from '../../fixtures/released/scenarios.ts';
import { expectExit, project } from '../../support/product.ts';

const LATER_WORK = { 'later.txt': 'written after the run stopped\n' };

async function open(name) {
  const base = await unpack(name);
  return { base, demo: project({ root: join(base, 'project'), config: { ...TEAM, scenarios: true }, script: SCRIPT }) };
}

const json = async (demo, ...args) => JSON.parse(expectExit(await demo.cli(...args, '--json'), 0).stdout);

const isReview = (step) => /^review-[^@]+$/.test(step);
const byReviewer = (step) => (isReview(step) ? TEAM.reviewers.map((agent) => `${step}@${agent}`) : step);

function callsOf(demo) {
  const calls = demo.calls();
  return demo.steps().map((step, index) => (isReview(step) ? `${step}@${calls[index].agent}` : step));
}

function expectResult(demo, { args, commits = [], files = {} }) {
  const inOrder = (subjects) => (args.includes('--jobs') ? subjects.toSorted() : subjects);
  expect(inOrder(demo.commits())).toEqual(commits);
  for (const [path, text] of Object.entries(files)) expect(demo.read(path)).toContain(text);
  expect(demo.git('log', '--format=', '--name-only')).not.toMatch(/half\.js|mine\.txt|later\.txt/);
  expect(demo.git('worktree', 'list').split('\n')).toHaveLength(1);
}

it.each(Object.entries(RUNS))('goes on from %s, as the released version left it', async (name, run) => {
  const { kind, state, answer, resume = ['resume'], calls, leaves = [] } = run;
  const { demo } = await open(name);
  expect(await json(demo, 'status', '--kind', kind)).toMatchObject({ kind, state });
  expect(await json(demo, 'report', '--kind', kind)).toMatchObject({ run: { kind, state } });

  demo.write(LATER_WORK);
  if (answer) demo.write({ '.planning/questions.md': `${demo.read('.planning/questions.md')}${answer}\n` });
  expectExit(await demo.cli(...resume), 0);

  expect(callsOf(demo).sort()).toEqual(calls.flatMap(byReviewer).sort());
  if (answer) expect(demo.calls()[0].prompt).toContain(answer);
  expect(await json(demo, 'status', '--kind', kind)).toMatchObject({ state: 'complete' });
  expectResult(demo, run);
  const untracked = ['later.txt', 'mine.txt', ...leaves].sort().map((path) => `?? ${path}`);
  expect(demo.git('status', '--porcelain').split('\n')).toEqual([' M edited.txt', ...untracked]);
  for (const [path, text] of Object.entries({ ...USER_WORK, ...LATER_WORK })) expect(demo.read(path)).toBe(text);
});

it.each(Object.entries(RECORDINGS))('replays %s, as the released version made it', async (name, recording) => {
  const { base, demo } = await open(name);
  expectExit(await demo.cli(...recording.args, '--replay', join(base, 'recording')), 0);
  expect([demo.calls(), demo.git('status', '--porcelain')]).toEqual([[], '']);
  expect(await json(demo, 'report')).toMatchObject({ run: { kind: recording.kind, state: 'complete' } });
  expectResult(demo, recording);
});
