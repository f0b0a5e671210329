import { join } from 'node:path';
import { expect, it } from 'vitest';
import { angryRalph, expectExit, implementation, project } from '../../support/product.ts';
import { folder } from '../../support/repository.ts';
import { double } from './support.ts';

const refsOf = (demo, kind) =>
  demo.git('for-each-ref', '--format=%(refname)', `refs/angry-ralph/${kind}`).split('\n').filter(Boolean);

it("drops an archived run's step trees, and keeps saved work and another worktree's trees", async () => {
  const demo = project({ script: { 'green:double': { reply: { status: 'blocked', summary: 'Stuck.' } } } });
  const linked = join(folder(), 'linked');
  demo.git('worktree', 'add', '--quiet', linked);
  expectExit(await angryRalph(linked, ['spec.md', '--auto'], { env: demo.env }), 3);
  const theirs = refsOf(demo, 'trees');
  expectExit(await demo.run(), 3);
  const saved = refsOf(demo, 'saved');
  expect([saved.length, refsOf(demo, 'trees').length]).toEqual([2, 2 * theirs.length]);

  expectExit(await demo.cli('architect', 'spec.md', '--auto', '--fresh'), 0);
  expect([refsOf(demo, 'saved'), refsOf(demo, 'trees')]).toEqual([saved, theirs]);
  demo.git('gc', '--quiet', '--prune=now');
  demo.setScript({});
  expectExit(await angryRalph(linked, ['resume'], { env: demo.env }), 0);
});

it('can still be read, verified and built on when it is complete and the user has dropped every ref', async () => {
  const red = { files: { ...double.red.files, 'package.json': '{ "type": "module", "private": true }\n' } };
  const demo = project({ script: { 'red:double': red }, config: { setup: 'true' } });
  expectExit(await demo.run(), 0);
  for (const ref of refsOf(demo, '')) demo.git('update-ref', '-d', ref);
  demo.git('gc', '--quiet', '--prune=now');

  for (const args of [['report'], ['log', 'double'], ['verify', 'HEAD~1..HEAD']])
    expectExit(await demo.cli(...args), 0);
  demo.setScript({
    'red:double': {},
    'green:double': { files: { [double.source]: implementation('double', 'n + n') } },
  });
  expectExit(await demo.cli('execute', '--rebuild', 'double'), 0);
  expect(demo.commits()).toHaveLength(2);
});
