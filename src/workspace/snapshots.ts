import { existsSync, mkdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { copyEntry, statOf } from '../system/entries.ts';
import { type Git, nulTerminated } from '../system/git/git.ts';
import { readGitStatus } from '../system/git/status.ts';
import { PathSet } from '../system/path-set.ts';
import { dependencyFolderOf, isToolCache, parentFolders, withoutTrailingSlash } from '../system/paths.ts';

export const OWN_FOLDERS = new PathSet(['.ralph-state/', '.planning/']);

/** An agent CLI's sandbox protects these paths by mounting over them, and leaves an empty file where there was none. */
const SANDBOX_PLACEHOLDERS =
  /(^|\/)\.(bashrc|bash_profile|zshrc|zprofile|profile|gitconfig|gitmodules|ripgreprc|mcp\.json|idea|vscode|npmrc|yarnrc(\.yml)?|env(\..+)?|(claude|codex|gemini|agents)(\/.*)?)$|^(HEAD|config|hooks|objects|refs|package(-lock)?\.json|yarn\.lock|pnpm-lock\.yaml|bunfig\.toml)$/;

/** What a capture must not take. */
interface Exclusions {
  /** Never taken, tracked or not. */
  excluded: PathSet;
  /** Not taken unless tracked, whatever the ignore rules have become. */
  ignored: PathSet;
}

/** A tree, and what is new in the folder that a tree cannot or must not hold. */
export interface Capture {
  tree: string;
  ignored: string[];
  dependencyFolders: string[];
  nestedRepositories: string[];
  changedSubmodules: string[];
  /** The files that were added, edited or deleted since the last capture or checkout. */
  changed: string[];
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

  /** Continues with the index that an earlier process left. */
  async reopen(): Promise<void> {
    rmSync(`${this.indexFile}.lock`, { force: true });
    this.tree = await this.git.text(['write-tree']);
  }

  /** Makes every tracked file match `tree`, whatever state the folder is in. */
  async reset(tree: string): Promise<void> {
    rmSync(`${this.indexFile}.lock`, { force: true });
    const args = ['read-tree', '--reset', '-u', '--no-recurse-submodules', tree];
    if ((await this.git.textIfOk(args)) === undefined) {
      rmSync(this.indexFile, { force: true });
      await this.git.text(args);
    }
    this.tree = tree;
  }

  /** Takes the skip-worktree and assume-unchanged marks off files that exist, so that their edits are seen. */
  async revealHiddenEdits(): Promise<void> {
    const marked = (await this.git.fields(['ls-files', '-v', '-z'])).filter((entry) => !entry.startsWith('H'));
    const paths = marked.map((entry) => entry.slice(2)).filter((path) => existsSync(join(this.git.root, path)));
    if (paths.length === 0) return;
    for (const flag of ['--no-skip-worktree', '--no-assume-unchanged']) {
      await this.git.text(['update-index', flag, '-z', '--stdin'], { input: nulTerminated(paths) });
    }
  }

  /** Has git write these files again, so that they hold what a clone would get after filters and line endings. */
  async rewrite(paths: readonly string[]): Promise<void> {
    const present = paths.filter((path) => statOf(join(this.git.root, path))?.isFile());
    if (present.length === 0) return;
    for (const path of present) rmSync(join(this.git.root, path));
    await this.git.text(['checkout-index', '--force', '--index', '-z', '--stdin'], { input: nulTerminated(present) });
  }

  /** Takes paths out of the index, and leaves their files. */
  async forget(paths: readonly string[]): Promise<void> {
    if (paths.length === 0) return;
    await this.git.text(['update-index', '--force-remove', '-z', '--stdin'], { input: nulTerminated(paths) });
    this.tree = await this.git.text(['write-tree']);
  }

  /** Lists every path that is not in the index, ignored or not. A folder with no tracked file is listed as one path. */
  async listUntracked(): Promise<string[]> {
    const paths = await this.git.fields(['ls-files', '-z', '--others', '--directory']);
    return paths.map(withoutTrailingSlash);
  }

  async capture({ excluded, ignored }: Exclusions): Promise<Capture> {
    const status = await readGitStatus(this.git, { GIT_OPTIONAL_LOCKS: '1' });
    const isIncluded = (path: string) => !excluded.covers(path);
    const isNew = (path: string) => isIncluded(path) && !ignored.covers(path);
    const isCache = this.cacheMatcher();
    const untracked = status.untracked.filter((path) => isNew(path) && !isCache(path) && !this.isPlaceholder(path));
    const files = untracked.filter((path) => !dependencyFolderOf(path));

    const paths = [...status.modified.filter(isIncluded), ...files.filter((path) => !path.endsWith('/'))];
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
      changedSubmodules: status.submodules.filter(isIncluded),
      changed: paths,
    };
  }

  /** Touches only the paths in which `tree` differs from the last capture. */
  async checkOut(tree: string): Promise<void> {
    if (tree === this.tree) return;
    await this.git.text(['read-tree', '--reset', '-u', '--no-recurse-submodules', this.tree, tree]);
    this.tree = tree;
  }

  /** Returns a predicate that recognises a cache by its name, or by the CACHEDIR.TAG that Cargo and others write. */
  cacheMatcher(): (path: string) => boolean {
    const tagged = new Map<string, boolean>();
    const isTagged = (folder: string) => {
      if (!tagged.has(folder)) tagged.set(folder, existsSync(join(this.git.root, folder, 'CACHEDIR.TAG')));
      return tagged.get(folder) === true;
    };
    return (path) => isToolCache(path) || isHostSettings(path) || parentFolders(path).some(isTagged);
  }

  private isPlaceholder(path: string): boolean {
    return SANDBOX_PLACEHOLDERS.test(path) && statOf(join(this.git.root, path))?.size === 0;
  }
}

/** The Claude Code session that started us saves the user's "always allow" in the project, in the middle of any step. */
function isHostSettings(path: string): boolean {
  return (
    Boolean(process.env.CLAUDE_CODE_SESSION_ID) && /(^|\/)\.claude\/(settings\.local\.json$|\.cc-writes\/)/.test(path)
  );
}
