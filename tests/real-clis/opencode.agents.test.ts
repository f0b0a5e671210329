import { readFileSync } from 'node:fs';
import { expect, it, onTestFinished } from 'vitest';
import { angryRalph, BASE_FILES, expectExit, feature, implementation } from '../support/product.ts';
import { git, repository } from '../support/repository.ts';
import { startOpencode } from './support/opencode.ts';

const RECIPE = /## opencode.*?```yaml\n(.*?)```/s.exec(readFileSync('docs/recipes.md', 'utf8'))[1];

it('fixes a bug and reviews it with the real opencode, configured as docs/recipes.md says', async () => {
  const double = feature('double');
  const done = { status: 'done', summary: 'Done.' };
  const finding = { severity: 'WARNING', title: 'The factor has no name' };
  const work = [{ [double.test]: double.red.files[double.test] }, double.green.files];
  const calls = [];
  const opencode = await startOpencode((prompt, { turn, tools }) => {
    if (turn === 0) calls.push({ prompt, powers: tools.filter((tool) => ['bash', 'write'].includes(tool)).sort() });
    const files = work[calls.length - 1];
    return files ? { files, reply: done } : { reply: { findings: [finding] } };
  });
  onTestFinished(opencode.close);
  const root = repository({
    ...BASE_FILES,
    [double.source]: implementation('double', 'n'),
    'angry-ralph.yaml': RECIPE,
  });
  const cli = async (...args) => expectExit(await angryRalph(root, args, opencode), 0).stdout;

  await cli('fix', 'double(3) gives 3', '--auto', '--test', 'node --test');
  expect(git(root, 'show', `HEAD:${double.source}`)).toContain('n * 2');
  const log = JSON.parse(await cli('log', '--full', '--json'));
  expect(calls.map(({ prompt }) => prompt.trim())).toEqual(log.calls.map(({ prompt }) => prompt.trim()));

  expect(await cli('review', 'code', '--base', 'HEAD~1')).toContain(finding.title);
  expect(calls.map(({ powers }) => powers.join()).sort()).toEqual(['', 'bash,write', 'bash,write', 'bash,write']);
  expect(git(root, 'status', '--porcelain')).toBe('');
});
