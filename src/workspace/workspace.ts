import { join } from 'node:path';
import pLimit from 'p-limit';
import { removeEntry } from '../system/entries.ts';
import type { Git } from '../system/git/git.ts';
import type { Head } from '../system/git/head.ts';
import { editTree, revertPaths } from '../system/git/trees.ts';
import type { PathSet } from '../system/path-set.ts';
import { namesDependencies } from '../system/paths.ts';
import { tempFolderOf } from './folders.ts';
import {
  describeIncident,
  describeUnfinishedWork,
  type Incident,
  incidentIfAny,
  type Notify,
  noticeTopicOf,
} from './incident.ts';
import { type Repository, signsCommits } from './repository.ts';
import type { Exec, Sandbox } from './sandbox/index.ts';
import type { Paths } from './sandbox/rules.ts';
import type { Pins, SavedWork } from './saved-work.ts';
import { type Capture, OWN_FOLDERS, Snapshots } from './snapshots.ts';

/** Our index must not rely on the user's caches, write into their git folder, or overlook a change. */
const INDEX_SETTINGS = [
  'core.fsmonitor=false',
  'core.splitIndex=false',
  'core.untrackedCache=false',
  'core.ignoreStat=false',
  'index.sparse=false',
  'core.trustCtime=true',
];

export interface WorkspaceOptions {
  repository: Repository;
  /** The name that HEAD has in the workspace. */
  branch: string | null;
  saved: SavedWork;
  pins: Pins;
  notify: Notify;
  sandbox: Sandbox;
  /** The files that the run works from, such as the spec. No commit may change them. */
  inputs(root: string): PathSet;
  /** What no agent may read: the calls' replies, which hold the scenarios. */
  hidden?: string[];
  /** Lets a host agent continue the step that an earlier process gave it. */
  keepHostWork?: boolean;
  /** Added to `ANGRY_RALPH_SLOT`. */
  slotOffset?: number;
}

export interface StepResult<T> {
  value: T;
  incidents: Incident[];
}

/** Who is writing to the files. A host agent is not our child process, and may continue after we have stopped. */
export type Writer = 'agent' | 'host';

/**
 * The folder in which agents and the project's commands run. Each step starts on a tree as git checks it out, plus
 * dependencies and copies of ignored files, and leaves a tree. Our own git calls go through the user's repository with
 * a private index, so its filters and sparse patterns apply, and every tree is stored there.
 */
export abstract class Workspace {
  readonly git: Git;
  /** Variables that are added to the environment of agents and commands. */
  readonly env: NodeJS.ProcessEnv;
  readonly tempFolder: string;
  /** The commit that the work is based on, and its tree. */
  commit: string | null = null;
  commitTree = '';
  /** What the working files hold. */
  tree = '';
  /** The setup command whose output is currently installed. */
  lastSetup?: string;
  protected writer?: Writer;
  protected readonly snapshots: Snapshots;
  private readers = 0;
  private readonly readerMutex = pLimit(1);

  constructor(
    readonly root: string,
    /** For our own files. */
    readonly folder: string,
    readonly options: WorkspaceOptions,
  ) {
    const { git, gitDir } = options.repository;
    this.git = git.withWorkTree(root, gitDir, INDEX_SETTINGS).withIndex(join(folder, 'snapshot-index'));
    this.snapshots = new Snapshots(this.git, join(folder, 'snapshot-index'));
    this.tempFolder = tempFolderOf(root);
    this.env = { TMPDIR: this.tempFolder, ...(signsCommits(options.repository) && withoutSigning(process.env)) };
  }

