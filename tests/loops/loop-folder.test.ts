import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { LoopFolder } from '../../src/loops/folder/loop-folder.ts';
import { locate } from '../../src/system/git/locate.ts';
import { folder, repository, writeFiles } from '../support/repository.ts';

function openFolder() {
  const [root, own] = [repository({ 'a.txt': 'a\n' }), folder()];
  const open = (keepHostWork) => new LoopFolder(locate(root), root, { own, store: own }, keepHostWork);
  return { root, own, open, scribble: async () => writeFiles(root, { 'scribble.txt': 'x\n' }) };
}

describe('a read-only call that outlives its process', () => {
  it('is judged against the folder as the first process found it', async () => {
    const { root, open, scribble } = openFolder();
    await expect(open(false).read(() => Promise.reject(new Error('killed')))).rejects.toThrow('killed');
    await scribble();
    const { incidents } = await open(true).read(async () => undefined);
    expect(incidents).toMatchObject([{ kind: 'read-only-write', paths: ['scribble.txt'] }]);
    expect(existsSync(join(root, 'scribble.txt'))).toBe(false);
  });

  it.each(['{}', '{"tree":3,"head":null}', '{"tr'])('begins anew where the note of that is %s', async (damaged) => {
    const { own, open, scribble } = openFolder();
    writeFiles(own, { 'reading.json': damaged });
    const { incidents } = await open(true).read(scribble);
    expect(incidents).toMatchObject([{ kind: 'read-only-write', paths: ['scribble.txt'] }]);
  });
});
