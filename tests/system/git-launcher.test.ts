import { existsSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterEach, expect, it, vi } from 'vitest';
import { Git } from '../../src/system/git/git.ts';
import { folder, repository } from '../support/repository.ts';

const git = new Git(repository({}, "it's $(touch here) `a` é-"));
const SEEDED = { seed: 3, numRuns: 40 };
const store = (input) => git.text(['hash-object', '-w', '--stdin'], { input });
afterEach(() => vi.unstubAllEnvs());

it('passes any text as it is, in arguments and in variables', async () => {
  const words = fc.array(fc.constantFrom(...'\'"`$\\;&|()<>*?~#%!\n\t -=é', '$(touch here)', 'a'), { maxLength: 12 });
  const property = fc.asyncProperty(words, async (parts) => {
    const text = parts.join('');
    expect(await git.text(['-c', `a.b=${text}`, 'config', 'a.b'])).toBe(text);
    expect(await git.text(['--config-env=a.b=VALUE', 'config', 'a.b'], { env: { VALUE: text } })).toBe(text);
  });
  await fc.assert(property, SEEDED);
  expect(existsSync(join(git.root, 'here'))).toBe(false);
});

it('passes any bytes in and out, small or large, and side by side', async () => {
  const inputs = [
    ...fc.sample(fc.uint8Array({ maxLength: 300, size: 'max' }), SEEDED),
    '-n %s \\0 7',
    Buffer.alloc(3e6, 'a\0'),
  ];
  const stored = await Promise.all(inputs.map(async (input) => git.bytes(['cat-file', 'blob', await store(input)])));
  expect(stored.filter((bytes, index) => !bytes.equals(Buffer.from(inputs[index])))).toEqual([]);
});

it("leaves nothing of one call's variables to the next, and follows our own", async () => {
  const author = async (env) => (await git.text(['var', 'GIT_AUTHOR_IDENT'], { env })).split(' ')[0];
  expect([await author({ GIT_AUTHOR_NAME: 'Once' }), await author()]).toEqual(['Once', 'Test']);
  vi.stubEnv('GIT_AUTHOR_NAME', 'Ours');
  expect(await author()).toBe('Ours');
});

it('tells a refusal from a missing git and from a missing folder', async () => {
  expect(await git.resolve('nowhere')).toBeUndefined();
  await expect(git.text(['cat-file', 'blob', 'nowhere'])).rejects.toThrow(/git cat-file failed: .*nowhere/);
  await expect(new Git('/no/such').text(['status'])).rejects.toThrow('/no/such');
  vi.stubEnv('PATH', folder());
  await expect(git.text(['status'])).rejects.toThrow('git was not found');
});
