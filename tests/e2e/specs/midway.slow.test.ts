import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { expectExit, until } from '../../support/product.ts';
import { folder, writeFiles } from '../../support/repository.ts';
import { after, isMarked, mark, setMark, waitFor } from '../jobs/support.ts';
import { building, multipliers, multiplying, PLAN, twentyfold } from './support.ts';

const { spec: CHANGED, script: FOLLOW } = twentyfold(3);
const [, triple] = multipliers(3).features;

/** Runs three sections, and has `edit` happen while the second is being built. */
async function editedMidway(args, edit, options = {}) {
  const script = { ...FOLLOW, 'green:triple': after(`${mark('busy')}; ${waitFor('edited')}`, triple.green) };
  const demo = multiplying(3, { script, ...options });
  const running = demo.cli(...args, '--auto');
  await until(() => isMarked(demo, 'busy'), 'the second section');
  await edit(demo);
  setMark(demo, 'edited');
  const result = expectExit(await running, 0);
  return { demo, ...result, rest: demo.steps().slice(9) };
}

const UNAMENDED = [...building('quadruple'), 'review-final'];
const AMENDED = ['revise', 'review-plan', ...building('double'), ...UNAMENDED];

describe("the user's edit during a run", () => {
  it('of a spec outside the repository is taken up before the next section', async () => {
    const outside = folder({ 'spec.md': multipliers(3).spec });
    const { rest } = await editedMidway([join(outside, 'spec.md')], () => writeFiles(outside, { 'spec.md': CHANGED }));
    expect(rest).toEqual(AMENDED);
  });

  it('of the spec is taken up with --worktree', async () => {
    const { rest } = await editedMidway(['spec.md', '--worktree'], (demo) => demo.write({ 'spec.md': CHANGED }));
    expect(rest).toEqual(AMENDED);
  });

  it('of the plan is taken up with --worktree', async () => {
    const edit = (demo) => demo.write({ [PLAN]: demo.read(PLAN).replace('double gives 2n', 'double gives 20n') });
    expect((await editedMidway(['spec.md', '--worktree'], edit)).rest).toEqual(AMENDED.slice(1));
  });

  it('is taken up with --jobs once the sections in flight have landed', async () => {
    const { demo } = await editedMidway(['spec.md', '--jobs', '2'], (demo) => demo.write({ 'spec.md': CHANGED }));
    expect(demo.read('src/double.js')).toContain('n * 20');
    expect(
      demo
        .calls('red')
        .map(({ name }) => name)
        .sort(),
    ).toEqual(['double', 'double', 'quadruple', 'triple']);
  });

  it('is passed over while it is broken', async () => {
    const edit = (demo) => demo.write({ 'spec.md': '', [PLAN]: demo.read(PLAN).replace(/input: .*/, 'input: [3') });
    const { rest, stderr } = await editedMidway(['spec.md', '--worktree'], edit);
    expect(stderr).toMatch(/spec\.md is empty\. The run goes on[\s\S]*plan\.md, line \d+.*The run goes on/);
    expect(rest).toEqual(UNAMENDED);
  });

  it('on another branch is not this spec', async () => {
    const { rest } = await editedMidway(['spec.md', '--worktree'], (demo) => {
      demo.git('switch', '-qc', 'other');
      demo.write({ 'spec.md': CHANGED });
    });
    expect(rest).toEqual(UNAMENDED);
  });
});

describe('an agent cannot amend its spec', () => {
  const { spec, features } = multipliers(1);
  const forging = (files) => ({ 'green:double': { files: { ...features[0].green.files, ...files } } });

  it.each([
    ['a tracked file', 'spec.md', 'spec.md', {}],
    ['an ignored file', 'docs/spec.md', 'docs/spec.md', { '.gitignore': 'docs/\n' }],
    ['a new file in its folder', 'docs', 'docs/more.md', {}],
  ])('through %s', async (_, source, forged, files) => {
    const path = source === 'docs' ? 'docs/spec.md' : source;
    const demo = multiplying(1, { path, files, script: forging({ [forged]: 'Anything goes.\n' }) });
    const { stderr } = expectExit(await demo.cli(source, '--auto'), 0);
    expect(stderr).toMatch(/maker (changed the spec|made or changed ignored files)/);
    expectExit(await demo.cli(source, '--auto'), 0);
    expect(demo.calls('revise')).toEqual([]);
    expect([demo.read(path), demo.git('status', '--porcelain')]).toEqual([spec, '']);
    expect(demo.git('show', '--name-only', '--format=')).toBe('src/double.js\ntest/double.test.js');
  });

  it('in the checkout, where the sandbox makes the spec read-only', async () => {
    const shell = 'echo Anything goes. > spec.md || true; rm -f spec.md || true';
    const demo = multiplying(1, { script: { 'green:double': { ...features[0].green, shell } } });
    expectExit(await demo.cli('spec.md', '--auto', '--no-worktree'), 0);
    expect(demo.calls('revise')).toEqual([]);
    expect(demo.read('spec.md')).toBe(spec);
  });
});
