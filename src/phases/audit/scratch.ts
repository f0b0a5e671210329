import { existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { copyEntry } from '../../system/entries.ts';
import { Git } from '../../system/git/git.ts';
import { type Location, notInRepository } from '../../system/git/locate.ts';

/** A throwaway repository that shares the user's objects, so that nothing is ever written to theirs. */
export interface Scratch {
  /** The user's repository and working tree. New objects go to the scratch repository. */
  source: Git;
  /** The scratch repository, whose working tree starts empty. */
  copy: Git;
  /** For other files that go with it. */
  folder: string;
}

export async function withScratch<T>(location: Location, work: (scratch: Scratch) => Promise<T>): Promise<T> {
  const { root, gitDir } = location;
  if (!gitDir) throw notInRepository(location);
  const query = ['rev-parse', '--show-object-format', '--git-path', 'objects', '--git-path', 'shallow'];
  const [format, objects = '', shallow = ''] = (await new Git(root).text(query)).split('\n');
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'angry-ralph-scratch-')));
  try {
    const copy = new Git(join(folder, 'project'));
    mkdirSync(copy.root);
    await copy.text(['init', '--quiet', '--template=', `--object-format=${format}`]);
    const ownObjects = join(copy.root, '.git/objects');
    writeFileSync(join(ownObjects, 'info/alternates'), `${resolve(root, objects)}\n`);
    if (existsSync(resolve(root, shallow))) copyEntry(resolve(root, shallow), join(copy.root, '.git/shallow'));
    return await work({ source: new Git(root, { GIT_OBJECT_DIRECTORY: ownObjects }), copy, folder });
  } finally {
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  }
}

/** Goes through the user's repository, for its filters and for the objects that a partial clone has yet to fetch. */
export async function checkOut({ source, copy }: Scratch, tree: string): Promise<void> {
  const env = { GIT_WORK_TREE: copy.root, GIT_INDEX_FILE: join(copy.root, '.git/index') };
  const settings = ['core.splitIndex', 'core.sparseCheckout', 'core.fsmonitor'].flatMap((key) => [
    '-c',
    `${key}=false`,
  ]);
  await source.text([...settings, 'read-tree', '--reset', '-u', '--no-recurse-submodules', tree], { env });
}