  /** The folder is the user's checkout. */
  abstract readonly isCheckout: boolean;
  /** Returns a key that changes when the dependencies or the copied files do. */
  abstract untrackedFilesKey(): Promise<string>;
  /** The checkout's ignored paths of which this workspace has no copy. */
  abstract listMissing(): Promise<string[]>;
  /** The paths that this workspace holds besides the tree. */
  abstract listProvided(): string[];
  /** Copies in dependencies and ignored files, and undoes changes to them. Returns the paths that it had to replace. */
  abstract provide(options: { canInstall: boolean }): Promise<string[]>;
  /** Whether the dependencies were installed for the manifests of the current tree. */
  abstract isInstalled(): Promise<boolean>;
  /** Writes a git folder in which `git commit` commits the current tree, and returns its path. */
  abstract prepareCommit(): string;
  /** What a confined process may do with this folder and those around it. */
  protected abstract get paths(): Paths;
  protected abstract beforeStep(): Promise<void>;
  protected abstract capture(): Promise<Capture>;
  /** Removes paths that no tree holds. Returns the folder that keeps them, if any does. */
  protected abstract discard(paths: string[]): string | undefined;
  /** Undoes what an agent did outside the tree. */
  protected abstract cleanUpAfterAgent(found: Capture): Promise<Incident[]>;
  protected abstract cleanUpAfterCommand(found: Capture): Promise<void>;
  /** Keeps what `setup` made. */
  protected abstract keepInstalled(found: Capture, succeeded: boolean): Promise<void>;

  get head(): Head {
    return { branch: this.options.branch, commit: this.commit };
  }

  get isHostWriting(): boolean {
    return this.writer === 'host';
  }

  /** Starts a process in the sandbox. Every agent, and every command that can run an agent's code, starts here. */
  readonly exec: Exec = (spec, grant) => {
    const { root, gitDir, commonDir, objectFolders } = this.options.repository;
    const { write = [], read = [], hide = [] } = this.paths;
    const place = {
      write: [this.root, this.tempFolder, ...write],
      read: [root, gitDir, commonDir, ...objectFolders, ...read],
      hide: [...hide, ...(this.options.hidden ?? [])],
    };
    return this.options.sandbox.run(spec, place, grant);
  };

  /** Bases the work on `commit`, and checks out `tree`: by default the commit's own. */
  async moveTo(commit: string | null, tree?: string): Promise<void> {
    this.commitTree = await this.git.treeOf(commit);
    this.commit = commit;
    await this.restore(tree ?? this.commitTree);
  }

  async restore(tree: string): Promise<void> {
    if (tree === this.tree) return;
    if (this.writer) await this.saveUnfinished();
    await this.checkOut(tree);
  }

  /** Saves the current tree under a ref, and returns the ref. */
  save(label: string): Promise<string> {
    return this.options.saved.saveTree(label, this.tree, this.commit);
  }

  /** Lets an agent write. Afterwards `tree` is its work. */
  async write<T>(work: () => Promise<T>, writer: Writer): Promise<StepResult<T>> {
    const isResumed = this.isHostWriting;
    this.writer = writer;
    if (!isResumed) await this.beforeStep();
    const value = await work();
    const incidents = await this.takeWork();
    await this.options.pins.add(this.tree);
    return { value, incidents };
  }

  /** Lets agents read concurrently. When the last has finished, whatever they changed is undone. */
  async read<T>(work: () => Promise<T>): Promise<StepResult<T>> {
    await this.readerMutex(async () => {
      this.readers += 1;
      if (this.readers === 1) await this.beforeStep();
    });
    const value = await work();
    const incidents = await this.readerMutex(async () => {
      this.readers -= 1;
      return this.readers === 0 ? this.undoReaders() : [];
    });
    return { value, incidents };
  }

  /** Runs tests, checks or hooks, and undoes what they wrote. `left` is the tree that they left. */
  async run<T>(work: () => Promise<T>): Promise<{ value: T; left: string }> {
    await this.beforeStep();
    const value = await work();
    const found = await this.capture();
    await this.snapshots.checkOut(this.tree);
    await this.cleanUpAfterCommand(found);
    return { value, left: found.tree };
  }

