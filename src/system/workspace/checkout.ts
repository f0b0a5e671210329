import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { pause } from '../clock.ts';
import { exists } from '../entries.ts';
import { readJson, writeAtomically } from '../files.ts';
import { Git, nulTerminated } from '../git/git.ts';
import { LOCK_POLL_MS, LOCK_POLLS } from '../git/index-lock.ts';
import { readGitStatus } from '../git/status.ts';
import { dependencyFolderOf } from '../paths.ts';
import { hasShape, isListOf, isOneOf, isText, orAbsent } from '../shape.ts';
import { Attic } from './attic.ts';
import { Belongings } from './belongings.ts';
import type { GitSettings } from './git-settings.ts';
import { type Head, isHead, readHead, setHead } from './head.ts';
import type { Incident } from './incident.ts';
import { PathSet } from './path-set.ts';
import { Pins } from './pins.ts';
import { type Capture, OWN_FOLDERS, Snapshots } from './snapshots.ts';

/** HEAD cannot be detached before the first commit. Each worktree has refs/worktree to itself. */
const UNBORN_REF = 'refs/worktree/unborn';

/** `lent`: a host agent is at work, and may go on while no process of ours is alive. */
const ACTIVITIES = ['none', 'reading', 'writing', 'lent'] as const;
type Activity = (typeof ACTIVITIES)[number];

export interface CheckoutOptions {
  root: string;
  gitDir: string;
  /** Our folder under the git folder. */
  store: string;
  /** The name under which the run's trees are pinned. */
  pinOwner: string;
  /** For one of a run's worktrees. */
  sharedSettings?: GitSettings;
}

interface StoredCheckout {
  root: string;
  head: Head;
  tree: string;
  activity: Activity;
  user: string[];
  outside: string[];
  behindHead?: string[];
}

const isStoredCheckout = hasShape<StoredCheckout>({
  root: isText,
  head: isHead,
  tree: isText,
  activity: isOneOf(ACTIVITIES),
  user: isListOf(isText),
  outside: isListOf(isText),
  behindHead: orAbsent(isListOf(isText)),
});

/** What is known about the working folder. It is on disk for as long as a run has the folder, to recover from a crash. */
export class Checkout {
  head: Head = { branch: null, commit: null };
  headTree = '';
  /** What the working files held when we last looked, the user's paths aside. */
  tree = '';
  activity: Activity = 'none';
  /** Paths that differed from HEAD before we wrote anything. */
  user = new PathSet();
  /** Ignored paths, and others that are not ours to capture or remove. */
  outside = new PathSet();
  /** Moved or copied since the state was stored, so that the files' times tell nothing. */
  wasMoved = false;
  /** Paths in which the user's index has yet to follow HEAD. */
  private behindHead = new Set<string>();
  private saved?: string;

  private constructor(
    readonly git: Git,
    readonly gitDir: string,
    readonly attic: Attic,
    readonly pins: Pins,
    readonly belongings: Belongings,
    readonly snapshots: Snapshots,
    private readonly folder: string,
  ) {}

  static async create({ root, gitDir, store, pinOwner, sharedSettings }: CheckoutOptions): Promise<Checkout> {
    const git = new Git(root);
    const folder = join(store, 'checkout');
    const attic = new Attic(git, join(store, 'attic'));
    const belongings = await Belongings.open(git, attic, folder, sharedSettings);
    const snapshots = new Snapshots(git, join(folder, 'snapshot-index'));
    return new Checkout(git, gitDir, attic, new Pins(git, pinOwner), belongings, snapshots, folder);
  }

  get isWriting(): boolean {
    return this.activity === 'writing' || this.activity === 'lent';
  }

  /** False where the last run left in good order. */
  load(): boolean {
    const stored = readJson(join(this.folder, 'state.json'));
    if (!isStoredCheckout(stored)) return false;
    this.head = stored.head;
    this.tree = stored.tree;
    this.activity = stored.activity;
    this.user = new PathSet(stored.user);
    this.outside = new PathSet(stored.outside);
    this.behindHead = new Set(stored.behindHead);
    this.wasMoved = stored.root !== this.git.root;
    return true;
  }

  save(activity: Activity): void {
    this.activity = activity;
    if (activity === 'none') this.belongings.release();
    const { head, tree, user, outside } = this;
    const stored: StoredCheckout = {
      root: this.git.root,
      head,
      tree,
      activity,
      user: [...user],
      outside: [...outside],
      behindHead: [...this.behindHead],
    };
    const text = JSON.stringify(stored);
    // Were the end of a step lost in a power cut, its work would only be set aside. Its start must not be lost.
    if (text !== this.saved) writeAtomically(join(this.folder, 'state.json'), text, { durable: activity !== 'none' });
    this.saved = text;
  }

