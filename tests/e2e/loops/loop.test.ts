import { expect, test } from 'vitest';
import { expectExit } from '../../support/product.ts';
import { folder } from '../../support/repository.ts';
import { COMPLETE, IN_PROGRESS, looping, PROMISING, review, WORKING, working } from './support.ts';

test('loop needs no repository, passes its prompt unchanged, and takes a promise on the last iteration', async () => {
  const prompt = `It's "quoted", \`ticked\` and $(echo hi) $HOME *\n\n\n  {{iteration}} \\n $& \n@spec.md`;
  const { cli, calls, read, has, status } = looping([WORKING, PROMISING], { root: folder() });
  const { stdout } = expectExit(await cli('loop', prompt, '--max-iterations=2'), 0);

  expect(calls().map((call) => call.prompt.slice(0, prompt.length))).toEqual([prompt, prompt]);
  expect(calls()[0].prompt).toContain('<promise>TASK_COMPLETE</promise>');
  expect(stdout).toContain('Finished.');
  expect([read('notes.txt'), has('.git')]).toEqual(['1\n2\n', false]);
  expect(await status()).toMatchObject({ state: 'complete', kind: 'loop', iteration: 2, usage: { calls: 2 } });
});

test("work's prompts stop growing, however much the agents say", async () => {
  const long = 'word '.repeat(20_000);
  const talkative = { ...IN_PROGRESS, reply: { ...IN_PROGRESS.reply, assessment: long, next_step: long } };
  const { work, calls, state } = working(
    [...Array(8).fill(talkative), COMPLETE],
    [...Array(8).fill(review('REVISE', { assessment: long, feedback: long })), review('SHIP')],
  );
  expectExit(await work(), 0);

  const sizes = calls('work').map(({ prompt }) => prompt.length);
  expect(sizes[4]).toBeLessThan(sizes[5]);
  expect(sizes.slice(6)).toEqual([sizes[5], sizes[5], sizes[5]]);
  expect(Math.max(...calls().map(({ prompt }) => prompt.length))).toBeLessThan(30_000);
  expect(state('iteration-history.md').match(/^## Iteration/gm)).toHaveLength(9);
});
