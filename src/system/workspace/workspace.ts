import { join } from 'node:path';
import { statOf } from '../entries.ts';
import type { Git } from '../git/git.ts';
import { switchBranch } from '../git/repository.ts';
import { revertPaths } from '../git/trees.ts';
import { Limiter } from '../limiter.ts';
import { namesDependencies } from '../paths.ts';
import { update } from '../update.ts';
import type { Checkout } from './checkout.ts';
import { type CommitRequest, type CommitResult, runCommit } from './commit.ts';
import { type Head, readHead, setHead } from './head.ts';
import { describeIncident, describeSetAside, type Incident, UserFileInTheWay } from './incident.ts';
import { inspectAgentWork, putBackBelongings } from './inspection.ts';
import { spareDoubtfulFiles } from './recovery.ts';

export interface Watched<T> {
  value: T;
  incidents: Incident[];
}

export interface Closing {
  incidents: Incident[];
  /** The ref that holds the unfinished work. */
  savedAt?: string;
  /** A step that may write was cut short. */
  wasWriting?: boolean;
}

/** The working folder as a run sees it: a step takes a tree and leaves a tree, and all else is as it was. */
export class Workspace {
  readonly git: Git;
  /** What agents and commands find in their environment here, beside ours. */
  readonly env: NodeJS.ProcessEnv = {};
  private readers = 0;
  /** A suite rewrites the same files on every run, and each is named once. */
  private readonly reportedOutput = new Set<string>();
  private readonly turns = new Limiter();

  constructor(
    private readonly checkout: Checkout,
    private readonly notify: (message: string) => void,
    private readonly quietSince?: number,
  ) {
    this.git = checkout.git;
  }

  get root(): string {
    return this.git.root;
  }
  get head(): Head {
    return this.checkout.head;
  }
  get headTree(): string {
    return this.checkout.headTree;
  }
  get tree(): string {
    return this.checkout.tree;
  }
  get isLent(): boolean {
    return this.checkout.activity === 'lent';
  }
  get userPaths(): string[] {
    return [...this.checkout.user];
  }

  /** Whatever a step does to the files that `listSpec` names is undone, and kept aside. */
  guard(listSpec: () => string[]): void {
    this.checkout.belongings.listSpec = listSpec;
  }

  /** Whether a file is known to have changed only after all of a killed run had ended. */
  changedAfterCrash(path: string): boolean {
    return this.quietSince !== undefined && (statOf(join(this.root, path))?.ctimeMs ?? 0) > this.quietSince;
  }

  /** Notices what the user has edited or committed meanwhile. Does nothing while our own work is out. */
  async refresh(): Promise<void> {
    if (this.checkout.activity === 'none' && this.tree === this.headTree) await this.checkout.adoptUserChanges();
  }

  moveHead(commit: string | null): Promise<string[]> {
    return this.checkout.moveHead(commit);
  }

  async switchTo(branch: string): Promise<void> {
    await switchBranch(this.root, branch);
    await this.refresh();
  }

  /** Makes the working files hold `tree`. The tree that they held stays reachable. */
  async show(tree: string): Promise<void> {
    if (tree === this.tree) return;
    const { checkout } = this;
    if (checkout.activity === 'lent') await inspectAgentWork(checkout);
    const paths = (await this.git.changes(this.tree, tree)).map(({ path }) => path);
    const inTheWay = paths.filter((path) => checkout.user.covers(path));
    if (inTheWay.length > 0) throw new UserFileInTheWay(inTheWay);
    await checkout.pins.add(tree);
    checkout.begin('writing');
    // Somebody may have edited a file since the last step.
    await this.keepChanges('Edits made between two steps', this.tree, (await checkout.capture()).tree);
    await checkout.settleOn(tree);
  }

  /** Goes back to `tree`, and gives the ref that holds what was there. */
  async setAside(label: string, tree = this.headTree): Promise<string | undefined> {
    if (tree === this.tree) return undefined;
    const ref = await this.save(label, this.tree);
    await this.show(tree);
    return ref;
  }

  /** Puts work in the attic, and gives its ref. */
  save(label: string, tree: string, parent = this.head.commit): Promise<string> {
    return this.checkout.attic.saveTree(label, tree, parent);
  }

  /** Keeps a tree that a record is about to name. */
  pin(tree: string): Promise<void> {
    return this.checkout.pins.add(tree);
  }

  /** Lets go of the trees of the run that this one displaces. What is in the attic stays. */
  unpinAll(): Promise<void> {
    return this.checkout.pins.clear();
  }

  /** Lets an agent write. Afterwards `tree` is its work. */
  async write<T>(work: () => Promise<T>, { lend = false } = {}): Promise<Watched<T>> {
    this.checkout.begin(lend ? 'lent' : 'writing');
    const value = await work();
    return { value, incidents: await inspectAgentWork(this.checkout) };
  }

