import { existsSync, mkdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { copyEntry } from '../entries.ts';
import { type Git, nulTerminated } from '../git/git.ts';
import { readGitStatus } from '../git/status.ts';
import { dependencyFolderOf, isToolCache, parentFolders } from '../paths.ts';
import { PathSet } from './path-set.ts';

export const OWN_FOLDERS = new PathSet(['.ralph-state/', '.planning/']);

/** What a capture must not take. */
interface Exclusions {
  /** Never taken, tracked or not. */
  user: PathSet;
  /** Not taken unless tracked, whatever the ignore rules have become. */
  outside: PathSet;
}

/** A tree, and what is new in the folder that a tree cannot or must not hold. */
export interface Capture {
  tree: string;
  ignored: string[];
  dependencyFolders: string[];
  nestedRepositories: string[];
  changedSubmodules: string[];
}

/** Turns the working files into trees and back, through a private index: what an agent staged makes no difference. */
export class Snapshots {
  private readonly git: Git;
  private tree = '';

  constructor(
    git: Git,
    readonly indexFile: string,
  ) {
    this.git = git.withIndex(indexFile);
  }

  /** Starts from a copy of the user's index, for its sparse-checkout flags and so that no file is read again. */
  async seed(userIndex: string, tree: string): Promise<void> {
    for (const stale of [this.indexFile, `${this.indexFile}.lock`]) rmSync(stale, { force: true });
    mkdirSync(dirname(this.indexFile), { recursive: true });
    if (existsSync(userIndex)) copyEntry(userIndex, this.indexFile);
    await this.git.text(['read-tree', '--reset', tree]);
    this.tree = tree;
  }

  async capture({ user, outside }: Exclusions): Promise<Capture> {
    const status = await readGitStatus(this.git, { GIT_OPTIONAL_LOCKS: '1' });
    const isOurs = (path: string) => !user.covers(path) && !OWN_FOLDERS.covers(path);
    const isNew = (path: string) => isOurs(path) && !outside.covers(path);
    const isCache = this.cacheTest();
    const untracked = status.untracked.filter((path) => isNew(path) && !isCache(path));
    const files = untracked.filter((path) => !dependencyFolderOf(path));

    const paths = [...status.modified.filter(isOurs), ...files.filter((path) => !path.endsWith('/'))];
    if (paths.length > 0) {
      const input = nulTerminated(paths);
      await this.git.text(['update-index', '--add', '--remove', '--replace', '-z', '--stdin'], { input });
      this.tree = await this.git.text(['write-tree']);
    }
    return {
      tree: this.tree,
      ignored: status.ignored.filter(isNew),
      dependencyFolders: [...new Set(untracked.flatMap((path) => dependencyFolderOf(path) ?? []))],
      nestedRepositories: files.filter((path) => path.endsWith('/')),
      changedSubmodules: status.submodules.filter(isOurs),
    };
  }

  /** Touches only the paths in which `tree` differs from the last capture. */
  async checkOut(tree: string, { keepFiles = false } = {}): Promise<void> {
    if (tree === this.tree) return;
    await this.git.text([
      'read-tree',
      '--reset',
      ...(keepFiles ? [] : ['-u', '--no-recurse-submodules']),
      this.tree,
      tree,
    ]);
    this.tree = tree;
  }

  /** Knows a cache by its name, or by the CACHEDIR.TAG that cargo and others leave in theirs. */
  cacheTest(): (path: string) => boolean {
    const tagged = new Map<string, boolean>();
    const isTagged = (folder: string) => {
      if (!tagged.has(folder)) tagged.set(folder, existsSync(join(this.git.root, folder, 'CACHEDIR.TAG')));
      return tagged.get(folder) === true;
    };
    return (path) => isToolCache(path) || isHostsOwn(path) || parentFolders(path).some(isTagged);
  }
}

/** The Claude Code session that started us saves the user's "always allow" in the project, in the middle of any step. */
function isHostsOwn(path: string): boolean {
  return (
    Boolean(process.env.CLAUDE_CODE_SESSION_ID) && /(^|\/)\.claude\/(settings\.local\.json$|\.cc-writes\/)/.test(path)
  );
}