  /** Runs `setup`. What it makes stays outside the tree, except for the changed files that `joinsTree` picks. */
  async install(work: () => Promise<boolean>, joinsTree: (path: string, isNew: boolean) => boolean): Promise<void> {
    await this.beforeStep();
    const succeeded = await work();
    const found = await this.capture();
    const changes = await this.git.changes(this.tree, found.tree);
    const leftOut = changes.filter(({ path, before }) => !joinsTree(path, !before));
    const made = leftOut.filter(({ path, before }) => !before && !namesDependencies(path)).map(({ path }) => path);
    const tree = await editTree(
      this.git,
      found.tree,
      leftOut.map(({ path, before }) => ({ path, entry: before })),
    );
    await this.snapshots.forget(made);
    await this.snapshots.checkOut(tree);
    this.tree = tree;
    await this.keepInstalled({ ...found, ignored: [...found.ignored, ...made] }, succeeded);
  }

  /** Returns the ref that holds unfinished work, if there is any. A host agent continues, unless `stopHost` is set. */
  async close({ stopHost = false } = {}): Promise<string | undefined> {
    // Wait for a reader's changes to be undone.
    await this.readerMutex(async () => undefined);
    if (this.isHostWriting && !stopHost) return undefined;
    removeEntry(this.tempFolder);
    if (!this.tree) return undefined;
    const ref = this.writer && (await this.saveUnfinished());
    return ref ?? (this.tree === this.commitTree ? undefined : this.save('unfinished'));
  }

  protected async checkOut(tree: string): Promise<void> {
    await this.snapshots.checkOut(tree);
    this.tree = tree;
  }

  protected async saveUnfinished(): Promise<string | undefined> {
    const before = this.tree;
    for (const incident of await this.takeWork()) {
      this.options.notify(describeIncident('The interrupted step', incident), noticeTopicOf(incident));
    }
    if (this.tree === before) return undefined;
    const ref = await this.save('unfinished');
    this.options.notify(describeUnfinishedWork(ref), 'set-aside');
    return ref;
  }

  /** Makes what an agent left the current tree, without what a commit cannot or must not hold. */
  private async takeWork(): Promise<Incident[]> {
    let found = await this.capture();
    const nested = found.nestedRepositories;
    const savedAt = this.discard(nested.map((path) => `${path}.git`));
    if (nested.length > 0) found = { ...(await this.capture()), changed: found.changed };
    const incidents = [
      ...incidentIfAny('nested-repository', nested, savedAt),
      ...incidentIfAny('dependency-folder', found.dependencyFolders),
      ...incidentIfAny('submodule', found.changedSubmodules),
    ];
    await this.snapshots.rewrite(found.changed);

    const { inputs, repository } = this.options;
    // The checkout's list also has the files that an agent deleted here.
    const lists = [inputs(this.root), inputs(repository.root)];
    const isInput = (path: string) => lists.some((list) => list.covers(path)) || OWN_FOLDERS.covers(path);
    const changedInputs = (await this.git.changedPaths(this.tree, found.tree)).filter(isInput);
    const tree = await revertPaths(this.git, this.tree, found.tree, isInput);
    if (changedInputs.length > 0) {
      const ref = await this.options.saved.saveTree('spec', found.tree, this.commit);
      incidents.push({ kind: 'spec', paths: changedInputs, savedAt: ref });
    }
    await this.snapshots.checkOut(tree);
    this.tree = tree;
    this.writer = undefined;
    return [...incidents, ...(await this.cleanUpAfterAgent(found))];
  }

  private async undoReaders(): Promise<Incident[]> {
    const before = this.tree;
    const incidents = await this.takeWork();
    if (this.tree === before) return incidents;
    const paths = await this.git.changedPaths(before, this.tree);
    const savedAt = await this.save('read-only');
    await this.restore(before);
    return [{ kind: 'read-only-write', paths, savedAt }, ...incidents];
  }
}

/** The sandbox hides the signing keys, so commits by agents and tests are unsigned. Ours is signed outside it. */
function withoutSigning(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const settings = `${env.GIT_CONFIG_PARAMETERS ?? ''} 'commit.gpgsign'='false' 'tag.gpgsign'='false'`;
  return { GIT_CONFIG_PARAMETERS: settings.trim() };
}