  /** Lets agents read, side by side. When the last has finished, whatever they changed is undone. */
  async read<T>(work: () => Promise<T>): Promise<Watched<T>> {
    await this.turns.run(async () => {
      if (this.readers++ > 0) return;
      await this.refresh();
      this.checkout.begin('reading');
    });
    const value = await work();
    const incidents = await this.turns.run(async () => (--this.readers === 0 ? this.undoReaders() : []));
    return { value, incidents };
  }

  /** Runs tests or checks. What they write is nobody's work. */
  async run<T>(work: () => Promise<T>): Promise<Watched<T>> {
    this.checkout.begin('writing');
    const value = await work();
    const incidents = await putBackBelongings(this.checkout);
    await this.discardOutput(this.tree);
    return { value, incidents };
  }

  /** Runs `setup`. Manifests and lock files that it writes join the tree; what else it makes is left alone. */
  async install<T>(work: () => Promise<T>): Promise<Watched<T>> {
    const { checkout } = this;
    checkout.begin('writing');
    const value = await work();
    await checkout.belongings.acceptSettings();
    const incidents = checkout.belongings.putBackFiles();
    const { tree: found } = await checkout.capture();
    const isProduct = (path: string) => !namesDependencies(path);
    const made = (await this.git.changes(this.tree, found)).filter(({ path, before }) => !before && isProduct(path));
    checkout.leaveAlone(made.map(({ path }) => path));
    const withoutMade = await revertPaths(this.git, this.tree, found, (path) => checkout.outside.has(path));
    await checkout.snapshots.checkOut(withoutMade, { keepFiles: true });
    await this.discardOutput(await revertPaths(this.git, this.tree, withoutMade, isProduct));
    return { value, incidents };
  }

  /** Commits `tree`, and nothing but `tree`. */
  async commit(request: CommitRequest): Promise<CommitResult> {
    const { checkout, git, tree: judged } = this;
    checkout.begin('writing');
    // An agent in another worktree may have switched the hooks off.
    for (const incident of await checkout.belongings.putBackSettings())
      this.notify(describeIncident('An agent', incident));
    const refusal = await runCommit(this.root, checkout.snapshots.indexFile, judged, request);
    checkout.belongings.putBackFiles();
    const head = await readHead(git);
    if (!head.commit || head.commit === this.head.commit) {
      await checkout.settleOn((await checkout.capture()).tree);
      return this.tree !== judged || !refusal ? { kind: 'rewritten' } : refusal;
    }
    const committed = await git.treeOf(head.commit);
    if (committed !== judged) {
      await setHead(git, this.head);
      const isNotOurs = (path: string) => checkout.user.covers(path) || checkout.outside.covers(path);
      await this.discardOutput(await revertPaths(git, judged, committed, isNotOurs));
      return { kind: 'rewritten' };
    }
    const paths = (await git.changes(this.headTree, judged)).map(({ path }) => path);
    update(checkout, { head, headTree: judged });
    await checkout.resetUserIndex(paths);
    await this.discardOutput(judged);
    return { kind: 'committed', commit: head.commit };
  }

  /**
   * Hands the folder back as HEAD plus the user's work, so that whatever differs at the next start is theirs.
   * A host agent keeps it, unless `recall` is set.
   */
  async close({ recall = false } = {}): Promise<Closing> {
    const { checkout } = this;
    await this.turns.run(async () => undefined);
    if (checkout.activity === 'lent' && !recall) return { incidents: [] };
    if (checkout.activity === 'reading') for (const message of spareDoubtfulFiles(checkout)) this.notify(message);
    const wasWriting = checkout.isWriting;
    const incidents = wasWriting ? await inspectAgentWork(checkout) : [];
    await checkout.resetUserIndex();
    const savedAt = await this.setAside('unfinished');
    checkout.forget();
    return { incidents, savedAt, wasWriting };
  }

  private async discardOutput(tree: string): Promise<void> {
    const { tree: found, ignored, dependencyFolders, nestedRepositories } = await this.checkout.capture();
    this.checkout.leaveAlone([...ignored, ...dependencyFolders, ...nestedRepositories]);
    await this.keepChanges("Changes made while the project's commands ran", tree, found, this.reportedOutput);
    await this.checkout.settleOn(tree);
  }

  /** Saves what is about to be undone, since it may be a person's. */
  private async keepChanges(what: string, wanted: string, found: string, named = new Set<string>()): Promise<void> {
    if (found === wanted) return;
    const ref = await this.save('changes', found);
    const changes = await this.git.changes(wanted, found);
    const paths = changes.map(({ path }) => path).filter((path) => !named.has(path));
    for (const path of paths) named.add(path);
    if (paths.length > 0) this.notify(describeSetAside(what, ref, paths));
  }

  private async undoReaders(): Promise<Incident[]> {
    const before = this.tree;
    const incidents = await inspectAgentWork(this.checkout);
    const paths = (await this.git.changes(before, this.tree)).map(({ path }) => path);
    const savedAt = await this.setAside('read-only', before);
    return paths.length > 0 ? [{ kind: 'read-only-write', paths, savedAt }, ...incidents] : incidents;
  }
}
