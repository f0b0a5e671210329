import { expect, it } from 'vitest';
import { angryRalph, expectExit } from '../support/product.ts';
import { folder, git } from '../support/repository.ts';

it('the demo builds its example from the recording, with no git identity, and its commits verify', async () => {
  const demo = await angryRalph('.', [], { bin: 'scripts/demo.mjs', env: { HOME: folder() } });
  const { stdout } = expectExit(demo, 0);
  expect(stdout).toMatch(/are recorded, and no model is called\. Git, the tests and the gates are live/);
  expect(stdout).toContain('cy pays ana 35.00\nben pays ana 20.00\n');

  const [, project] = /the commits are in (.*)\n$/.exec(stdout);
  expect(git(project, 'log', '-1')).toMatch(/feat\(section-01\).*Ralph-Red-Green.*Ralph-Scenario/s);
  expectExit(await angryRalph(project, ['verify', `${git(project, 'rev-list', '--max-parents=0', 'HEAD')}..`]), 0);
});
