import { mkdirSync } from 'node:fs';
import { access, constants } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { exists, signatureOf } from '../../system/entries.ts';
import { codeOf } from '../../system/errors.ts';
import { isInside } from '../../system/files.ts';
import { AS_PATHSPECS, Git } from '../../system/git/git.ts';
import { type Head, readHead } from '../../system/git/head.ts';
import type { Location } from '../../system/git/locate.ts';
import { readGitStatus } from '../../system/git/status.ts';
import { hashOf } from '../../system/hash.ts';
import { PathSet } from '../../system/path-set.ts';
import { type Capture, OWN_FOLDERS, Snapshots } from '../../workspace/snapshots.ts';

const VERBS: Record<string, Change['verb']> = { A: 'added', D: 'deleted' };

/** The folder at one moment. */
export interface FolderSnapshot {
  tree: string;
  head: Head;
  /** A fingerprint of each repository inside this one, since a tree cannot hold their files. */
  nested: Record<string, string>;
}

export interface Change {
  path: string;
  verb: 'added' | 'modified' | 'deleted' | 'committed';
}

/** Tells what changed in a folder, and touches nothing in it. Without a repository, it keeps a hidden one of its own. */
export class Tracker {
  /** Never captured, so never counted and never undone. */
  readonly excluded = new PathSet();
  /** What git ignored at the last snapshot. */
  ignored: string[] = [];
  private view?: { git: Git; gitDir?: string; snapshots: Snapshots };
  private isSeeded = false;

  constructor(
    private readonly location: Location,
    private readonly cwd: string,
    private readonly folder: string,
  ) {}

  get git(): Git {
    return this.open().git;
  }

  /** Absent where the repository is the hidden one. */
  get gitDir(): string | undefined {
    return this.open().gitDir;
  }

  /** `outside` stays out, whatever the ignore rules have become. */
  async snapshot(outside: readonly string[] = []): Promise<FolderSnapshot> {
    const { git, gitDir, snapshots } = this.open();
    const head = gitDir ? await readHead(git) : { branch: null, commit: null };
    if (!this.isSeeded || !exists(snapshots.indexFile)) await this.seed(head);
    const capture = () =>
      snapshots.capture({ excluded: new PathSet([...this.excluded, ...OWN_FOLDERS]), ignored: new PathSet(outside) });
    const found = await capture().catch(() => this.excludeUnreadable(snapshots).then(capture));
    this.ignored = found.ignored;
    const nested: FolderSnapshot['nested'] = {};
    for (const path of [...found.nestedRepositories, ...found.changedSubmodules])
      nested[path] = await fingerprint(join(git.root, path)).catch(() => 'unreadable');
    return { tree: found.tree, head, nested };
  }

  /** Like `snapshot`, but with the files that it leaves out: planning files, and edits that git is told to overlook. */
  async captureAll(headTree: string): Promise<Capture> {
    const { git, gitDir } = this.open();
    const snapshots = new Snapshots(git, join(this.folder, 'backup-index'));
    await snapshots.seed(join(gitDir ?? this.folder, 'index'), headTree);
    await snapshots.revealHiddenEdits();
    await this.excludeUnreadable(snapshots);
    return snapshots.capture({ excluded: this.excluded, ignored: new PathSet() });
  }

  /** Makes the working files hold an earlier tree again. */
  restore(tree: string): Promise<void> {
    return this.open().snapshots.checkOut(tree);
  }

  /** What was edited or committed between two snapshots. `scope` holds pathspecs relative to the working folder; empty means all. */
  async changes(from: FolderSnapshot, to: FolderSnapshot, scope: readonly string[] = []): Promise<Change[]> {
    const edited = await this.diff(from.tree, to.tree, scope);
    const committed = await this.diff(from.head.commit, to.head.commit, scope);
    const nested = Object.keys({ ...from.nested, ...to.nested }).filter(
      (path) => from.nested[path] !== to.nested[path] && this.overlaps(path, scope),
    );
    const all: Change[] = [
      ...committed.map(({ path }) => ({ path, verb: 'committed' as const })),
      ...nested.map((path) => ({ path, verb: 'modified' as const })),
      ...edited,
    ];
    const byPath = new Map(all.map((change) => [change.path, change]));
    return [...byPath.values()].filter(({ path }) => !this.excluded.covers(path));
  }

  /** Excludes unreadable files, such as those a container wrote as root. A single one makes git fail the whole capture. */
  private async excludeUnreadable(snapshots: Snapshots): Promise<void> {
    const { git } = this;
    const { modified, untracked } = await readGitStatus(git.withIndex(snapshots.indexFile));
    for (const path of [...modified, ...untracked]) {
      await access(join(git.root, path), constants.R_OK).catch((error) => {
        if (codeOf(error) === 'EACCES') this.excluded.add(path);
      });
    }
  }

  private async diff(from: string | null, to: string | null, scope: readonly string[]): Promise<Change[]> {
    if (from === to) return [];
    // What is gone, as after an agent deleted the repository, compares as empty.
    const treeOf = async (name: string | null) =>
      (name && (await this.git.resolve(`${name}^{tree}`))) || this.git.treeOf(null);
    const compare = (a: string, b: string) =>
      this.git.textIfOk(
        ['-C', this.cwd, 'diff-tree', '-r', '-z', '--no-renames', '--name-status', a, b, '--', ...scope],
        AS_PATHSPECS,
      );
    const direct = from && to ? await compare(from, to) : undefined;
    const listing = direct ?? (await compare(await treeOf(from), await treeOf(to))) ?? '';
    return [...listing.matchAll(/(\w)\0([^\0]+)\0/g)].map(([, letter = '', path = '']) => ({
      path,
      verb: VERBS[letter] ?? 'modified',
    }));
  }

  private overlaps(path: string, scope: readonly string[]): boolean {
    const folder = join(this.location.root, path);
    const meets = (target: string) => isInside(target, folder) || isInside(folder, target);
    return scope.length === 0 || scope.some((spec) => meets(resolve(this.cwd, spec)));
  }

  private async seed({ commit }: Head): Promise<void> {
    const { git, gitDir, snapshots } = this.open();
    mkdirSync(this.folder, { recursive: true });
    if (!gitDir) await git.text(['init', '--quiet', '--template=']);
    await snapshots.seed(join(gitDir ?? this.folder, 'index'), await git.treeOf(commit));
    this.isSeeded = true;
  }

  // Opened lazily: until the run has begun, `folder` may still be an earlier run's.
  private open() {
    if (this.view) return this.view;
    const { root } = this.location;
    const hidden = join(this.folder, 'hidden.git');
    // A run that began without a repository keeps to its own, also when an agent has since made one.
    const gitDir = exists(hidden) ? undefined : this.location.gitDir;
    const git = new Git(root, gitDir ? {} : { GIT_DIR: hidden, GIT_WORK_TREE: root });
    this.view = { git, gitDir, snapshots: new Snapshots(git, join(this.folder, 'snapshot-index')) };
    return this.view;
  }
}

async function fingerprint(root: string): Promise<string> {
  const git = new Git(root);
  const [head, { modified, untracked }] = await Promise.all([readHead(git), readGitStatus(git)]);
  const files = [...modified, ...untracked].map((path) => [path, signatureOf(join(root, path))]);
  return hashOf(JSON.stringify([head.commit, files]));
}
