import { randomUUID } from 'node:crypto';
import { rmSync } from 'node:fs';
import { join, relative } from 'node:path';
import { copyEntry, exists, moveEntry } from '../system/entries.ts';
import { isInside, listFolder } from '../system/files.ts';
import type { Git } from '../system/git/git.ts';
import { type Head, isSameHead, readHead, resetHead } from '../system/git/head.ts';
import { scratchCommit } from '../system/git/trees.ts';
import { timeDigits } from '../system/text.ts';
import type { Incident } from './incident.ts';

const SAVED_REFS = 'refs/angry-ralph/saved';

/** Keeps work before it is rolled back: under a ref in the user's repository, or in a folder of the store. */
export class SavedWork {
  private readonly folder: string;

  constructor(
    private readonly git: Git,
    store: string,
  ) {
    this.folder = join(store, 'attic');
  }

  /** Saves a tree as a commit on `parent`, and returns its ref. */
  async saveTree(label: string, tree: string, parent: string | null): Promise<string> {
    return this.saveCommit(label, await scratchCommit(this.git, tree, `Set aside by angry-ralph: ${label}`, parent));
  }

  /** Saves files outside git, since ignored files may hold secrets. Returns the folder's path to show to the user. */
  saveFiles(label: string, paths: readonly string[], how: 'move' | 'copy'): string {
    const { root } = this.git;
    const folder = join(this.folder, uniqueName(label));
    const transfer = how === 'move' ? moveEntry : copyEntry;
    for (const path of paths.filter((name) => exists(join(root, name)))) {
      transfer(join(root, path), join(folder, path));
    }
    return isInside(root, folder) ? relative(root, folder) : folder;
  }

  /** Undoes a commit or a switch of branch in the user's checkout, and keeps the commit. */
  async restoreHead(gitDir: string, expected: Head): Promise<Incident[]> {
    const actual = await readHead(this.git);
    if (isSameHead(actual, expected)) return [];
    const { commit } = actual;
    const savedAt = commit && commit !== expected.commit ? await this.saveCommit('commits', commit) : undefined;
    await resetHead(this.git, gitDir, expected);
    return [{ kind: 'head-moved', paths: [], savedAt }];
  }

  /** The refs and folders that hold saved work. */
  async list(): Promise<string[]> {
    const folders = listFolder(this.folder).map((name) => join(this.folder, name));
    return [...(await listRefs(this.git, SAVED_REFS)), ...folders];
  }

  async deleteAll(): Promise<void> {
    await deleteRefs(this.git, SAVED_REFS);
    rmSync(this.folder, { recursive: true, force: true });
  }

  private async saveCommit(label: string, commit: string): Promise<string> {
    const ref = `${SAVED_REFS}/${uniqueName(label)}`;
    await this.git.text(['update-ref', ref, commit]);
    return ref;
  }
}

/** Protects the trees that a run's record and calls refer to from `git gc`, with one ref per tree. */
export class Pins {
  private readonly pinned = new Map<string, Promise<unknown>>();
  private readonly prefix: string;

  constructor(
    private readonly git: Git,
    owner: string,
  ) {
    this.prefix = `refs/angry-ralph/trees/${owner}`;
  }

  async add(...trees: string[]): Promise<void> {
    for (const tree of trees) {
      if (!this.pinned.has(tree)) this.pinned.set(tree, this.git.text(['update-ref', `${this.prefix}/${tree}`, tree]));
      await this.pinned.get(tree);
    }
  }

  async clear(): Promise<void> {
    await deleteRefs(this.git, this.prefix);
    this.pinned.clear();
  }
}

async function listRefs(git: Git, prefix: string): Promise<string[]> {
  return (await git.textIfOk(['for-each-ref', '--format=%(refname)', prefix]))?.split('\n').filter(Boolean) ?? [];
}

/** If another git has locked a ref, the refs stay. That is harmless, and they are deleted the next time. */
async function deleteRefs(git: Git, prefix: string): Promise<void> {
  const commands = (await listRefs(git, prefix)).map((ref) => `delete ${ref}\n`);
  if (commands.length > 0) await git.textIfOk(['update-ref', '--stdin'], { input: commands.join('') });
}

function uniqueName(label: string): string {
  return `${timeDigits().slice(0, 14)}-${label}-${randomUUID().slice(0, 4)}`;
}