  /** Before a step: backs up what is the user's, and notes that the step is under way. */
  begin(activity: Activity): void {
    if (this.activity === 'lent') return;
    this.belongings.hold(this.user, this.outside);
    this.save(activity);
  }

  /** After a step: makes the working files hold `tree`, and notes that nothing is under way. */
  async settleOn(tree: string): Promise<void> {
    await this.snapshots.checkOut(tree);
    if (tree !== this.tree) await this.pins.add(tree);
    this.tree = tree;
    this.save('none');
  }

  forget(): void {
    this.saved = undefined;
    rmSync(join(this.folder, 'state.json'), { force: true });
    rmSync(this.folder, { recursive: true, force: true });
  }

  /** Takes HEAD as it is, and every difference from it as the user's. Only right while none of our work is out. */
  async adoptUserChanges(): Promise<void> {
    const [head, status] = await Promise.all([readHead(this.git), readGitStatus(this.git)]);
    if (head.commit !== this.head.commit || !this.headTree) await this.standOn(head);
    this.head = head;
    const isCache = this.snapshots.cacheTest();
    const untracked = status.untracked.filter((path) => !OWN_FOLDERS.covers(path) && !this.outside.covers(path));
    const files = untracked.filter((path) => !dependencyFolderOf(path) && !isCache(path));
    this.user = new PathSet([...status.staged, ...status.modified, ...status.submodules, ...files]);
    this.dropVanished();
    const ignored = status.ignored.filter((path) => !OWN_FOLDERS.covers(path));
    this.leaveAlone([...ignored, ...untracked.flatMap((path) => dependencyFolderOf(path) ?? [])]);
    this.save('none');
  }

  async standOn(head: Head, tree?: string): Promise<void> {
    this.head = head;
    this.headTree = await this.git.treeOf(head.commit);
    this.tree = tree ?? this.headTree;
    await this.snapshots.seed(this.belongings.indexFile, this.tree);
  }

  /** Detaches a worktree's HEAD at `commit` and leaves its files alone. Gives the paths in which HEAD changed. */
  async moveHead(commit: string | null): Promise<string[]> {
    if (commit === this.head.commit && (commit === null || !this.head.branch)) return [];
    const head = { branch: commit ? null : UNBORN_REF, commit };
    const [headTree] = await Promise.all([this.git.treeOf(commit), setHead(this.git, head)]);
    const paths = (await this.git.changes(this.headTree, headTree)).map(({ path }) => path);
    this.head = head;
    this.headTree = headTree;
    this.save(this.activity);
    await this.resetUserIndex(paths);
    return paths;
  }

  capture(): Promise<Capture> {
    return this.snapshots.capture(this);
  }

  leaveAlone(paths: readonly string[]): void {
    for (const path of paths) this.outside.add(path);
  }

  dropVanished(): string[] {
    const vanished = [...this.outside].filter((path) => !exists(join(this.git.root, path)));
    for (const path of vanished) this.outside.delete(path);
    return vanished;
  }

  /** New ignored files would let tests pass on what no commit holds. Only caches and dependencies may stay. */
  moveIgnoredAside(paths: readonly string[]): Incident[] {
    const isCache = this.snapshots.cacheTest();
    const mayStay = (path: string) => isCache(path) || dependencyFolderOf(`${path}/`) !== undefined;
    this.leaveAlone(paths.filter(mayStay));
    const hidden = paths.filter((path) => !mayStay(path));
    const files = hidden.map((name) => ({ source: join(this.git.root, name), name }));
    if (files.length === 0) return [];
    return [{ kind: 'ignored-files', paths: hidden, savedAt: this.attic.saveFiles('ignored', files, 'move') }];
  }

  /** Makes the user's index agree with HEAD in these paths, and in those where that failed earlier. */
  async resetUserIndex(paths: readonly string[] = []): Promise<void> {
    for (const path of paths) this.behindHead.add(path);
    if (this.behindHead.size === 0) return;
    // Not through stdin: our death would leave git an empty list, which stands for every path.
    const list = join(this.folder, 'pathspec');
    writeAtomically(list, nulTerminated([...this.behindHead]), { durable: false });
    const args = ['reset', '--quiet', this.headTree, `--pathspec-from-file=${list}`, '--pathspec-file-nul'];
    // Editors and shell prompts take the index's lock for a moment whenever HEAD moves.
    let polls = 0;
    while (polls < LOCK_POLLS && (await this.git.textIfOk(args)) === undefined) {
      polls += 1;
      await pause(LOCK_POLL_MS);
    }
    if (polls === LOCK_POLLS) await this.git.text(args);
    this.behindHead.clear();
  }
}
